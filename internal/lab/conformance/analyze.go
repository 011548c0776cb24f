package conformance

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"runtime/debug"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/loader"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

// An opinion is what zcvet makes of all the packages of one program.
type opinion struct {
	engine.Result
	fixes      [unsafe + 1][]*engine.Fix
	module     engine.Module
	forwarders []*ast.FuncDecl // its ReadFrom and WriteTo methods, whose copies are part of another
	fset       *token.FileSet
	err        error
}

// analyze runs zcvet on the named programs. It reads the standard library of
// the go on PATH, whichever release it models, as zcvet -go does.
func analyze(ctx context.Context, m rig.Module, model string, names []string) (map[string]*opinion, error) {
	// One pattern is much quicker for go list than one for each program.
	loaded, err := loader.Load(packages.Config{Context: ctx, Dir: m.Dir}, "./...")
	if err != nil {
		return nil, err
	}
	opinions := map[string]*opinion{}
	for _, name := range names {
		opinions[name] = &opinion{fset: loader.Fset}
	}
	owner := func(pkg *packages.Package) *opinion {
		dir := strings.TrimPrefix(pkg.PkgPath, m.Path+"/")
		for opinions[dir] == nil && dir != "." {
			dir = path.Dir(dir)
		}
		return opinions[dir]
	}
	var roots []*packages.Package
	for _, pkg := range loaded {
		if owner(pkg) != nil {
			roots = append(roots, pkg)
		}
	}

	zcvet := engine.New(engine.Options{Go: model})
	survivePanics(zcvet)
	graph, err := checker.Analyze([]*analysis.Analyzer{zcvet}, roots, nil)
	if err != nil {
		return nil, err
	}
	for _, action := range graph.Roots {
		o := owner(action.Package)
		if action.Err != nil {
			o.err = errors.Join(o.err, cause(action))
			continue
		}
		result := action.Result.(*engine.Result)
		o.Copies = append(o.Copies, result.Copies...)
		o.Findings = append(o.Findings, result.Findings...)
		o.forwarders = append(o.forwarders, forwarders(action.Package)...)
		o.add(action.Package, result)
	}
	for _, o := range opinions {
		o.err = errors.Join(o.err, o.mend())
	}
	return opinions, nil
}

// add makes a package part of the program's module.
func (o *opinion) add(pkg *packages.Package, result *engine.Result) {
	root := engine.Root{Path: pkg.Module.Path, Dir: pkg.Module.Dir}
	p := engine.ModulePackage{Types: pkg.Types, Files: pkg.Syntax, Fixes: engine.FixesOf(result), Root: root}
	for i := range result.Findings {
		p.Mend = append(p.Mend, i)
	}
	o.module.Packages = append(o.module.Packages, p)
	if o.module.Info == nil {
		o.module.Info = pkg.TypesInfo
		return
	}
	all, own := o.module.Info, pkg.TypesInfo
	maps.Copy(all.Types, own.Types)
	maps.Copy(all.Defs, own.Defs)
	maps.Copy(all.Uses, own.Uses)
	maps.Copy(all.Implicits, own.Implicits)
	maps.Copy(all.Instances, own.Instances)
	maps.Copy(all.Scopes, own.Scopes)
	maps.Copy(all.Selections, own.Selections)
	maps.Copy(all.FileVersions, own.FileVersions)
}

// mend gathers the fixes of each reach.
func (o *opinion) mend() error {
	o.module.Fset = o.fset
	mended, err := engine.Mend(o.module)
	for i, repairs := range mended {
		p := o.module.Packages[i]
		for _, j := range p.Mend {
			own := p.Fixes.Repair(j)
			wide, ok := repairs[j]
			if !ok {
				wide = own
			}
			for r, fix := range [...]*engine.Fix{inFile: own.Safe, inModule: wide.Safe, unsafe: wide.Best} {
				if fix != nil {
					o.fixes[r] = append(o.fixes[r], fix)
				}
			}
		}
	}
	return err
}

func forwarders(pkg *packages.Package) []*ast.FuncDecl {
	var methods []*ast.FuncDecl
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			isMethod := ok && f.Recv != nil
			if isMethod && (f.Name.Name == "ReadFrom" || f.Name.Name == "WriteTo") {
				methods = append(methods, f)
			}
		}
	}
	return methods
}

// survivePanics turns a panic into a fault of one program, which can be shrunk.
func survivePanics(a *analysis.Analyzer) {
	run := a.Run
	a.Run = func(pass *analysis.Pass) (result any, err error) {
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
			}
		}()
		return run(pass)
	}
	for _, required := range a.Requires {
		if len(required.FactTypes) > 0 { // zcvet's own, and not shared with other instances
			survivePanics(required)
		}
	}
}

// cause returns the error at the bottom of a failed action.
func cause(action *checker.Action) error {
	for _, dep := range action.Deps {
		if dep.Err != nil {
			return cause(dep)
		}
	}
	return action.Err
}
