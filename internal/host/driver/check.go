package driver

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/types"
)

// checkFirst checks a unit for its job, with as much of it as will be needed.
func (d *Driver) checkFirst(u *unit, j *job) *run {
	// A dependency's bodies are checked later, if the analysis of an importer asks about them.
	needsBodies := u.origin == own || u.origin == dependency && j.result
	if !needsBodies {
		if r := d.check(u, false); r != nil {
			return r
		}
		u.errors = nil // their positions are those of the stripped text
	}
	return d.check(u, true)
}

// check parses and type-checks a unit, with or without the bodies of its
// functions. It returns nil if there are errors.
func (d *Driver) check(u *unit, bodies bool) *run {
	r := &run{unit: u, driver: d, fset: u.fileSet(), pkg: types.NewPackage(u.meta.PkgPath, u.meta.Name)}
	mode := parser.SkipObjectResolution
	if bodies {
		mode |= parser.ParseComments
	}
	for _, path := range u.meta.CompiledGoFiles {
		text, err := d.read(path)
		if err != nil {
			u.fail(err)
			continue
		}
		if !bodies {
			text = strip(text)
		}
		f, err := parser.ParseFile(r.fset, path, text, mode)
		if err != nil {
			u.fail(err)
		}
		r.syntax = append(r.syntax, f)
	}
	if len(u.errors) > 0 {
		return nil
	}
	if bodies {
		r.info = newInfo()
	}
	cfg := &types.Config{Importer: u, Sizes: u.meta.TypesSizes, GoVersion: u.goVersion, IgnoreFuncBodies: !bodies, Error: u.fail}
	if err := types.NewChecker(cfg, r.fset, r.pkg, r.info).Files(r.syntax); err != nil && len(u.errors) == 0 {
		u.fail(err)
	}
	if len(u.errors) > 0 {
		return nil
	}
	return r
}

// Import implements [types.Importer].
func (u *unit) Import(path string) (*types.Package, error) {
	if imported := u.imports[path]; imported != nil {
		return imported.types, nil
	}
	return nil, errors.New("the go command could not load it")
}

func newInfo() *types.Info {
	return &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}
