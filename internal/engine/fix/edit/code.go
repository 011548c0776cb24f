package edit

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A Span is a range of source.
type Span = syntax.Span

// An Edit replaces a range of a file.
type Edit struct {
	Span
	Code Code
}

// Replace returns the edit that puts c in the place of n.
func Replace(n ast.Node, c Code) Edit { return Edit{syntax.SpanOf(n), c} }

// Insert returns the edit that puts c at pos.
func Insert(pos token.Pos, c Code) Edit { return Edit{span(pos, pos), c} }

// Delete returns the edit that takes out the text from pos to end.
func Delete(pos, end token.Pos) Edit { return Edit{Span: span(pos, end)} }

// Code is Go source that is not yet tied to a file. It names other packages by
// [Qualifier] and its own variables by [Local], so that no name is captured.
type Code string

// Qualifier returns what stands for a package's name and the dot after it.
func Qualifier(path string) Code { return Code("\x00" + path + "\x00") }

// Local returns what stands for a variable, which gets the first of the names that is free.
func Local(names ...string) Code { return Code("\x01" + strings.Join(names, " ") + "\x01") }

var hole = regexp.MustCompile(`\$\{[\w ]+\}|\$[a-z/]+\.|\$[0-9]`)

// Expand returns the code for a text in which ${a b} is a variable with those
// names to choose from, $pkg. is a qualifier, and $1 is the first argument.
func Expand(text string, args ...Code) Code {
	return Code(hole.ReplaceAllStringFunc(text, func(s string) string {
		switch {
		case s[1] == '{':
			return string(Local(s[2 : len(s)-1]))
		case s[1] <= '9':
			return string(args[s[1]-'1'])
		}
		return string(Qualifier(s[1 : len(s)-1]))
	}))
}

// Join is strings.Join for code. It leaves out the empty parts.
func Join(parts []Code, sep Code) (all Code) {
	for _, part := range parts {
		if all != "" && part != "" {
			all += sep
		}
		all += part
	}
	return all
}

// Lines joins statements.
func Lines(lines ...Code) Code { return Join(lines, "\n") }

// In code, a qualifier stands between two bytes 0, and a variable between two bytes 1. Go source has neither.
var placeholder = regexp.MustCompile("\x00[^\x00]*\x00|\x01[^\x01]*\x01")

// resolve returns c with its qualifiers and variables spelt out.
func (c Code) resolve(qualifier func(path string) string, local func(names []string) string) string {
	return placeholder.ReplaceAllStringFunc(string(c), func(s string) string {
		if s[0] == 0 {
			return qualifier(s[1 : len(s)-1])
		}
		return local(strings.Fields(s[1 : len(s)-1]))
	})
}

// Requalify returns c with one package in the place of another.
func (c Code) Requalify(old, path string) Code {
	return Code(strings.ReplaceAll(string(c), string(Qualifier(old)), string(Qualifier(path))))
}

// Uses reports whether c has a variable that [Local] has made.
func (c Code) Uses(local Code) bool { return strings.Contains(string(c), string(local)) }

// Names returns the identifiers that c has of its own, and that a variable could hide.
func (c Code) Names() map[string]bool {
	return names(c.resolve(func(string) string { return "_." }, func([]string) string { return "_" }))
}

// Packages returns the paths of the packages that c names.
func (c Code) Packages() (paths []string) {
	c.resolve(func(path string) string { paths = append(paths, path); return "" }, func([]string) string { return "" })
	return paths
}
