package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

type (
	cursor = inspector.Cursor
	span   = edit.Span
	code   = edit.Code
)

// A Source is the code in sight: one package, or the packages of the user's modules. All are well typed.
type Source struct {
	Fset     *token.FileSet
	Info     *types.Info // of all the packages
	Packages map[*types.Package][]*ast.File
	ReadFile func(name string) ([]byte, error)

	// Excluded reports whether the user has told zcvet to leave a file alone. It may be nil.
	Excluded func(name string) bool
	// ZeroCopy returns the path by which a package can import zerocopy, or "" if there is no
	// place for it. It is nil in a host that edits only the file of each finding.
	ZeroCopy func(*types.Package) string
}

// A pkg is a package in sight.
type pkg struct {
	*types.Package
	files      []*file         // as in the Source; nil for a test file
	localTypes map[string]bool // the names of types declared in functions
	minted     map[string]bool // the names that fixes declare
	others     *outsiders
}

// A file is one of a package's files.
type file struct {
	*edit.File
	pkg  *pkg
	root cursor
	read bool
}

// A program finds syntax by what it refers to. It leaves out test files, so that
// a package and its test variant get the same fixes; see [outsiders] for those.
type program struct {
	Source
	pkgs    map[string]*pkg
	sorted  []*pkg // by path
	byToken map[*token.File]*file

	uses     map[types.Object][]cursor
	defs     map[types.Object]cursor
	bySpan   map[span]cursor // calls and loops, since a search is linear in the file
	literals map[*types.TypeName][]*ast.CompositeLit
	methods  map[string][]*types.Func // by name

	inPlace  map[*pkg]token.Pos // see [program.inPlaceWrite]
	programs map[*pkg][]*pkg    // see [program.linkedWith]
}

func index(src Source) *program {
	x := &program{
		Source: src, pkgs: map[string]*pkg{}, byToken: map[*token.File]*file{},
		uses: map[types.Object][]cursor{}, defs: map[types.Object]cursor{}, bySpan: map[span]cursor{},
		literals: map[*types.TypeName][]*ast.CompositeLit{}, methods: map[string][]*types.Func{},
		inPlace: map[*pkg]token.Pos{}, programs: map[*pkg][]*pkg{},
	}
	byPath := func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) }
	for _, types := range slices.SortedFunc(maps.Keys(src.Packages), byPath) {
		p := &pkg{Package: types, files: make([]*file, len(src.Packages[types])), localTypes: map[string]bool{}, minted: map[string]bool{}}
		x.pkgs[p.Path()], x.sorted = p, append(x.sorted, p)
		declared := func(name string) bool { return p.outsiders().declares[name] }
		for i, syntax := range src.Packages[types] {
			tok := src.Fset.File(syntax.FileStart)
			if strings.HasSuffix(tok.Name(), "_test.go") {
				continue
			}
			root, _ := inspector.New([]*ast.File{syntax}).Root().FirstChild()
			p.files[i] = &file{File: &edit.File{File: syntax, Tok: tok, Pkg: types, Info: src.Info, Declared: declared}, pkg: p, root: root}
			x.byToken[tok] = p.files[i]
			for c := range root.Preorder() {
				x.enroll(p, c)
			}
		}
	}
	return x
}

func (x *program) enroll(p *pkg, c cursor) {
	switch n := c.Node().(type) {
	case *ast.Ident:
		if obj := origin(x.Info.Uses[n]); obj != nil {
			x.uses[obj] = append(x.uses[obj], c)
		}
		if obj := x.Info.Defs[n]; obj != nil {
			x.defs[obj] = c
		}
		if name, ok := x.Info.Defs[n].(*types.TypeName); ok && !isGlobal(name) {
			p.localTypes[n.Name] = true
		}
	case *ast.FuncDecl:
		if fn, ok := x.Info.Defs[n.Name].(*types.Func); ok && n.Recv != nil {
			x.methods[fn.Name()] = append(x.methods[fn.Name()], fn)
		}
	case *ast.CompositeLit:
		if named := namedOf(x.Info.TypeOf(n)); named != nil {
			x.literals[named.Obj()] = append(x.literals[named.Obj()], n)
		}
	case *ast.CallExpr, *ast.ForStmt:
		x.bySpan[edit.Of(n)] = c
	}
}

// cursorAt returns the syntax at a site, if that is in sight.
func (x *program) cursorAt(at stream.Site) (cursor, bool) {
	f := x.fileOf(at)
	if f == nil {
		return cursor{}, false
	}
	s := span{Pos: f.FileStart + token.Pos(at.Offset), End: f.FileStart + token.Pos(at.End)}
	if c, ok := x.bySpan[s]; ok {
		return c, true
	}
	return f.root.FindByPos(s.Pos, s.End)
}

// fileOf returns the file of a site, or nil if that is out of sight.
func (x *program) fileOf(at stream.Site) *file {
	p := x.pkgs[at.Package]
	if !at.IsValid() || p == nil || at.Source >= len(p.files) {
		return nil
	}
	return p.files[at.Source]
}

// open returns the syntax at a site that is to be edited.
func (x *program) open(at stream.Site) (cursor, *file, *Refusal) {
	c, ok := x.cursorAt(at)
	if !ok {
		return c, nil, x.outOfSight("the place to change")
	}
	f := x.fileAt(c.Node().Pos())
	return c, f, x.mayEdit(f)
}

// outOfSight returns the refusal for code that is not in the Source.
func (x *program) outOfSight(what string) *Refusal {
	if x.ZeroCopy == nil {
		return Elsewhere.Refuse()
	}
	return Dependency.Of(what)
}

// mayEdit refuses a file unless a person wrote it, and it is still as it was parsed.
// What cgo makes of a file counts as generated: its offsets are not the original's.
func (x *program) mayEdit(f *file) *Refusal {
	if !f.read {
		f.read = true
		text, err := x.ReadFile(f.Tok.Name())
		if err == nil && len(text) == f.Tok.Size() && !ast.IsGenerated(f.File.File) {
			f.Text = text
		}
	}
	switch {
	case f.Text == nil:
		return Uneditable.Refuse()
	case x.Excluded != nil && x.Excluded(f.Tok.Name()):
		return Excluded.Of(filepath.Base(f.Tok.Name()))
	}
	return nil
}

func (x *program) fileAt(pos token.Pos) *file { return x.byToken[x.Fset.File(pos)] }

// pkgOf returns the package of an object, or nil if that is out of sight.
func (x *program) pkgOf(obj types.Object) *pkg {
	if obj == nil || obj.Pkg() == nil {
		return nil
	}
	return x.pkgs[obj.Pkg().Path()]
}

// declOf returns the declaration of a function in sight, if it has a body.
func (x *program) declOf(fn *types.Func) *ast.FuncDecl {
	if fn == nil {
		return nil
	}
	name, ok := x.defs[fn.Origin()]
	if !ok {
		return nil
	}
	if decl, ok := name.Parent().Node().(*ast.FuncDecl); ok && decl.Body != nil {
		return decl
	}
	return nil
}

// differsByBuild reports whether another build has a function of the same name in its place.
func (x *program) differsByBuild(decl *ast.FuncDecl) bool {
	return x.fileAt(decl.Pos()).Declared(funcName(decl))
}

// lookup returns what a name means at a position, or nil.
func (x *program) lookup(name string, pos token.Pos) types.Object {
	return x.fileAt(pos).Lookup(name, pos)
}

// isBuiltIn reports whether some predeclared names have their usual meaning at a position, in every build.
func (x *program) isBuiltIn(pos token.Pos, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return x.lookup(name, pos) != types.Universe.Lookup(name) || x.fileAt(pos).Declared(name)
	})
}

// hasBuiltIn reports whether a name that came with a release of Go can be used at a position.
func (x *program) hasBuiltIn(pos token.Pos, name, since string) bool {
	language := x.Info.FileVersions[x.fileAt(pos).File.File]
	return (language == "" || version.Compare(language, since) >= 0) && x.isBuiltIn(pos, name)
}

// A rewriter gives the code that takes the place of a node, if any does.
type rewriter func(ast.Node) (code, bool)

// quote returns the source of n, which is in an editable file, with the parts that replace picks replaced.
func (x *program) quote(n ast.Node, replace rewriter) code {
	f, done := x.fileAt(n.Pos()), n.Pos()
	var out code
	ast.Inspect(n, func(n ast.Node) bool {
		text, replaced := code(""), false
		if n != nil && replace != nil {
			text, replaced = replace(n)
		}
		if e, ok := n.(ast.Expr); ok && !replaced && e == ast.Unparen(e) && f.IsImported(x.object(e)) {
			text, replaced = edit.Qualifier(x.object(e).Pkg().Path())+code(x.object(e).Name()), true
		}
		if replaced {
			out, done = out+code(f.Source(span{Pos: done, End: n.Pos()}))+text, n.End()
		}
		return !replaced
	})
	return code(strings.ReplaceAll(string(out)+f.Source(span{Pos: done, End: n.End()}), "\r\n", "\n"))
}

// hasComments reports whether an edit of a range would lose a comment.
func (f *file) hasComments(s span) bool { return len(f.comments(s)) > 0 }

// comments returns the comments within a range.
func (f *file) comments(s span) (all []*ast.Comment) {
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
