package analyzer

import (
	"cmp"
	"os"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer/internal/check"
	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/fix"
	"github.com/zcvet/zcvet/analyzer/internal/load"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// withFixes returns the findings as diagnostics, each with its fix if it has one.
// If planning fails, they all go without, and the fault says why.
func (s *source) withFixes(findings []*check.Finding, version dispatch.Version, sightings []*stream.Sighting) ([]analysis.Diagnostic, []*load.Fault) {
	if len(findings) == 0 {
		return nil, nil
	}
	pkg := &fix.Package{
		Fset: s.pass.Fset, Files: s.pass.Files, Types: s.pass.Pkg, Info: s.pass.TypesInfo, ReadFile: s.pass.ReadFile,
		Go: version, Sightings: sightings,
	}
	if pkg.ReadFile == nil {
		pkg.ReadFile = os.ReadFile
	}
	offers := make([]fix.Offer, len(findings))
	var faults []*load.Fault
	pos, _ := s.span(findings[0].At)
	if fault := load.Guard(pos, func() { offers = fix.Plan(pkg, findings) }); fault != nil {
		faults = append(faults, fault)
	}
	diagnostics := make([]analysis.Diagnostic, len(findings))
	for i, f := range findings {
		f.Advice = cmp.Or(offers[i].Advice, f.Advice)
		diagnostics[i] = s.diagnostic(f, offers[i].Fix)
	}
	return diagnostics, faults
}
