package analyzer

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer/internal/directive"
	"github.com/zcvet/zcvet/analyzer/internal/facts"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/load"
	"github.com/zcvet/zcvet/analyzer/internal/lower"
	"github.com/zcvet/zcvet/analyzer/internal/shape"
)

// summarizer is the part of the analysis that runs on every dependency. No
// option affects it, so all instances share it.
var summarizer = newSummarizer(false)

// A summary is the summarizer's result.
type summary struct {
	program    *facts.Program
	unit       *ir.Unit // nil if nothing in the package can affect a copy
	directives []directive.Placed
	faults     []*load.Fault
}

// newSummarizer returns a summarizer. With everything set, it builds SSA for every function.
func newSummarizer(everything bool) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       "zcvetsummary",
		Doc:        "summarize what each function does with streams, for zcvet",
		FactTypes:  []analysis.Fact{new(facts.Fact)},
		ResultType: reflect.TypeFor[*summary](),
		Run:        func(pass *analysis.Pass) (any, error) { return summarize(pass, everything), nil },
	}
}

func summarize(pass *analysis.Pass, everything bool) *summary {
	module := ""
	if pass.Module != nil {
		module = pass.Module.Path
	}
	// A file named on the command line has no module either.
	if module == "" && known.IsStd(pass.Pkg.Path()) {
		// The standard library is modelled, not analysed. Only it knows its own version,
		// which the packages that streams come from pass on. Every fact costs each importer.
		if version := pass.Pkg.GoVersion(); version != "" && slices.Contains([]string{"io", "net", "net/http", "os"}, pass.Pkg.Path()) {
			pass.ExportPackageFact(&facts.Fact{Toolchain: version})
		}
		return new(summary)
	}

	defer takeTurn()()
	var imported []*facts.Fact
	for _, pkg := range pass.Pkg.Imports() {
		if fact := new(facts.Fact); pass.ImportPackageFact(pkg, fact) {
			imported = append(imported, fact)
		}
	}
	s := &summary{program: facts.Merge(imported), directives: directive.Scan(pass.Fset, pass.Files)}
	sel := load.Select(&load.Package{
		Fset: pass.Fset, Files: pass.Files, Types: pass.Pkg, Info: pass.TypesInfo, Module: module,
		Deps: s.program, Shapes: shape.NewClassifier(pass.Pkg, s.program), Directives: s.directives,
	}, everything)
	s.unit, s.faults = lower.Package(sel)
	s.program.Add(pass.Pkg.Path(), sel.Index(), s.unit)
	pass.ExportPackageFact(&facts.Fact{Toolchain: s.program.Toolchain, Packages: s.program.Packages})
	return s
}
