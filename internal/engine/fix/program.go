package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/body"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

type (
	cursor = syntax.Cursor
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
	files  []*file         // as in the Source; nil for a test file
	minted map[string]bool // the names that fixes declare

	// These are worked out on demand.
	others     *outsiders
	localTypes map[string]bool
	linked     []*pkg
	overwrite  *token.Pos
}

// A file is one of a package's files.
type file struct {
	*edit.File
	pkg    *pkg
	isRead bool // its text has been looked for
}

// A program is the code in sight, as something to edit. It leaves out test files, so that
// a package and its test variant get the same fixes; see [outsiders] for those.
type program struct {
	*effect.Finder
	src     Source
	pkgs    map[string]*pkg
	sorted  []*pkg // by path
	byToken map[*token.File]*file
}

func newProgram(src Source) *program {
	x := &program{src: src, pkgs: map[string]*pkg{}, byToken: map[*token.File]*file{}}
	var inSight []*ast.File
	byPath := func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) }
	for _, checked := range slices.SortedFunc(maps.Keys(src.Packages), byPath) {
		p := &pkg{Package: checked, files: make([]*file, len(src.Packages[checked])), minted: map[string]bool{}}
		x.pkgs[p.Path()], x.sorted = p, append(x.sorted, p)
		declared := func(name string) bool { return p.outsiders().declares[name] }
		for i, parsed := range src.Packages[checked] {
			tok := src.Fset.File(parsed.FileStart)
			if !strings.HasSuffix(tok.Name(), "_test.go") {
				p.files[i] = &file{File: &edit.File{File: parsed, Tok: tok, Pkg: checked, Declared: declared}, pkg: p}
				x.byToken[tok], inSight = p.files[i], append(inSight, parsed)
			}
		}
	}
	x.Finder = &effect.Finder{
		Index:          syntax.New(src.Info, inSight),
		DiffersByBuild: func(decl *ast.FuncDecl) bool { return x.fileAt(decl.Pos()).Declared(funcName(decl)) },
	}
	for _, f := range x.byToken {
		f.Index = x.Index
	}
	return x
}

// sources returns the package's files, but for its tests.
func (p *pkg) sources() []*file {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return f == nil })
}

// hasLocalType reports whether a function of the package declares a type of some name. A layer names its type by no more than that.
func (p *pkg) hasLocalType(name string) bool {
	if p.localTypes == nil {
		p.localTypes = map[string]bool{}
		for _, f := range p.sources() {
			for id := range syntax.All[*ast.Ident](f.File.File) {
				if t, ok := f.Index.Info.Defs[id].(*types.TypeName); ok && !syntax.IsGlobal(t) {
					p.localTypes[id.Name] = true
				}
			}
		}
	}
	return p.localTypes[name]
}

// pkgOf returns the package of an object, or nil if that is out of sight.
func (x *program) pkgOf(obj types.Object) *pkg {
	if obj == nil || obj.Pkg() == nil {
		return nil
	}
	return x.pkgs[obj.Pkg().Path()]
}

func (x *program) fileAt(pos token.Pos) *file { return x.byToken[x.src.Fset.File(pos)] }

// fileOf returns the file of a site, or nil if that is out of sight.
func (x *program) fileOf(at stream.Site) *file {
	p := x.pkgs[at.Package]
	if !at.IsValid() || p == nil || at.Source >= len(p.files) {
		return nil
	}
	return p.files[at.Source]
}

// cursorAt returns the syntax at a site, if that is in sight.
func (x *program) cursorAt(at stream.Site) (cursor, bool) {
	f := x.fileOf(at)
	if f == nil {
		return cursor{}, false
	}
	return x.Find(syntax.Span{Pos: f.FileStart + token.Pos(at.Offset), End: f.FileStart + token.Pos(at.End)})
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
	if x.src.ZeroCopy == nil {
		return Elsewhere.Refuse()
	}
	return Dependency.Of(what)
}

// mayEdit refuses a file unless a person wrote it, and it is still as it was parsed. Only then can it be quoted.
// What cgo makes of a file counts as generated: its offsets are not the original's.
func (x *program) mayEdit(f *file) *Refusal {
	if !f.isRead {
		f.isRead = true
		text, err := x.src.ReadFile(f.Tok.Name())
		if err == nil && len(text) == f.Tok.Size() && !ast.IsGenerated(f.File.File) {
			f.Text = text
		}
	}
	switch {
	case f.Text == nil:
		return Uneditable.Refuse()
	case x.src.Excluded != nil && x.src.Excluded(f.Tok.Name()):
		return Excluded.Of(filepath.Base(f.Tok.Name()))
	}
	return nil
}

// reader returns the reader of the bodies in a file.
func (x *program) reader(f *file) *body.Reader { return &body.Reader{Finder: x.Finder, File: f.File} }

// where says where pos is, as in "store.go:41".
func (x *program) where(pos token.Pos) string {
	at := x.src.Fset.Position(pos)
	return filepath.Base(at.Filename) + ":" + strconv.Itoa(at.Line)
}
