package driver

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine"
)

// A run applies analyzers to one well-typed unit. It holds all that is dropped
// afterwards.
type run struct {
	*unit
	driver   *Driver
	fset     *token.FileSet
	syntax   []*ast.File
	pkg      *types.Package // from source, unlike the one that importers see
	info     *types.Info
	results  map[*analysis.Analyzer]any
	exported map[reflect.Type]analysis.Fact
}

// makeResult runs the driver's analyzer.
func (r *run) makeResult() {
	d := r.driver
	var res result
	if !r.apply(d.analyzer, func(diag analysis.Diagnostic) { res.Findings = append(res.Findings, r.finding(diag)) }) {
		return
	}
	result, _ := r.results[d.analyzer].(*engine.Result)
	if result != nil {
		fixes := engine.FixesOf(result)
		res.Matters = fixes.Matters()
		for i := range result.Findings {
			f, repair := &res.Findings[i], newRepair(r.fset, fixes.Repair(i))
			f.Fix, f.Unsafe, f.Refusal, f.Advice = repair.Fix, repair.Unsafe, repair.Refusal, repair.Advice
			f.Index, f.Involves = i, fixes.Involves(i)
		}
		for i, subject := range result.Subjects {
			res.Findings[i].Subject = subject
		}
		for _, repeat := range result.Repeats {
			f := r.finding(repeat.Diagnostic)
			f.Subject = repeat.Subject
			res.Repeats = append(res.Repeats, f)
		}
		res.Heeded = result.Heeded
		for _, diag := range result.Unheeded {
			res.Unheeded = append(res.Unheeded, r.finding(diag))
		}
		for _, c := range result.Copies {
			res.Copies = append(res.Copies, Copy{r.span(c.Pos, c.End), c.Call, c.Verdict, c.Cases})
		}
	}
	var buf bytes.Buffer
	err := gob.NewEncoder(&buf).Encode(res)
	if err == nil {
		err = r.readResult(buf.Bytes(), d.options)
	}
	if err != nil {
		r.fail(err)
		return
	}
	if res.Matters {
		if r.result.packed, err = engine.FixesOf(result).Pack(); err != nil {
			r.fail(err)
			return
		}
		d.save(r.unit, packedEntry+d.options, r.result.packed)
	}
	d.save(r.unit, resultEntry+d.options, buf.Bytes())
}

func discard(analysis.Diagnostic) {}

// apply runs a once, after what it requires, and reports whether all is well.
func (r *run) apply(a *analysis.Analyzer, report func(analysis.Diagnostic)) bool {
	if _, done := r.results[a]; done || len(r.errors) > 0 {
		return len(r.errors) == 0
	}
	if r.results == nil {
		r.results, r.exported = map[*analysis.Analyzer]any{}, map[reflect.Type]analysis.Fact{}
	}
	inputs := map[*analysis.Analyzer]any{}
	for _, required := range a.Requires {
		if !r.apply(required, discard) {
			return false
		}
		inputs[required] = r.results[required]
	}
	result, err := a.Run(&analysis.Pass{
		Analyzer:          a,
		Fset:              r.fset,
		Files:             r.syntax,
		OtherFiles:        r.meta.OtherFiles,
		IgnoredFiles:      r.meta.IgnoredFiles,
		Pkg:               r.pkg,
		TypesInfo:         r.info,
		TypesSizes:        r.meta.TypesSizes,
		Module:            module(r.meta),
		ResultOf:          inputs,
		Report:            report,
		ReadFile:          r.readFile,
		ImportPackageFact: r.importFact,
		ExportPackageFact: func(f analysis.Fact) { r.exported[reflect.TypeOf(f)] = f },
	})
	if err != nil {
		r.fail(fmt.Errorf("analysing %s: %w", r.meta.PkgPath, err))
	}
	r.results[a] = result
	return err == nil
}

// readFile reads for the analyzer, and sees that the unit's key covers the file.
func (r *run) readFile(path string) ([]byte, error) {
	// cgo's output is in no package's folder.
	if filepath.Ext(path) == ".go" && !r.dependsOn(filepath.Dir(path), map[*unit]bool{}) {
		r.driver.spoiled.Store(true)
	}
	return r.driver.read(path)
}

func (u *unit) dependsOn(dir string, seen map[*unit]bool) bool {
	if u.meta.Dir == dir {
		return true
	}
	seen[u] = true
	for _, imported := range u.imports {
		if !seen[imported] && imported.dependsOn(dir, seen) {
			return true
		}
	}
	return false
}

func module(p *packages.Package) *analysis.Module {
	m := p.Module
	if m == nil {
		return new(analysis.Module)
	}
	module := &analysis.Module{Path: m.Path, Version: m.Version, GoVersion: m.GoVersion, Main: m.Main, Dir: m.Dir, GoMod: m.GoMod}
	if m.Replace != nil {
		module.Replace = &analysis.Module{Path: m.Replace.Path, Version: m.Replace.Version}
	}
	return module
}
