package driver

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer"
)

// A run applies analyzers to one well-typed unit. It holds all that is dropped
// afterwards.
type run struct {
	*unit
	fset    *token.FileSet
	files   Overlay
	syntax  []*ast.File
	info    *types.Info
	results map[*analysis.Analyzer]any
}

// analyze runs a on a named unit. On a dependency it runs only what makes facts.
func (r *run) analyze(a *analysis.Analyzer) error {
	r.results = map[*analysis.Analyzer]any{}
	r.facts = map[factKey]analysis.Fact{}
	if !r.named {
		return r.makeFacts(a)
	}
	err := r.apply(a, func(d analysis.Diagnostic) { r.findings = append(r.findings, r.finding(d)) })
	if result, ok := r.results[a].(*analyzer.Result); ok && result != nil {
		for i, subject := range result.Subjects {
			r.findings[i].Subject = subject
		}
		for _, c := range result.Copies {
			r.copies = append(r.copies, Copy{r.span(c.Pos, c.End), c.Call, c.Verdict, c.Cases})
		}
	}
	return err
}

func (r *run) makeFacts(a *analysis.Analyzer) error {
	if len(a.FactTypes) > 0 {
		return r.apply(a, discard)
	}
	for _, required := range a.Requires {
		if err := r.makeFacts(required); err != nil {
			return err
		}
	}
	return nil
}

func discard(analysis.Diagnostic) {}

// apply runs a once, after what it requires.
func (r *run) apply(a *analysis.Analyzer, report func(analysis.Diagnostic)) error {
	if _, ok := r.results[a]; ok {
		return nil
	}
	inputs := map[*analysis.Analyzer]any{}
	for _, required := range a.Requires {
		if err := r.apply(required, discard); err != nil {
			return err
		}
		inputs[required] = r.results[required]
	}
	module := new(analysis.Module)
	if m := r.meta.Module; m != nil {
		module = &analysis.Module{Path: m.Path, Version: m.Version, GoVersion: m.GoVersion, Main: m.Main, Dir: m.Dir, GoMod: m.GoMod}
	}
	facts := factView{r.unit, a}
	result, err := a.Run(&analysis.Pass{
		Analyzer:          a,
		Fset:              r.fset,
		Files:             r.syntax,
		OtherFiles:        r.meta.OtherFiles,
		IgnoredFiles:      r.meta.IgnoredFiles,
		Pkg:               r.types,
		TypesInfo:         r.info,
		TypesSizes:        r.meta.TypesSizes,
		Module:            module,
		ResultOf:          inputs,
		Report:            report,
		ReadFile:          r.files.ReadFile,
		ImportPackageFact: func(p *types.Package, f analysis.Fact) bool { return facts.get(p, nil, f) },
		ImportObjectFact:  func(o types.Object, f analysis.Fact) bool { return facts.get(o.Pkg(), o, f) },
		ExportPackageFact: func(f analysis.Fact) { facts.set(nil, f) },
		ExportObjectFact:  facts.set,
		AllPackageFacts:   facts.ofPackages,
		AllObjectFacts:    facts.ofObjects,
	})
	r.results[a] = result
	return err
}

// A factKey names a fact about an object or, if that is nil, about its package.
type factKey struct {
	analyzer *analysis.Analyzer
	object   types.Object
	kind     reflect.Type
}

// A factView shows one analyzer the facts of a unit and of its direct imports,
// which is all that go vet is sure to deliver.
type factView struct {
	unit     *unit
	analyzer *analysis.Analyzer
}

func (v factView) visible() iter.Seq[*unit] {
	return func(yield func(*unit) bool) {
		for _, u := range v.unit.imports {
			if !yield(u) {
				return
			}
		}
		yield(v.unit)
	}
}

func (v factView) set(object types.Object, fact analysis.Fact) {
	// The fact outlives the syntax, and is never encoded.
	if lazy, ok := fact.(interface{ Detach() }); ok {
		lazy.Detach()
	}
	v.unit.facts[factKey{v.analyzer, object, reflect.TypeOf(fact)}] = fact
}

func (v factView) get(pkg *types.Package, object types.Object, into analysis.Fact) bool {
	for u := range v.visible() {
		if u.types != pkg {
			continue
		}
		if fact, ok := u.facts[factKey{v.analyzer, object, reflect.TypeOf(into)}]; ok {
			reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
			return true
		}
	}
	return false
}

func (v factView) ofPackages() (all []analysis.PackageFact) {
	for u := range v.visible() {
		for k, fact := range u.facts {
			if k.analyzer == v.analyzer && k.object == nil {
				all = append(all, analysis.PackageFact{Package: u.types, Fact: fact})
			}
		}
	}
	return all
}

func (v factView) ofObjects() (all []analysis.ObjectFact) {
	for u := range v.visible() {
		for k, fact := range u.facts {
			if k.analyzer == v.analyzer && k.object != nil {
				all = append(all, analysis.ObjectFact{Object: k.object, Fact: fact})
			}
		}
	}
	return all
}
