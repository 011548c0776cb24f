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
		if r := d.checkAPI(u); r != nil {
			return r
		}
		u.errors = nil // their positions are those of the stripped text
	}
	return d.checkWhole(u)
}

// checkAPI parses and type-checks what a unit's importers can see. It returns nil if there are errors.
func (d *Driver) checkAPI(u *unit) *run {
	r, texts := d.newRun(u), d.readSource(u)
	if len(u.errors) > 0 {
		return nil
	}
	r.syntax = parseAPI(r.fset, u.meta.CompiledGoFiles, texts)
	if r.syntax == nil || !r.typeCheck() {
		return nil
	}
	return r
}

// checkWhole parses and type-checks a unit. It returns nil if there are errors.
func (d *Driver) checkWhole(u *unit) *run {
	r := d.newRun(u)
	for i, text := range d.readSource(u) {
		f, err := parser.ParseFile(r.fset, u.meta.CompiledGoFiles[i], text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			u.fail(err)
		}
		r.syntax = append(r.syntax, f)
	}
	if len(u.errors) > 0 {
		return nil
	}
	r.info = newInfo(codeSize(r.syntax))
	if !r.typeCheck() {
		return nil
	}
	return r
}

func (d *Driver) newRun(u *unit) *run {
	return &run{unit: u, driver: d, fset: u.fileSet(), pkg: types.NewPackage(u.meta.PkgPath, u.meta.Name)}
}

// readSource returns the text of each file of a unit, or nil if one cannot be read.
func (d *Driver) readSource(u *unit) (texts [][]byte) {
	for _, path := range u.meta.CompiledGoFiles {
		text, err := d.read(path)
		if err != nil {
			u.fail(err)
			return nil
		}
		texts = append(texts, text)
	}
	return texts
}

// typeCheck reports whether the run's syntax is well typed. With no Info to fill in, it skips the bodies of functions.
func (r *run) typeCheck() bool {
	cfg := &types.Config{Importer: r.unit, Sizes: r.meta.TypesSizes, GoVersion: r.goVersion, Error: r.fail}
	cfg.IgnoreFuncBodies = r.info == nil
	if err := types.NewChecker(cfg, r.fset, r.pkg, r.info).Files(r.syntax); err != nil && len(r.errors) == 0 {
		r.fail(err)
	}
	return len(r.errors) == 0
}

// Import implements [types.Importer].
func (u *unit) Import(path string) (*types.Package, error) {
	if imported := u.imports[path]; imported != nil {
		return imported.types, nil
	}
	return nil, errors.New("the go command could not load it")
}

// codeSize returns the bytes of some files that are not in comments.
func codeSize(files []*ast.File) (size int) {
	for _, f := range files {
		size += int(f.FileEnd - f.FileStart)
		for _, comment := range f.Comments {
			size -= int(comment.End() - comment.Pos())
		}
	}
	return size
}

// newInfo returns an Info with room for so many bytes of code. To grow its largest maps would cost as much as to fill them.
func newInfo(size int) *types.Info {
	const bytesPerExpr, bytesPerUse = 12, 20 // in ordinary code
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, size/bytesPerExpr),
		Uses:         make(map[*ast.Ident]types.Object, size/bytesPerUse),
		Defs:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}
