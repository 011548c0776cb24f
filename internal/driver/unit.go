package driver

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"runtime/debug"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

// A unit is one version of one package.
type unit struct {
	key       key
	meta      *packages.Package
	named     bool // by the query, and so its findings are wanted
	goVersion string
	imports   map[string]*unit

	finished bool
	analysed bool // neither it nor a dependency has errors
	errors   []Error
	tokens   []*token.File
	types    *types.Package
	facts    map[factKey]analysis.Fact
	findings []Finding
	copies   []Copy
}

// check parses, type-checks and analyses the unit. As a compiler does, it stops
// after the first stage that fails, and skips the importers of a failure.
func (u *unit) check(a *analysis.Analyzer, fset *token.FileSet, files Overlay) {
	defer func() {
		u.finished = true
		if p := recover(); p != nil {
			u.fail(fmt.Errorf("internal error in package %s: %v\n%s", u.meta.PkgPath, p, debug.Stack()))
		}
	}()
	if len(u.meta.Errors) > 0 {
		for _, err := range u.meta.Errors {
			u.errors = append(u.errors, Error{Position: err.Pos, Message: err.Msg})
		}
		return
	}
	for _, imported := range u.imports {
		if !imported.analysed {
			return
		}
	}
	if u.meta.PkgPath == "unsafe" {
		u.types, u.analysed = types.Unsafe, true
		return
	}
	syntax := u.parse(fset, files)
	if len(u.errors) > 0 {
		return
	}
	info := u.typeCheck(fset, syntax)
	if len(u.errors) > 0 {
		return
	}
	r := &run{unit: u, fset: fset, files: files, syntax: syntax, info: info}
	if err := r.analyze(a); err != nil {
		u.fail(fmt.Errorf("analysing %s: %w", u.meta.PkgPath, err))
		return
	}
	u.analysed = true
}

func (u *unit) parse(fset *token.FileSet, files Overlay) []*ast.File {
	var syntax []*ast.File
	for _, path := range u.meta.CompiledGoFiles {
		text, err := files.ReadFile(path)
		if err != nil {
			u.fail(err)
			continue
		}
		f, err := parser.ParseFile(fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			u.fail(err)
		}
		syntax = append(syntax, f)
		u.tokens = append(u.tokens, fset.File(f.FileStart))
	}
	return syntax
}

func (u *unit) typeCheck(fset *token.FileSet, syntax []*ast.File) *types.Info {
	info := &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	cfg := &types.Config{Importer: u, Sizes: u.meta.TypesSizes, GoVersion: u.goVersion, Error: u.fail}
	u.types = types.NewPackage(u.meta.PkgPath, u.meta.Name)
	if err := types.NewChecker(cfg, fset, u.types, info).Files(syntax); err != nil && len(u.errors) == 0 {
		u.fail(err)
	}
	return info
}

// Import implements [types.Importer].
func (u *unit) Import(path string) (*types.Package, error) {
	if imported := u.imports[path]; imported != nil {
		return imported.types, nil
	}
	return nil, errors.New("the go command could not load it")
}

func (u *unit) fail(err error) {
	switch err := err.(type) {
	case scanner.ErrorList:
		for _, e := range err {
			u.errors = append(u.errors, Error{Position: e.Pos.String(), Message: e.Msg})
		}
	case types.Error:
		u.errors = append(u.errors, Error{Position: err.Fset.Position(err.Pos).String(), Message: err.Msg})
	default:
		u.errors = append(u.errors, Error{Message: err.Error(), Internal: true})
	}
}
