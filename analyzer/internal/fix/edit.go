package fix

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

// code is Go source that is not yet tied to a file. It refers to other packages by [qualifier].
type code string

// qualifier returns what stands in code for a package's name and the dot after it.
func qualifier(path string) string { return "\x00" + path + "\x00" }

var qualifierRE = regexp.MustCompile("\x00[^\x00]*\x00")

// resolve returns c with each qualifier replaced by what name returns for its path.
func (c code) resolve(name func(path string) string) string {
	return qualifierRE.ReplaceAllStringFunc(string(c), func(q string) string { return name(strings.Trim(q, "\x00")) })
}

// An edit replaces a range of a file.
type edit struct {
	span
	code code
}

// quote returns the source of n, which is in an editable file, with the parts that replace picks replaced.
func (x *index) quote(n ast.Node, replace func(ast.Node) (code, bool)) code {
	f, done := x.fileAt(n.Pos()), n.Pos()
	var out code
	put := func(at span, text code) {
		out, done = out+code(f.source(span{done, at.pos}))+text, at.end
	}
	ast.Inspect(n, func(n ast.Node) bool {
		if n == nil {
			return false
		}
		if replace != nil {
			if text, ok := replace(n); ok {
				put(spanOf(n), text)
				return false
			}
		}
		if e, ok := n.(ast.Expr); ok {
			if obj := x.object(e); x.isImported(obj) && e == ast.Unparen(e) {
				put(spanOf(n), code(qualifier(obj.Pkg().Path())+obj.Name()))
				return false
			}
		}
		return true
	})
	return code(strings.ReplaceAll(string(out)+f.source(span{done, n.End()}), "\r\n", "\n"))
}

// isImported reports whether obj is declared at the top level of another package.
func (x *index) isImported(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && obj.Pkg() != x.Types && obj.Parent() == obj.Pkg().Scope()
}

// lineAround returns the start of the line of pos, and the end of the line of end, before its line break.
func (f *file) lineAround(s span) span {
	start, end := f.tok.Offset(s.pos), f.tok.Offset(s.end)
	start = bytes.LastIndexByte(f.text[:start], '\n') + 1
	if i := bytes.IndexAny(f.text[end:], "\r\n"); i >= 0 {
		end += i
	} else {
		end = len(f.text)
	}
	return span{f.tok.Pos(start), f.tok.Pos(end)}
}

// nextLine returns the start of the line after that of pos.
func (f *file) nextLine(pos token.Pos) token.Pos {
	offset := f.tok.Offset(pos)
	if i := bytes.IndexByte(f.text[offset:], '\n'); i >= 0 {
		return f.tok.Pos(offset + i + 1)
	}
	return f.FileEnd
}

func (f *file) isBlank(s span) bool { return strings.TrimSpace(f.source(s)) == "" }

// deletion returns the edit that deletes a statement or declaration. If that has
// its lines to itself they go too, as does a blank line that would then be one too many.
func (f *file) deletion(s span) edit {
	line := f.lineAround(s)
	rest := f.source(span{s.end, line.end})
	if !f.isBlank(span{line.pos, s.pos}) || strings.TrimSpace(rest) != "" {
		return edit{span: span{s.pos, line.end - token.Pos(len(strings.TrimLeft(rest, "; \t")))}}
	}
	s = span{line.pos, f.nextLine(line.end)}
	above := f.lineAround(span{s.pos - 1, s.pos - 1})
	above.end = s.pos
	below := span{s.end, f.nextLine(s.end)}
	switch {
	case f.isBlank(above) && f.isBlank(below):
		s.pos = above.pos
	case f.isBlank(below) && strings.HasSuffix(strings.TrimSpace(f.source(above)), "{"):
		s.end = below.end
	}
	return edit{span: s}
}

// after returns where a new declaration can follow decl: past any comment on its last line.
func (f *file) after(decl ast.Node) token.Pos {
	end := f.lineAround(spanOf(decl)).end
	if rest := strings.TrimSpace(f.source(span{decl.End(), end})); rest == "" || strings.HasPrefix(rest, "//") {
		return end
	}
	return f.FileEnd
}

// withLineBreaks returns text with the line breaks that the file uses.
func (f *file) withLineBreaks(text string) string {
	if first, _, _ := bytes.Cut(f.text, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
