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
	"slices"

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

// makeResult runs the driver's analyzer, and stores what it finds.
func (r *run) makeResult() {
	d := r.driver
	var res result
	if !r.apply(d.analyzer, func(diag analysis.Diagnostic) { res.Findings = append(res.Findings, r.finding(diag)) }) {
		return
	}
	rich, _ := r.results[d.analyzer].(*engine.Result)
	if rich != nil {
		r.enrich(&res, rich)
	}
	if err := r.saveResult(res, rich); err != nil {
		r.fail(err)
	}
}

// enrich adds to res, which has the diagnostics, what only zcvet's own analyzer returns.
func (r *run) enrich(res *result, rich *engine.Result) {
	fixes := engine.FixesOf(rich)
	res.HasCopies, res.Heeded = fixes.HasCopies(), rich.Heeded
	for i := range rich.Findings {
		f := &res.Findings[i]
		f.setRepair(newRepair(r.fset, fixes.Repair(i)))
		f.Index, f.Involves = i, fixes.Involves(i)
	}
	for i, subject := range rich.Subjects {
		res.Findings[i].Subject = subject
	}
	for _, repeat := range rich.Repeats {
		f := r.finding(repeat.Diagnostic)
		f.Subject = repeat.Subject
		res.Repeats = append(res.Repeats, f)
	}
	for _, diag := range rich.Unheeded {
		res.Unheeded = append(res.Unheeded, r.finding(diag))
	}
	for _, c := range rich.Copies {
		res.Copies = append(res.Copies, Copy{r.span(c.Pos, c.End), c.Call, c.Verdict, c.Cases})
	}
}

// saveResult stores res, and gives the unit what a later run would read back.
func (r *run) saveResult(res result, rich *engine.Result) error {
	d := r.driver
	var buf bytes.Buffer
	if err := gob.NewEncoder(&buf).Encode(res); err != nil {
		return err
	}
	if err := r.readResult(buf.Bytes(), d.options); err != nil {
		return err
	}
	if res.HasCopies {
		packed, err := engine.FixesOf(rich).Pack()
		if err != nil {
			return err
		}
		r.result.packed = packed
		d.save(r.unit, packedEntry+d.options, packed)
	}
	d.save(r.unit, resultEntry+d.options, buf.Bytes())
	return nil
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
		r.driver.tainted.Store(true)
	}
	return r.driver.read(path)
}

// dependsOn reports whether u is the package in dir, or imports it, directly or not.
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

// finding resolves the positions of a diagnostic, which mean nothing once the run has ended.
func (r *run) finding(d analysis.Diagnostic) Finding {
	f := Finding{
		Span: r.span(d.Pos, d.End), Shown: r.shown(d.Pos, d.End),
		Package: r.meta.ID, Check: d.Category, Message: d.Message, URL: d.URL,
	}
	for _, related := range d.Related {
		f.Path = append(f.Path, Step{r.span(related.Pos, related.End), r.shown(related.Pos, related.End), related.Message})
	}
	if len(d.SuggestedFixes) > 0 {
		f.Fix = newFix(r.fset, &engine.Fix{SuggestedFix: d.SuggestedFixes[0]})
	}
	return f
}

// span resolves a range to the text that the user edits. It follows //line
// comments only out of files that are not the package's own: those that cgo
// wrote, and those that the analyzer adds to stand for another package's.
func (r *run) span(pos, end token.Pos) Span {
	f := r.fset.File(pos)
	adjust := f != nil && !slices.Contains(r.meta.GoFiles, f.Name())
	from, to := r.fset.PositionFor(pos, adjust), r.fset.PositionFor(max(pos, end), adjust)
	return Span{from.Filename, Point{from.Line, max(from.Column, 1)}, Point{to.Line, max(to.Column, 1)}}
}

func (r *run) shown(pos, end token.Pos) Shown {
	return Shown{r.fset.Position(pos), r.fset.Position(max(pos, end))}
}
