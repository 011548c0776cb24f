package engine

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/fix"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/misuse"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// misuses returns the findings about hand-written copies that no directive accepts, and the explicit system calls.
func (s *source) misuses(config check.Config, sightings []*stream.Sighting) (findings []misuse.Finding, calls []misuse.Call) {
	pkg := &misuse.Package{
		Fset: s.pass.Fset, Info: s.pass.TypesInfo, Copies: map[token.Pos][]*stream.Sighting{},
		Files: slices.DeleteFunc(slices.Clone(s.pass.Files), func(f *ast.File) bool { return load.IsTest(s.pass.Fset, f) }),
	}
	for _, sighting := range sightings {
		isMadeHere := sighting.At == sighting.Local && sighting.At.Package == s.path()
		if isMadeHere && !sighting.Trial {
			_, end := s.span(sighting.At)
			pkg.Copies[end] = append(pkg.Copies[end], sighting)
		}
	}
	s.guard(func() { findings, calls = misuse.Run(config, pkg) })
	return slices.DeleteFunc(findings, func(f misuse.Finding) bool { return s.ignores.At(f.Check, s.site(f.At.Pos(), f.At.End())) }), calls
}

// misuseReports gives each finding its fix. Those change what a program does, so they are all unsafe.
func (s *source) misuseReports(fixes *Fixes, findings []misuse.Finding) (reports []report) {
	for _, f := range findings {
		planned := noFix()
		if f.Fix != nil {
			planned.Best = &fix.Fix{SuggestedFix: *f.Fix}
			planned.Best.Warn(fix.Corrects)
		}
		r := s.withoutFix(analysis.Diagnostic{
			Pos: f.At.Pos(), End: f.At.End(), Category: string(f.Check), URL: f.Check.URL(), Message: check.Fit(f.Message), Related: f.Related,
		})
		r.repair = fixes.choose(planned, f.Advice)
		attach(&r.Diagnostic, r.repair)
		reports = append(reports, r)
	}
	return reports
}

// explicitCopy returns a system call of the program's own as a copy.
func explicitCopy(c misuse.Call) Copy {
	return Copy{Pos: c.At.Pos(), End: c.At.End(), Call: c.Func, Verdict: Kernel, Cases: []Case{{
		Source:      []Part{{Description: "the descriptor " + c.Source}},
		Destination: []Part{{Description: "the descriptor " + c.Destination}},
		Steps:       []string{"The program makes the system call itself."},
		Verdict:     Kernel, Syscall: c.Syscall,
	}}}
}
