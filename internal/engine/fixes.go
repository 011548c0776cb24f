package engine

import (
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/edit"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/survey"
)

// A Repair is what can be done about a finding. It has a fix or a refusal.
type Repair struct {
	Safe    *analysis.SuggestedFix // proven to change only who moves the bytes
	Unsafe  *analysis.SuggestedFix // needs a reviewer if it has a Risk; else it is Safe, laid out to go with other unsafe fixes
	Risk    string                 // what Unsafe may change
	Fix     *analysis.SuggestedFix // the one of those that the options ask for, or nil
	Refusal *Refusal
	Advice  string // what to do by hand, as a clause
}

// A Refusal says why a finding has no fix.
type Refusal struct {
	Reason  string // a short name, such as "dependency"
	Why     string // as a clause
	Section string // the heading in docs/fixes.md of the repair by hand
	URL     string // of that section
}

var notInAnchor = regexp.MustCompile(`[^a-z0-9 -]`)

func newRefusal(no *remedy.Refusal) *Refusal {
	heading := no.Reason.Heading()
	anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	return &Refusal{no.Reason.String(), no.Why(), heading, "https://github.com/zcvet/zcvet/blob/main/docs/fixes.md#" + anchor}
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
	return Repair{Refusal: newRefusal(remedy.OtherCheck.Refuse())}
}

func (r *repairs) add(d analysis.Diagnostic, repair Repair, f *check.Finding) {
	if r.planned == nil {
		r.planned, r.findings = map[findingKey]Repair{}, map[findingKey]*check.Finding{}
	}
	key := findingKey{d.Pos, d.Message}
	if r.planned[key] = repair; f != nil && remedy.Unplanned(f) == nil {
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
	in := survey.Input{
		Fset: s.pass.Fset, Info: s.pass.TypesInfo, ReadFile: s.pass.ReadFile,
		Packages: map[*types.Package][]*ast.File{s.pass.Pkg: s.pass.Files},
	}
	var planned []Repair
	if fault := load.Guard(token.NoPos, func() { planned = r.plan(in, findings, true) }); fault != nil {
		faults = append(faults, fault)
		for _, f := range findings {
			planned = append(planned, r.repair(&remedy.Plan{Finding: f, Refusal: remedy.OtherCheck.Refuse()}, nil, nil))
		}
	}
	for i, f := range findings {
		d := s.diagnostic(f, planned[i])
		r.add(d, planned[i], f)
		result.Findings = append(result.Findings, d)
	}
	return faults
}

// plan returns a repair for each finding. Confined ones edit only the finding's file.
func (r *repairs) plan(in survey.Input, findings []*check.Finding, confined bool) []Repair {
	if in.ReadFile == nil {
		in.ReadFile = os.ReadFile
	}
	if !slices.ContainsFunc(findings, func(f *check.Finding) bool { return remedy.Unplanned(f) == nil }) {
		in.Packages = nil // nothing will be looked up
	}
	program := survey.New(in)
	planner := remedy.NewPlanner(program, r.version, r.copies, confined)
	safe := edit.LayOut(program, planner.Plan(findings, false), confined)
	plans := planner.Plan(findings, true)
	unsafe := edit.LayOut(program, plans, confined)
	all := make([]Repair, len(plans))
	for i, pl := range plans {
		all[i] = r.repair(pl, safe[i], unsafe[i])
	}
	return all
}

func (r *repairs) repair(pl *remedy.Plan, safe, unsafe *analysis.SuggestedFix) Repair {
	if safe == nil && unsafe != nil && pl.Risks == 0 {
		pl.Risks = remedy.Partial
	}
	repair := Repair{Safe: safe, Unsafe: unsafe, Risk: pl.Risks.String(), Fix: safe, Advice: pl.Finding.Advice}
	if repair.Risk != "" {
		unsafe.Message += " (unsafe: " + repair.Risk + ")"
	}
	if r.unsafe {
		repair.Fix = unsafe
	}
	if repair.Fix == nil && unsafe == nil {
		repair.Advice, repair.Refusal = pl.Refusal.Advice(pl.Finding.Advice), newRefusal(pl.Refusal)
	}
	return repair
}
