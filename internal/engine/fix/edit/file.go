// Package edit turns changes into text: it picks names
// that clash with nothing, keeps the imports right, and lays the edits out so
// that any subset of the fixes can be applied together.
//
// A change's [Code] has holes where a name depends on the file. In
//
//	${w dst} := $io.Discard
//
// the variable is called w unless the code or the file needs that name, and then
// dst. The qualifier is whatever the file calls package io. If the file does not
// import it, the fix adds the import, as stdio where io means something else.
package edit

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A File is a source file that may be edited.
type File struct {
	*ast.File
	Tok   *token.File
	Text  []byte // nil until it is known to be editable
	Pkg   *types.Package
	Index *syntax.Index // of this file, among others

	// Declared reports whether a test or a file of another build declares a name in the package.
	Declared func(name string) bool

	uses map[string][]token.Pos // see [File.importUses]
}

func span(pos, end token.Pos) Span { return Span{Pos: pos, End: end} }

// Source returns the text of a range.
func (f *File) Source(s Span) string {
	return string(f.Text[f.Tok.Offset(s.Pos):f.Tok.Offset(s.End)])
}

// Indent returns the white space before pos, and whether nothing else stands there on its line.
func (f *File) Indent(pos token.Pos) (string, bool) {
	before := f.Source(span(f.lineAround(span(pos, pos)).Pos, pos))
	return before, strings.TrimSpace(before) == ""
}

// spell returns the text of an edit. Its variables get names that nothing else in it has.
func (f *File) spell(e Edit) string {
	prefix := func(path string) string { return f.importOf(path).prefix() }
	taken, chosen := names(e.Code.resolve(prefix, func([]string) string { return "_" })), map[string]string{}
	text := e.Code.resolve(prefix, func(names []string) string {
		key := strings.Join(names, " ")
		if chosen[key] == "" {
			chosen[key] = Fresh(func(name string) bool { return taken[name] }, names...)
			taken[chosen[key]] = true
		}
		return chosen[key]
	})
	// Whole statements and declarations get their layout from gofmt.
	indent, alone := f.Indent(e.Pos)
	isStatements, isDeclaration := alone && strings.Contains(text, "\n"), strings.HasPrefix(text, "\n\n")
	if isStatements || isDeclaration {
		if !alone {
			indent = ""
		}
		if formatted, err := format.Source([]byte(indent + text)); err == nil {
			text = strings.TrimPrefix(string(formatted), indent)
		}
	}
	return f.withLineBreaks(text)
}

// names returns the identifiers in some source that a variable could hide.
func names(source string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	found := map[string]bool{}
	for last := token.ILLEGAL; last != token.EOF; {
		_, tok, text := s.Scan()
		if tok == token.IDENT && last != token.PERIOD {
			found[text] = true
		}
		last = tok
	}
	return found
}

// Fresh returns the first of the names that is not taken, or else the last with a number.
func Fresh(taken func(string) bool, names ...string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return !taken(name) }); i >= 0 {
		return names[i]
	}
	for i := 2; ; i++ {
		if name := names[len(names)-1] + strconv.Itoa(i); !taken(name) {
			return name
		}
	}
}

// lineAround returns the start of the line of pos, and the end of the line of end, before its line break.
func (f *File) lineAround(s Span) Span {
	start, end := f.Tok.Offset(s.Pos), f.Tok.Offset(s.End)
	start = bytes.LastIndexByte(f.Text[:start], '\n') + 1
	if i := bytes.IndexAny(f.Text[end:], "\r\n"); i >= 0 {
		end += i
	} else {
		end = len(f.Text)
	}
	return span(f.Tok.Pos(start), f.Tok.Pos(end))
}

// nextLine returns the start of the line after that of pos.
func (f *File) nextLine(pos token.Pos) token.Pos {
	offset := f.Tok.Offset(pos)
	if i := bytes.IndexByte(f.Text[offset:], '\n'); i >= 0 {
		return f.Tok.Pos(offset + i + 1)
	}
	return f.FileEnd
}

// IsBlank reports whether a range holds only white space.
func (f *File) IsBlank(s Span) bool { return strings.TrimSpace(f.Source(s)) == "" }

// Deletion returns the edit that deletes a statement or declaration. If that has
// its lines to itself they go too, as does a blank line that would then be one too many.
func (f *File) Deletion(s Span) Edit {
	line := f.lineAround(s)
	rest := f.Source(span(s.End, line.End))
	if !f.IsBlank(span(line.Pos, s.Pos)) || strings.TrimSpace(rest) != "" {
		return Edit{Span: span(s.Pos, line.End-token.Pos(len(strings.TrimLeft(rest, "; \t"))))}
	}
	s = span(line.Pos, f.nextLine(line.End))
	above := f.lineAround(span(s.Pos-1, s.Pos-1))
	above.End = s.Pos
	below := span(s.End, f.nextLine(s.End))
	switch {
	case f.IsBlank(above) && f.IsBlank(below):
		s.Pos = above.Pos
	case f.IsBlank(below) && strings.HasSuffix(strings.TrimSpace(f.Source(above)), "{"):
		s.End = below.End
	}
	return Edit{Span: s}
}

// After returns where a new declaration can follow decl: past any comment on its last line.
func (f *File) After(decl Span) token.Pos {
	end := f.lineAround(decl).End
	if rest := strings.TrimSpace(f.Source(span(decl.End, end))); rest == "" || strings.HasPrefix(rest, "//") {
		return end
	}
	return f.FileEnd
}

// InsertBefore returns the edit that puts statements before the one at pos, or before the brace there that closes a block.
// It fails unless that starts its line.
func (f *File) InsertBefore(pos token.Pos, statements Code) ([]Edit, bool) {
	indent, alone := f.Indent(pos)
	if f.Text[f.Tok.Offset(pos)] == '}' {
		return []Edit{Insert(pos-token.Pos(len(indent)), Code(indent)+"\t"+statements+"\n")}, alone
	}
	// A comment stays with its statement.
	for _, group := range f.Comments {
		if _, startsLine := f.Indent(group.Pos()); startsLine && f.Tok.Line(group.End())+1 == f.Tok.Line(pos) {
			pos = group.Pos()
			break
		}
	}
	return []Edit{Insert(pos, statements+"\n"+Code(indent))}, alone
}

// withLineBreaks returns text with the line breaks that the file uses.
func (f *File) withLineBreaks(text string) string {
	if first, _, _ := bytes.Cut(f.Text, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
