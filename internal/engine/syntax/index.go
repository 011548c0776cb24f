// Package syntax is the index of typed syntax that the fixes and the checks on hand-written copies share.
//
// The rest of the analysis works on summaries, which keep neither numbers nor the text of the
// source. A fix must quote that text, and a check on a system call must follow its count, so those
// two ask here. In
//
//	size := info.Size()
//	if limit > 0 {
//		size = limit
//	}
//	io.CopyN(dst, src, size)
//
// [Index.Uses] leads from the variable size to its mentions, [Index.Stores] to the two places that set
// it, and [Index.Origins] from the last argument back to info.Size() and limit.
package syntax

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A Cursor is a node together with the way to it from its file.
type Cursor = inspector.Cursor

// A Span is a range of source. The zero Span is nowhere.
type Span struct{ Pos, End token.Pos }

// SpanOf returns the span of a node.
func SpanOf(n ast.Node) Span { return Span{n.Pos(), n.End()} }

// Holds reports whether pos lies in s.
func (s Span) Holds(pos token.Pos) bool { return s.Pos <= pos && pos < s.End }

// Within reports whether outer is inner, or has it as a part.
func Within(inner, outer ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// An Index finds syntax by its position, and by what it refers to. The code that it holds is *in sight*.
//
// Its tables are built at the first question that needs them, so most packages never pay for them.
// It is not safe for concurrent use.
type Index struct {
	Info *types.Info

	files func() []*file // by position
	names func() *names
}

type file struct {
	Cursor
	bySpan map[Span]Cursor // the innermost node with each span; nil until it is needed
}

// names leads from an object to the syntax that names it. A member of a generic type is entered in its declared form.
type names struct {
	uses     map[types.Object][]Cursor
	defs     map[types.Object]Cursor
	literals map[*types.TypeName][]*ast.CompositeLit
	methods  map[string][]*types.Func
}

// New returns the index of some well-typed files, which may belong to several packages.
func New(info *types.Info, files []*ast.File) *Index {
	x := &Index{Info: info}
	root := sync.OnceValue(func() Cursor { return inspector.New(files).Root() })
	x.files = sync.OnceValue(func() (all []*file) {
		for c := range root().Children() {
			all = append(all, &file{Cursor: c})
		}
		slices.SortFunc(all, func(a, b *file) int { return cmp.Compare(a.span().Pos, b.span().Pos) })
		return all
	})
	x.names = sync.OnceValue(func() *names { return x.findNames(root()) })
	return x
}

func (f *file) span() Span {
	syntax := f.Node().(*ast.File)
	return Span{syntax.FileStart, syntax.FileEnd}
}

// fileAt returns the file of a position, or nil if that is out of sight.
func (x *Index) fileAt(pos token.Pos) *file {
	files := x.files()
	i, _ := slices.BinarySearchFunc(files, pos, func(f *file, pos token.Pos) int { return cmp.Compare(f.span().End, pos) })
	if i == len(files) || pos < files[i].span().Pos {
		return nil
	}
	return files[i]
}

func (x *Index) findNames(root Cursor) *names {
	all := &names{
		uses:     map[types.Object][]Cursor{},
		defs:     map[types.Object]Cursor{},
		literals: map[*types.TypeName][]*ast.CompositeLit{},
		methods:  map[string][]*types.Func{},
	}
	for c := range root.Preorder((*ast.Ident)(nil), (*ast.FuncDecl)(nil), (*ast.CompositeLit)(nil)) {
		switch n := c.Node().(type) {
		case *ast.Ident:
			// An embedded field is both: it uses a type, and declares a field.
			if used := origin(x.Info.Uses[n]); used != nil {
				all.uses[used] = append(all.uses[used], c)
			}
			if declared := x.Info.Defs[n]; declared != nil {
				all.defs[declared] = c
			}
		case *ast.FuncDecl:
			if fn, ok := x.Info.Defs[n.Name].(*types.Func); ok && n.Recv != nil {
				all.methods[fn.Name()] = append(all.methods[fn.Name()], fn)
			}
		case *ast.CompositeLit:
			if named := shape.Named(x.Info.TypeOf(n)); named != nil {
				all.literals[named.Obj()] = append(all.literals[named.Obj()], n)
			}
		}
	}
	return all
}

// Find returns the innermost node that covers a span, if that is in sight.
func (x *Index) Find(s Span) (Cursor, bool) {
	f := x.fileAt(s.Pos)
	if f == nil {
		return Cursor{}, false
	}
	// A search is linear in the file, and a file may have thousands of copies.
	if f.bySpan == nil {
		f.bySpan = map[Span]Cursor{}
		for c := range f.Preorder() {
			f.bySpan[SpanOf(c.Node())] = c
		}
	}
	if c, ok := f.bySpan[s]; ok {
		return c, true
	}
	return f.FindByPos(s.Pos, s.End)
}

// At returns the cursor of a node that is in sight.
func (x *Index) At(n ast.Node) Cursor {
	// A statement has the same span as the call that it consists of.
	c, _ := x.Find(SpanOf(n))
	for c.Node() != n {
		c = c.Parent()
	}
	return c
}

// Parent returns the node of which n is a part.
func (x *Index) Parent(n ast.Node) ast.Node { return x.At(n).Parent().Node() }

// Uses returns the identifiers that refer to obj, in the order of the source. They do not include its declaration.
func (x *Index) Uses(obj types.Object) []Cursor { return x.names().uses[obj] }

// Def returns the identifier that declares obj, if that is in sight.
func (x *Index) Def(obj types.Object) (Cursor, bool) {
	c, ok := x.names().defs[obj]
	return c, ok
}

// Literals returns the composite literals of a type.
func (x *Index) Literals(t *types.TypeName) []*ast.CompositeLit { return x.names().literals[t] }

// DeclOf returns the declaration of a function, or nil unless it is in sight and has a body. fn may be nil.
func (x *Index) DeclOf(fn *types.Func) *ast.FuncDecl {
	if fn == nil {
		return nil
	}
	name, ok := x.Def(fn.Origin())
	if !ok {
		return nil
	}
	if decl, ok := name.Parent().Node().(*ast.FuncDecl); ok && decl.Body != nil {
		return decl
	}
	return nil
}

// Implementations returns the methods in sight that a call of an interface's method may reach.
func (x *Index) Implementations(abstract *types.Func) (methods []*ast.FuncDecl) {
	if !shape.IsAbstract(abstract) {
		return nil
	}
	iface := abstract.Signature().Recv().Type().Underlying().(*types.Interface)
	for _, fn := range x.names().methods[abstract.Name()] {
		decl, receiver := x.DeclOf(fn), shape.Named(fn.Signature().Recv().Type())
		if decl != nil && receiver != nil && types.Implements(types.NewPointer(receiver), iface) {
			methods = append(methods, decl)
		}
	}
	return methods
}

// Lookup returns what a name means at a position in sight, or nil.
func (x *Index) Lookup(name string, pos token.Pos) types.Object {
	_, obj := x.Info.Scopes[x.fileAt(pos).Node()].Innermost(pos).LookupParent(name, pos)
	return obj
}
