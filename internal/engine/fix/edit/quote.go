package edit

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"
)

// What new code can take from a file, and what it can rely on there.

// Quote returns the source of n as code.
func (f *File) Quote(n ast.Node) Code {
	return f.Rewrite(n, func(ast.Node) (Code, bool) { return "", false })
}

// Rewrite is like Quote, but asks replace of each node, outermost first, whether other code is to take its place.
func (f *File) Rewrite(n ast.Node, replace func(ast.Node) (Code, bool)) Code {
	var out Code
	done := n.Pos()
	ast.Inspect(n, func(n ast.Node) bool {
		if n == nil {
			return false
		}
		text, ok := replace(n)
		if !ok {
			text, ok = f.qualified(n)
		}
		if ok {
			out += Code(f.Source(span(done, n.Pos()))) + text
			done = n.End()
		}
		return !ok
	})
	out += Code(f.Source(span(done, n.End())))
	return Code(strings.ReplaceAll(string(out), "\r\n", "\n"))
}

// qualified returns the code for a name from another package. Its [Qualifier] keeps the import alive if the original is deleted.
func (f *File) qualified(n ast.Node) (Code, bool) {
	e, ok := n.(ast.Expr)
	if !ok || e != ast.Unparen(e) {
		return "", false
	}
	obj := f.Index.Object(e)
	if !f.IsImported(obj) {
		return "", false
	}
	return Qualifier(obj.Pkg().Path()) + Code(obj.Name()), true
}

// IsBuiltIn reports whether some predeclared names have their usual meaning at a position, in every build.
func (f *File) IsBuiltIn(pos token.Pos, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return f.Index.Lookup(name, pos) != types.Universe.Lookup(name) || f.Declared(name)
	})
}

// HasBuiltIn reports whether a name that came with a release of Go, such as "go1.21", can be used at a position.
func (f *File) HasBuiltIn(pos token.Pos, name, since string) bool {
	language := f.Index.Info.FileVersions[f.File]
	return (language == "" || version.Compare(language, since) >= 0) && f.IsBuiltIn(pos, name)
}

// HasComments reports whether an edit of a range would lose a comment.
func (f *File) HasComments(s Span) bool {
	i, _ := slices.BinarySearchFunc(f.Comments, s.Pos, func(g *ast.CommentGroup, pos token.Pos) int { return cmp.Compare(g.End(), pos) })
	for ; i < len(f.Comments) && f.Comments[i].Pos() < s.End; i++ {
		if slices.ContainsFunc(f.Comments[i].List, func(c *ast.Comment) bool { return s.Holds(c.Pos()) }) {
			return true
		}
	}
	return false
}
