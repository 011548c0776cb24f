package engine

import (
	"cmp"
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

// addMisuse adds to a result the findings about hand-written copies, and the explicit system calls.
// Their fixes change what a program does, so they are offered only on request.
func (s *source) addMisuse(result *Result, config check.Config, sightings []*stream.Sighting) (faults []*load.Fault) {
	pkg := &misuse.Package{
		Fset: s.pass.Fset, Info: s.pass.TypesInfo, Copies: map[token.Pos][]*stream.Sighting{},
		Files: slices.DeleteFunc(slices.Clone(s.pass.Files), func(f *ast.File) bool { return load.IsTest(s.pass.Fset, f) }),
	}
	for _, sighting := range sightings {
		if !sighting.Trial && sighting.At == sighting.Local && sighting.At.Package == s.pass.Pkg.Path() {
			_, end := s.span(sighting.At)
			pkg.Copies[end] = append(pkg.Copies[end], sighting)
		}
	}
	var findings []misuse.Finding
	var calls []misuse.Call
	if fault := load.Guard(token.NoPos, func() { findings, calls = misuse.Run(config, pkg) }); fault != nil {
		return []*load.Fault{fault}
	}

	for _, f := range findings {
		if s.ignores.At(f.Check, s.site(f.At.Pos(), f.At.End())) {
			continue
		}
		d := analysis.Diagnostic{Pos: f.At.Pos(), End: f.At.End(), Category: string(f.Check), URL: f.Check.URL(), Message: check.Fit(f.Message), Related: f.Related}
		planned := fix.Repair{Refusal: fix.OtherCheck.Refuse()}
		if f.Fix != nil {
			planned.Best = &fix.Fix{SuggestedFix: *f.Fix}
			planned.Best.Warn(fix.Corrects)
		}
		repair := result.repairs.choose(planned, f.Advice)
		attach(&d, repair)
		result.repairs.add(d, repair, nil)
		result.Findings = append(result.Findings, d)
	}
	for _, c := range calls {
		result.Copies = append(result.Copies, Copy{Pos: c.At.Pos(), End: c.At.End(), Call: c.Func, Verdict: Kernel, Cases: []Case{{
			Source:      []Part{{Description: "the descriptor " + c.Source}},
			Destination: []Part{{Description: "the descriptor " + c.Destination}},
			Steps:       []string{"The program makes the system call itself."},
			Verdict:     Kernel, Syscall: c.Syscall,
		}}})
	}
	if len(findings)+len(calls) > 0 {
		slices.SortStableFunc(result.Findings, func(a, b analysis.Diagnostic) int { return s.order(a.Pos, b.Pos) })
		slices.SortStableFunc(result.Copies, func(a, b Copy) int { return s.order(a.Pos, b.Pos) })
	}
	return nil
}

// order compares two positions by file name and offset.
func (s *source) order(a, b token.Pos) int {
	p, q := s.pass.Fset.PositionFor(a, false), s.pass.Fset.PositionFor(b, false)
	return cmp.Or(cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Offset, q.Offset))
}
