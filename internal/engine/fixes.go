package engine

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/fix"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Repair is what can be done about a finding. It has a fix or a refusal.
type Repair struct {
	Safe, Best *Fix // as in [fix.Repair]
	Fix        *Fix // the one of those that the options ask for, or nil
	Unsafe     *Fix // one that a reviewer may take in its place, or nil
	Refusal    *Refusal
	Advice     string // what to do by hand, as a clause
}

// A Fix is the edits that mend one finding.
type Fix = fix.Fix

// A Refusal says why a finding has no fix.
type Refusal struct {
	Reason string // a short name, such as "dependency"
	Why    string // as a clause
	URL    string // of the repair by hand
}

func newRefusal(no *fix.Refusal) *Refusal {
	return &Refusal{no.Reason.String(), no.Why(), "https://github.com/zcvet/zcvet/blob/main/docs/" + no.Reason.Manual()}
}

// repairs is what a result keeps for fixes.
type repairs struct {
	version  dispatch.Version
	unsafe   bool
	copies   []*stream.Sighting // those that a fix could change
	findings map[findingKey]*check.Finding
	planned  map[findingKey]Repair
}

type findingKey struct {
	pos     token.Pos
	message string
}

// Repair returns what can be done about one of the findings, within its own file. See [Mend] for more.
func (r *Result) Repair(d analysis.Diagnostic) Repair {
	if repair, ok := r.repairs.planned[findingKey{d.Pos, d.Message}]; ok {
		return repair
	}
	return Repair{Refusal: newRefusal(fix.OtherCheck.Refuse())}
}

func (r *repairs) add(d analysis.Diagnostic, repair Repair, f *check.Finding) {
	if r.planned == nil {
		r.planned, r.findings = map[findingKey]Repair{}, map[findingKey]*check.Finding{}
	}
	key := findingKey{d.Pos, d.Message}
	if r.planned[key] = repair; f != nil && fix.Unplanned(f) == nil {
		r.findings[key] = f
	}
}

// addFindings adds findings to a result, each with its fix if it has one.
// If planning fails, they all go without, and the fault says why.
func (s *source) addFindings(result *Result, findings []*check.Finding, version dispatch.Version, sightings []*stream.Sighting, unsafe bool) (faults []*load.Fault) {
	r := &result.repairs
	r.version, r.unsafe = version, unsafe
	r.copies = slices.DeleteFunc(slices.Clone(sightings), func(s *stream.Sighting) bool {
		return s.Op != stream.Loop && s.Src.Inner == nil && s.Dst.Inner == nil
	})
	if len(findings) == 0 {
		return nil
	}
	src := fix.Source{
		Fset: s.pass.Fset, Info: s.pass.TypesInfo, ReadFile: s.pass.ReadFile,
		Packages: map[*types.Package][]*ast.File{s.pass.Pkg: s.pass.Files},
	}
	var planned []Repair
	if fault := load.Guard(token.NoPos, func() { planned = r.plan(src, findings) }); fault != nil {
		faults = append(faults, fault)
		for _, f := range findings {
			planned = append(planned, r.choose(fix.Repair{Refusal: fix.OtherCheck.Refuse()}, f.Advice))
		}
	}
	for i, f := range findings {
		d := s.diagnostic(f, planned[i])
		r.add(d, planned[i], f)
		result.Findings = append(result.Findings, d)
	}
	return faults
}

// plan returns a repair for each finding.
func (r *repairs) plan(src fix.Source, findings []*check.Finding) []Repair {
	if src.ReadFile == nil {
		src.ReadFile = os.ReadFile
	}
	all := make([]Repair, len(findings))
	for i, planned := range fix.Plan(src, r.version, r.copies, findings) {
		all[i] = r.choose(planned, findings[i].Advice)
	}
	return all
}

// choose picks the fix that the options ask for.
func (r *repairs) choose(planned fix.Repair, advice string) Repair {
	repair := Repair{Safe: planned.Safe, Best: cmp.Or(planned.Best, planned.Safe), Fix: planned.Safe, Unsafe: planned.Plain, Advice: advice}
	switch {
	case repair.Best == nil:
		repair.Advice, repair.Refusal = planned.Refusal.Advice(advice), newRefusal(planned.Refusal)
	case r.unsafe:
		repair.Fix = repair.Best
	case repair.Best.Risk != "":
		repair.Unsafe = repair.Best
	}
	return repair
}
