// Package display shows source positions and text to a person. Names come from
// the code under analysis, so none may steer a terminal or a CI runner.
package display

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// A Style is an ANSI rendition.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Faint  Style = "2"
	Green  Style = "1;32"
	Yellow Style = "1;33"
)

// A View formats for one reader.
type View struct {
	Dir    string // paths are shown relative to it
	Colour bool
	Texts  *driver.Texts
}

// Paint returns text, made safe, in a style.
func (v View) Paint(style Style, text string) string {
	text = Safe(text)
	if v.Colour && text != "" {
		return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	return text
}

// Path returns file relative to the view's folder, with slashes. It is not yet
// safe.
func (v View) Path(file string) string {
	if rel, err := filepath.Rel(v.Dir, file); err == nil {
		file = rel
	}
	return filepath.ToSlash(file)
}

// Position returns "file:line:column" for the start of s. It is not yet safe.
func (v View) Position(s driver.Span) string {
	return fmt.Sprintf("%s:%d:%d", v.Path(s.File), s.Start.Line, s.Start.Column)
}

// Line returns a line of source without its indent. It is not yet safe.
func (v View) Line(file string, number int) string {
	return strings.Join(strings.Fields(v.Texts.Line(file, number)), " ")
}

// Excerpt returns two lines: the first line of s, and a mark under s.
func (v View) Excerpt(s driver.Span, style Style) string {
	line := v.Texts.Line(s.File, s.Start.Line)
	if line == "" {
		return ""
	}
	from, to := min(s.Start.Column-1, len(line)), len(line)
	if s.End.Line == s.Start.Line {
		to = max(from, min(s.End.Column-1, to))
	}
	shown := func(text string) string { return Safe(strings.ReplaceAll(strings.TrimLeft(text, " \t"), "\t", " ")) }
	start, end := columns(shown(line[:from])), columns(shown(line[:to]))
	number := fmt.Sprintf("%6d", s.Start.Line)
	return fmt.Sprintf("%s %s\n%s %s%s\n",
		v.Paint(Faint, number+" |"), shown(line),
		v.Paint(Faint, strings.Repeat(" ", len(number))+" |"),
		strings.Repeat(" ", start), v.Paint(style, strings.Repeat("^", max(end-start, 1))))
}

// columns returns the width of text on a terminal.
func columns(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// Safe returns text as one harmless line. It writes Go escapes for characters
// that do not print, and breaks both forms of a GitHub Actions command: "::" at
// the start of a line, and "##[" anywhere.
func Safe(text string) string {
	var b strings.Builder
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		char := text[i : i+size]
		switch {
		case r == '[' && strings.HasSuffix(text[:i], "##"),
			strings.HasPrefix(text[i:], "::") && strings.TrimSpace(text[:i]) == "":
			fmt.Fprintf(&b, `\x%02x`, r)
		case unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1):
			b.WriteString(char)
		default:
			quoted := strconv.QuoteToASCII(char)
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		i += size
	}
	return b.String()
}

// Count returns "1 finding", "2 findings" and so on.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}
