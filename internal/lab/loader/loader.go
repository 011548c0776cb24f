// Package loader loads packages for a test of the analysis, as packages.Load does with LoadAllSyntax.
//
// That would check the standard library on each call, which takes seconds, for a program of a
// few lines. zcvet reads none of its bodies. So here each of its packages is checked once
// in a process, without those, and all callers share it.
package loader

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine/owner"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

// Fset holds the positions of all that is loaded.
var Fset = token.NewFileSet()

// Load returns the packages that some patterns name. An error in a package is among its Errors.
//
// It sets the Mode of config. Its Env has only what differs from this process's
// environment, in which GOWORK is then off and GOFLAGS empty. Cgo is always off.
func Load(config packages.Config, patterns ...string) ([]*packages.Package, error) {
	config.Mode = packages.NeedName | packages.NeedFiles | packages.NeedEmbedFiles | packages.NeedImports |
		packages.NeedDeps | packages.NeedModule | packages.NeedTypesSizes
	config.Env = slices.Concat(os.Environ(), []string{"GOWORK=off", "GOFLAGS="}, config.Env, []string{"CGO_ENABLED=0"})
	roots, err := packages.Load(&config, patterns...)
	if err != nil {
		return nil, err
	}
	env, err := toolchain()
	if err != nil {
		return nil, err
	}
	for p := range packages.Postorder(roots) {
		p.Fset, p.CompiledGoFiles = Fset, p.GoFiles
		switch {
		case p.Module != nil && p.Module.GoVersion != "":
			check(p, "go"+p.Module.GoVersion, false)
		case p.Module == nil && len(p.GoFiles) > 0 && owner.InToolchain(p.GoFiles[0]):
			checkStd(p, goenv.Language(env.GOVERSION))
		default:
			check(p, goenv.Language(env.GOVERSION), false)
		}
	}
	return roots, nil
}

var toolchain = sync.OnceValues(func() (goenv.Env, error) { return goenv.Read(context.Background(), "") })

// std holds the packages of the standard library that have been checked.
var std = struct {
	sync.Mutex
	byKey map[string]*packages.Package
}{byKey: map[string]*packages.Package{}}

// checkStd gives p the types of an earlier load, if that had the same files and the same imports.
func checkStd(p *packages.Package, version string) {
	key := fmt.Sprint(p.ID, p.GoFiles, p.TypesSizes)
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		key += fmt.Sprintf(" %p", p.Imports[path].Types)
	}
	std.Lock()
	defer std.Unlock()
	if first := std.byKey[key]; first != nil {
		p.Types, p.TypesInfo, p.Syntax, p.Errors, p.IllTyped = first.Types, first.TypesInfo, first.Syntax, first.Errors, first.IllTyped
		return
	}
	check(p, version, true)
	for i, f := range p.Syntax {
		// The rest would only burden the collector.
		p.Syntax[i] = &ast.File{Package: f.Package, Name: f.Name, FileStart: f.FileStart, FileEnd: f.FileEnd}
	}
	std.byKey[key] = p
}

// check parses and type-checks p, whose imports are complete.
func check(p *packages.Package, version string, isStd bool) {
	p.TypesInfo = new(types.Info)
	if p.PkgPath == "unsafe" {
		p.Types = types.Unsafe
		return
	}
	fail := func(err error) { p.Errors = append(p.Errors, packages.Error{Msg: err.Error()}) }
	mode := parser.SkipObjectResolution
	if !isStd {
		mode |= parser.ParseComments
		p.TypesInfo = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{}, Scopes: map[ast.Node]*types.Scope{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
		}
	}
	for _, name := range p.GoFiles {
		if f, err := parser.ParseFile(Fset, name, nil, mode); err != nil {
			fail(err)
		} else {
			p.Syntax = append(p.Syntax, f)
		}
	}
	config := types.Config{Importer: importer{p}, Sizes: p.TypesSizes, GoVersion: version, IgnoreFuncBodies: isStd, Error: fail}
	p.Types, _ = config.Check(p.PkgPath, Fset, p.Syntax, p.TypesInfo) // fail has had the errors
	p.IllTyped = len(p.Errors) > 0
	for _, imported := range p.Imports {
		p.IllTyped = p.IllTyped || imported.IllTyped
	}
}

type importer struct{ from *packages.Package }

func (i importer) Import(path string) (*types.Package, error) {
	if p := i.from.Imports[path]; p != nil {
		return p.Types, nil
	}
	return nil, fmt.Errorf("the go command has no package %s", path)
}
