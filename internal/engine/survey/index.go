// Package survey reads from syntax what a fix depends on. It implements
// [remedy.Source] over one package, or over the packages of a module.
//
// It has two jobs. One is to propose edits: to read a wrapper's Read or Write well
// enough to repeat its work, or a loop well enough to replace it. The other is to
// prove them safe. Each proof lists what is allowed, and follows a value through
// the code in sight to see that it meets nothing else; see [trail]. For
//
//	func (m *meter) Write(p []byte) (int, error) {
//		n, err := m.w.Write(p)
//		m.total += int64(n)
//		return n, err
//	}
//
// it proposes a ReadFrom that copies to m.w and then adds to m.total. The count
// would now move later, so the proof follows each meter through the program. If
// another goroutine can read total during a copy, the remedy gets a risk.
package survey

import (
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/zcvet/zcvet/internal/engine/edit"
	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

type (
	cursor = inspector.Cursor
	span   = remedy.Span
	code   = remedy.Code
)

func between(pos, end token.Pos) span { return span{Pos: pos, End: end} }
func spanOf(n ast.Node) span          { return between(n.Pos(), n.End()) }
func put(s span, c code) remedy.Edit  { return remedy.Edit{Span: s, Code: c} }

// An Input is well-typed packages.
type Input struct {
	Fset     *token.FileSet
	Info     *types.Info // of all the packages
	Packages map[*types.Package][]*ast.File
	Whole    bool // every package of the module that imports one of these is among them
	ReadFile func(name string) ([]byte, error)
}

// A pkg is a package in sight.
type pkg struct {
	*types.Package
	files  []*file         // as in the Input; nil for a test file
	local  map[string]bool // the names of types declared in functions
	others *outsiders
	linked map[*pkg]bool // see [Program.together]
}

// A file is one of a package's files.
type file struct {
	*edit.File
	pkg  *pkg
	root cursor
	read bool
}

// A Program finds syntax by what it refers to. It leaves out test files, so that
// a package and its test variant get the same fixes; see [outsiders] for those.
type Program struct {
	in      Input
	info    *types.Info
	pkgs    map[string]*pkg
	byToken map[*token.File]*file

	bySpan     map[span]cursor // the likely sites, since a search is linear in the file
	uses       map[types.Object][]cursor
	defs       map[types.Object]cursor
	abstract   map[string][]cursor              // uses of interface methods, by name
	methods    map[string][]*types.Func         // declared methods, by name
	embedders  map[*types.TypeName][]types.Type // at any depth
	literals   map[*types.TypeName][]cursor     // where a value of a type is made
	loads      []load
	addresses  []cursor // of variables and fields
	assertions []cursor // that look for a method that a fix may add
	writers    []cursor // the calls that open a file to write, or change one by name

	answers map[any]any // see [memo]
	allHops map[hopKey]*hop
	hopsAt  map[any][]*hop
	fitting typeutil.Map         // see [Program.loadsOf]
	minted  map[cursor][]string  // by function: the variables that fixes declare in it
	foreign map[string]*ast.File // files out of sight, by name
}

// New indexes some packages.
func New(in Input) *Program {
	x := &Program{
		in: in, info: in.Info, pkgs: map[string]*pkg{}, byToken: map[*token.File]*file{},
		bySpan: map[span]cursor{}, uses: map[types.Object][]cursor{}, defs: map[types.Object]cursor{},
		abstract: map[string][]cursor{}, methods: map[string][]*types.Func{},
		embedders: map[*types.TypeName][]types.Type{}, literals: map[*types.TypeName][]cursor{},
		allHops: map[hopKey]*hop{}, hopsAt: map[any][]*hop{},
		answers: map[any]any{}, minted: map[cursor][]string{}, foreign: map[string]*ast.File{},
	}
	byPath := func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) }
	for _, types := range slices.SortedFunc(maps.Keys(in.Packages), byPath) {
		p := &pkg{Package: types, files: make([]*file, len(in.Packages[types])), local: map[string]bool{}}
		x.pkgs[p.Path()] = p
		for i, syntax := range in.Packages[types] {
			tok := in.Fset.File(syntax.FileStart)
			if strings.HasSuffix(tok.Name(), "_test.go") {
				continue
			}
			root, _ := inspector.New([]*ast.File{syntax}).Root().FirstChild()
			declared := func(name string) bool { return p.outsiders().declares[name] }
			p.files[i] = &file{File: &edit.File{File: syntax, Tok: tok, Pkg: types, Info: in.Info, Declared: declared}, pkg: p, root: root}
			x.byToken[tok] = p.files[i]
			for c := range root.Preorder() {
				x.enroll(p, c)
			}
		}
	}
	return x
}

// memo asks a question once. It must not ask itself.
func memo[T any](x *Program, question any, ask func() T) T {
	answer, ok := x.answers[question].(T)
	if !ok {
		answer = ask()
		x.answers[question] = answer
	}
	return answer
}

func (x *Program) enrollLoad(c cursor) {
	switch t := x.typeAt(c).(type) {
	case nil:
	case *types.Tuple:
		for i := range t.Len() {
			x.loads = append(x.loads, load{c, i, t.At(i).Type()})
		}
	default:
		x.loads = append(x.loads, load{c, only, t})
	}
}

func (x *Program) enroll(p *pkg, c cursor) {
	switch n := c.Node().(type) {
	case *ast.Ident:
		if obj := origin(x.info.Uses[n]); obj != nil {
			x.uses[obj] = append(x.uses[obj], c)
			if isAbstract(obj) {
				x.abstract[n.Name] = append(x.abstract[n.Name], c)
			}
		}
		if obj := x.info.Defs[n]; obj != nil {
			x.defs[obj] = c
		}
		switch obj := x.info.Defs[n].(type) {
		case *types.TypeName:
			p.local[n.Name] = p.local[n.Name] || obj.Parent() != p.Scope()
			x.enrollEmbedded(obj.Type(), obj.Type(), map[*types.TypeName]bool{})
		case *types.Func:
			if obj.Signature().Recv() != nil && !isAbstract(obj) {
				x.methods[n.Name] = append(x.methods[n.Name], obj)
			}
		case *types.Var:
			if spec, ok := c.Parent().Node().(*ast.ValueSpec); ok && spec.Values == nil && !isPointer(obj.Type()) {
				x.enrollMade(obj.Type(), c)
			}
		}
		if kind := kindOf(c); (kind == edge.RangeStmt_Key || kind == edge.RangeStmt_Value) && x.localVar(n) != nil {
			x.enrollLoad(c)
		}
	case *ast.StructType:
		if _, named := c.Parent().Node().(*ast.TypeSpec); !named && x.info.TypeOf(n) != nil {
			x.enrollEmbedded(x.info.TypeOf(n), x.info.TypeOf(n), map[*types.TypeName]bool{})
		}
	case *ast.TypeAssertExpr:
		if x.asksForMethod(c) {
			x.assertions = append(x.assertions, c)
		}
	case *ast.CallExpr:
		x.bySpan[spanOf(n)] = c
		switch _, fn := x.asCall(n); {
		case x.info.Types[n.Fun].IsType() || x.object(n.Fun) == types.Universe.Lookup("new"):
			x.enrollMade(x.info.TypeOf(n), c)
		case fn == nil && !x.info.Types[n.Fun].IsBuiltin() || fn != nil && fn.Name() == "Wait":
			x.enrollLoad(c)
		case x.opening(n) != reads:
			x.writers = append(x.writers, c)
		}
	case *ast.UnaryExpr:
		if x.bySpan[spanOf(n)] = c; n.Op == token.ARROW {
			x.enrollLoad(c)
		} else if n.Op == token.AND && x.object(n.X) != nil {
			x.addresses = append(x.addresses, c)
		}
	case *ast.IndexExpr, *ast.StarExpr:
		if x.info.Types[n.(ast.Expr)].IsValue() {
			x.enrollLoad(c)
		}
	case *ast.CompositeLit:
		x.bySpan[spanOf(n)] = c
		x.enrollMade(x.info.TypeOf(n), c)
	case *ast.ForStmt:
		x.bySpan[spanOf(n)] = c
	}
}

func (x *Program) enrollMade(t types.Type, c cursor) {
	if named := namedOf(t); named != nil {
		x.literals[named.Obj()] = append(x.literals[named.Obj()], c)
	}
}

func (x *Program) enrollEmbedded(outer, t types.Type, seen map[*types.TypeName]bool) {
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

// Locate implements [remedy.Source].
func (x *Program) Locate(at stream.Site) (span, string) {
	p := x.pkgs[at.Package]
	if !at.IsValid() || p == nil || at.Source >= len(p.files) || p.files[at.Source] == nil {
		return span{}, ""
	}
	f := p.files[at.Source]
	return between(f.FileStart+token.Pos(at.Offset), f.FileStart+token.Pos(at.End)), f.Tok.Name()
}

// File implements [edit.Files].
func (x *Program) File(pos token.Pos) *edit.File {
	f := x.fileAt(pos)
	x.isEditable(f)
	return f.File
}

// cursor returns the syntax at a site.
func (x *Program) cursor(at stream.Site) (cursor, bool) {
	s, _ := x.Locate(at)
	c, ok := x.bySpan[s]
	if !ok && s.Pos.IsValid() && x.fileAt(s.Pos) != nil {
		if c, ok = x.fileAt(s.Pos).root.FindByPos(s.Pos, s.End); ok {
			x.bySpan[s] = c
		}
	}
	return c, ok
}

// open returns the syntax at a site that is to be edited.
func (x *Program) open(at stream.Site) (cursor, *file, *remedy.Refusal) {
	c, ok := x.cursor(at)
	if !ok {
		return c, nil, remedy.Elsewhere.Refuse()
	}
	f := x.fileAt(c.Node().Pos())
	if !x.isEditable(f) {
		return c, nil, remedy.Uneditable.Refuse()
	}
	return c, f, nil
}

func (x *Program) fileAt(pos token.Pos) *file { return x.byToken[x.in.Fset.File(pos)] }

func (x *Program) pkgAt(c cursor) *pkg { return x.fileAt(c.Node().Pos()).pkg }

// pkgOf returns the package of an object, or nil if that is out of sight.
func (x *Program) pkgOf(obj types.Object) *pkg {
	if obj == nil || obj.Pkg() == nil {
		return nil
	}
	return x.pkgs[obj.Pkg().Path()]
}

// together reports whether two packages are in one program: whether some package is, or imports, each.
func (x *Program) together(a, b *pkg) bool {
	if a.linked == nil {
		a.linked = map[*pkg]bool{}
		for _, top := range x.pkgs {
			if all := x.closure(top); all[a] {
				maps.Copy(a.linked, all)
			}
		}
	}
	return a.linked[b]
}

// closure returns a package and those in sight that it imports, at any depth.
func (x *Program) closure(p *pkg) map[*pkg]bool {
	return memo(x, p, func() map[*pkg]bool {
		all := map[*pkg]bool{p: true}
		for _, imported := range p.Imports() {
			if q := x.pkgs[imported.Path()]; q != nil {
				maps.Copy(all, x.closure(q))
			}
		}
		return all
	})
}

// isClosed reports whether all the code that can name an object is in sight.
func (x *Program) isClosed(obj types.Object) bool {
	return !obj.Exported() || obj.Pkg().Name() == "main" || x.in.Whole && strings.Contains("/"+obj.Pkg().Path()+"/", "/internal/")
}

// isEditable reports whether a person wrote f, and it is still as it was parsed.
// What cgo makes of a file counts as generated: its offsets are not the original's.
func (x *Program) isEditable(f *file) bool {
	if f != nil && !f.read {
		f.read = true
		if text, err := x.in.ReadFile(f.Tok.Name()); err == nil && len(text) == f.Tok.Size() && !ast.IsGenerated(f.File.File) {
			f.Text = text
		}
	}
	return f != nil && f.Text != nil
}

func (f *file) isPortable() bool { return isPortable(f.File.File, f.Tok.Name()) }

// isPortable reports whether a file is part of every build.
func isPortable(f *ast.File, name string) bool {
	for _, group := range f.Comments {
		if group.Pos() > f.Package {
			break
		}
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text) }) {
			return false
		}
	}
	return isPortableName(filepath.Base(name))
}

// comments returns the comments within a range.
func (f *file) comments(s span) []*ast.Comment {
	var all []*ast.Comment
	i, _ := slices.BinarySearchFunc(f.Comments, s.Pos, func(g *ast.CommentGroup, pos token.Pos) int { return int(g.End() - pos) })
	for ; i < len(f.Comments) && f.Comments[i].Pos() < s.End; i++ {
		for _, c := range f.Comments[i].List {
			if s.Holds(c.Pos()) {
				all = append(all, c)
			}
		}
	}
	return all
}

// declOf returns the declaration of a function in sight, if it has a body.
func (x *Program) declOf(fn *types.Func) (cursor, *ast.FuncDecl) {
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
func (x *Program) callers(fn *types.Func) []cursor {
	if fn.Signature().Recv() == nil {
		return x.uses[fn]
	}
	type question struct{ method *types.Func }
	return memo(x, question{fn}, func() []cursor {
		all := slices.Clone(x.uses[fn])
		for _, use := range x.abstract[fn.Name()] {
			if mayStandFor(x.object(use.Node().(ast.Expr)).(*types.Func), fn) && x.together(x.pkgOf(fn), x.pkgAt(use)) {
				all = append(all, use)
			}
		}
		return all
	})
}

// mayStandFor reports whether a call of an interface's method may be one of a concrete method.
func mayStandFor(abstract, concrete *types.Func) bool {
	recv := concrete.Signature().Recv().Type()
	methods, ok := abstract.Signature().Recv().Type().Underlying().(*types.Interface)
	return !ok || !slices.ContainsFunc(slices.Collect(methods.Methods()), func(m *types.Func) bool {
		obj, _, _ := types.LookupFieldOrMethod(recv, true, m.Pkg(), m.Name())
		return obj == nil
	})
}

// lookup returns what a name means at a position, or nil.
func (x *Program) lookup(name string, pos token.Pos) types.Object {
	return x.fileAt(pos).Lookup(name, pos)
}

// isBuiltIn reports whether some predeclared names have their usual meaning at a position, in every build.
func (x *Program) isBuiltIn(pos token.Pos, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return x.lookup(name, pos) != types.Universe.Lookup(name) || x.fileAt(pos).Declared(name)
	})
}

// hasMin reports whether the built-in min can be used at a position.
func (x *Program) hasMin(pos token.Pos) bool {
	language := x.info.FileVersions[x.fileAt(pos).File.File]
	return (language == "" || version.Compare(language, "go1.21") >= 0) && x.isBuiltIn(pos, "min")
}

// quote returns the source of n, which is in an editable file, with the parts that replace picks replaced.
func (x *Program) quote(n ast.Node, replace func(ast.Node) (code, bool)) code {
	f, done := x.fileAt(n.Pos()), n.Pos()
	var out code
	ast.Inspect(n, func(n ast.Node) bool {
		text, ok := code(""), false
		if n != nil && replace != nil {
			text, ok = replace(n)
		}
		if e, isExpr := n.(ast.Expr); !ok && isExpr && e == ast.Unparen(e) && f.IsImported(x.object(e)) {
			text, ok = remedy.Qualifier(x.object(e).Pkg().Path())+code(x.object(e).Name()), true
		}
		if ok {
			out, done = out+code(f.Source(between(done, n.Pos())))+text, n.End()
		}
		return !ok
	})
	return code(strings.ReplaceAll(string(out)+f.Source(between(done, n.End())), "\r\n", "\n"))
}
