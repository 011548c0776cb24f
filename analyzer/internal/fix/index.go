package fix

import (
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

type cursor = inspector.Cursor

// A span is a range of the package's source. The zero span is nowhere.
type span struct{ pos, end token.Pos }

func spanOf(n ast.Node) span { return span{n.Pos(), n.End()} }

func (s span) holds(pos token.Pos) bool { return s.pos <= pos && pos < s.end }

// A file is one of the package's files.
type file struct {
	*ast.File
	root cursor
	tok  *token.File

	read bool
	text []byte // nil if it cannot be read
}

// An index finds syntax by what it refers to. It leaves out test files, so that
// a package and its test variant get the same fixes; see [outsiders] for those.
type index struct {
	*Package
	files   []*file // as in Package.Files; nil for a test file
	byToken map[*token.File]*file

	bySpan     map[span]cursor // the likely sites, since a search is linear in the file
	uses       map[types.Object][]cursor
	defs       map[types.Object]cursor
	abstract   map[string][]cursor              // uses of interface methods, by name
	embedders  map[*types.TypeName][]types.Type // at any depth
	local      map[string]bool                  // the names of types declared in functions
	relayed    []cursor                         // errors that come from a container, or a call that cannot be resolved
	ranged     []*types.Var                     // errors that a range statement sets
	assertions []cursor                         // that look for a WriteTo or ReadFrom

	others *outsiders
}

func newIndex(pkg *Package) *index {
	x := &index{
		Package: pkg, files: make([]*file, len(pkg.Files)), byToken: map[*token.File]*file{},
		bySpan: map[span]cursor{}, uses: map[types.Object][]cursor{}, defs: map[types.Object]cursor{}, abstract: map[string][]cursor{},
		embedders: map[*types.TypeName][]types.Type{}, local: map[string]bool{},
	}
	for i, syntax := range pkg.Files {
		tok := pkg.Fset.File(syntax.FileStart)
		if strings.HasSuffix(tok.Name(), "_test.go") {
			continue
		}
		root, _ := inspector.New([]*ast.File{syntax}).Root().FirstChild()
		x.files[i] = &file{File: syntax, root: root, tok: tok}
		x.byToken[tok] = x.files[i]
		for c := range root.Preorder() {
			x.enroll(c)
		}
	}
	return x
}

func (x *index) enroll(c cursor) {
	switch n := c.Node().(type) {
	case *ast.Ident:
		if obj := origin(x.Info.Uses[n]); obj != nil {
			x.uses[obj] = append(x.uses[obj], c)
			if isAbstract(obj) {
				x.abstract[n.Name] = append(x.abstract[n.Name], c)
			}
		}
		obj := x.Info.Defs[n]
		if obj != nil {
			x.defs[obj] = c
		}
		if name, ok := obj.(*types.TypeName); ok {
			x.local[n.Name] = x.local[n.Name] || name.Parent() != x.Types.Scope()
			x.enrollEmbedded(name.Type(), name.Type(), map[*types.TypeName]bool{})
		}
	case *ast.StructType:
		if _, named := c.Parent().Node().(*ast.TypeSpec); !named && x.Info.TypeOf(n) != nil {
			x.enrollEmbedded(x.Info.TypeOf(n), x.Info.TypeOf(n), map[*types.TypeName]bool{})
		}
	case *ast.TypeAssertExpr:
		if x.asksForTransfer(c) {
			x.assertions = append(x.assertions, c)
		}
	case *ast.CallExpr, *ast.UnaryExpr:
		if x.bySpan[spanOf(n)] = c; x.isRelayed(n.(ast.Expr)) {
			x.relayed = append(x.relayed, c)
		}
	case *ast.IndexExpr:
		if x.endsInError(n) {
			x.relayed = append(x.relayed, c)
		}
	case *ast.RangeStmt:
		for _, e := range []ast.Expr{n.Key, n.Value} {
			if e != nil && types.ExprString(e) != "_" && x.endsInError(e) {
				x.ranged = append(x.ranged, x.localVar(e))
			}
		}
	case *ast.CompositeLit, *ast.ForStmt:
		x.bySpan[spanOf(n)] = c
	}
}

func (x *index) enrollEmbedded(outer, t types.Type, seen map[*types.TypeName]bool) {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for field := range fields.Fields() {
		if inner := namedOf(field.Type()); field.Embedded() && inner != nil && !seen[inner.Obj()] {
			seen[inner.Obj()] = true
			x.embedders[inner.Obj()] = append(x.embedders[inner.Obj()], outer)
			x.enrollEmbedded(outer, inner, seen)
		}
	}
}

// span returns the range of a site, if that is in this package.
func (x *index) span(at stream.Site) span {
	if !at.IsValid() || at.Package != x.Types.Path() {
		return span{}
	}
	start := x.Files[at.Source].FileStart
	return span{start + token.Pos(at.Offset), start + token.Pos(at.End)}
}

// cursor returns the syntax at a site.
func (x *index) cursor(at stream.Site) (cursor, bool) {
	s := x.span(at)
	if !s.pos.IsValid() || x.files[at.Source] == nil {
		return cursor{}, false
	}
	c, ok := x.bySpan[s]
	if !ok {
		if c, ok = x.files[at.Source].root.FindByPos(s.pos, s.end); ok {
			x.bySpan[s] = c
		}
	}
	return c, ok
}

func (x *index) fileAt(pos token.Pos) *file { return x.byToken[x.Fset.File(pos)] }

// isEditable reports whether a person wrote f, and it is still as it was parsed.
// What cgo makes of a file counts as generated: its offsets are not the original's.
func (x *index) isEditable(f *file) bool {
	if f != nil && !f.read {
		f.read = true
		if text, err := x.ReadFile(f.tok.Name()); err == nil && len(text) == f.tok.Size() && !ast.IsGenerated(f.File) {
			f.text = text
		}
	}
	return f != nil && f.text != nil
}

// source returns the text of a range of an editable file.
func (f *file) source(s span) string { return string(f.text[f.tok.Offset(s.pos):f.tok.Offset(s.end)]) }

// isPortable reports whether f is part of every build.
func (f *file) isPortable() bool {
	for _, group := range f.Comments {
		if group.Pos() > f.Package {
			break
		}
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text) }) {
			return false
		}
	}
	return isPortableName(filepath.Base(f.tok.Name()))
}

// comments returns the comments within a range.
func (f *file) comments(s span) []*ast.Comment {
	var all []*ast.Comment
	i, _ := slices.BinarySearchFunc(f.Comments, s.pos, func(g *ast.CommentGroup, pos token.Pos) int { return int(g.End() - pos) })
	for ; i < len(f.Comments) && f.Comments[i].Pos() < s.end; i++ {
		for _, c := range f.Comments[i].List {
			if s.holds(c.Pos()) {
				all = append(all, c)
			}
		}
	}
	return all
}

// declOf returns the declaration of one of the package's functions, if it has a body.
func (x *index) declOf(fn *types.Func) (cursor, *ast.FuncDecl) {
	if fn != nil {
		if name, ok := x.defs[fn.Origin()]; ok {
			if decl, ok := name.Parent().Node().(*ast.FuncDecl); ok && decl.Body != nil {
				return name.Parent(), decl
			}
		}
	}
	return cursor{}, nil
}

// callers returns each mention of fn, and of any interface method that may stand for it.
func (x *index) callers(fn *types.Func) []cursor {
	if fn.Signature().Recv() == nil {
		return x.uses[fn]
	}
	return slices.Concat(x.uses[fn], x.abstract[fn.Name()])
}

// lookup returns what a name means at a position, or nil.
func (x *index) lookup(name string, pos token.Pos) types.Object {
	_, obj := x.Info.Scopes[x.fileAt(pos).File].Innermost(pos).LookupParent(name, pos)
	return obj
}
