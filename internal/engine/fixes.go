package engine

import (
	"cmp"
	"go/ast"
	"go/types"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/fix"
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

// Fixes is what a pass knows about mending its findings, which it indexes as [Result.Findings] does.
type Fixes struct {
	version  dispatch.Version
	unsafe   bool
	copies   []*stream.Sighting // those that a fix could change
	findings []*check.Finding   // nil where [Mend] has nothing to plan
	repairs  []Repair
}

// FixesOf returns the fixes of a result. It is no method, since a Result is public and they are not.
func FixesOf(r *Result) *Fixes { return cmp.Or(r.fixes, new(Fixes)) }

// Repair returns what can be done about a finding, within its own file. See [Mend] for more.
func (x *Fixes) Repair(i int) Repair { return x.repairs[i] }

func newFixes(version dispatch.Version, unsafe bool, sightings []*stream.Sighting) *Fixes {
	isBare := func(s *stream.Sighting) bool { return s.Op != stream.Loop && s.Src.Inner == nil && s.Dst.Inner == nil }
	return &Fixes{version: version, unsafe: unsafe, copies: slices.DeleteFunc(slices.Clone(sightings), isBare)}
}

// noFix is the repair of a finding whose check plans none.
func noFix() fix.Repair { return fix.Repair{Refusal: fix.OtherCheck.Refuse()} }

// withFixes returns a report for each finding, with its fix if it has one. After a fault they all go without.
func (s *source) withFixes(fixes *Fixes, findings []*check.Finding) (reports []report) {
	if len(findings) == 0 {
		return nil
	}
	src := fix.Source{
		Fset: s.pass.Fset, Info: s.pass.TypesInfo, ReadFile: s.pass.ReadFile,
		Packages: map[*types.Package][]*ast.File{s.pass.Pkg: s.pass.Files},
	}
	var planned []Repair
	s.guard(func() { planned = fixes.plan(src, findings) })
	for i, f := range findings {
		r := report{subject: s.subjectOf(f), repair: fixes.choose(noFix(), f.Advice)}
		switch {
		case f.Correction != nil:
			r.repair = fixes.choose(s.corrected(f.Correction), f.Advice)
		case planned != nil:
			r.repair = planned[i]
		}
		if fix.Unplanned(f) == nil {
			r.origin = f
		}
		r.Diagnostic = s.diagnostic(f, r.repair)
		reports = append(reports, r)
	}
	return reports
}

// corrected returns a finding's own edits as its fix. That changes what the program does, so it is unsafe.
func (s *source) corrected(c *check.Correction) fix.Repair {
	planned := noFix()
	planned.Best = &fix.Fix{SuggestedFix: analysis.SuggestedFix{Message: c.Title}}
	for _, edit := range c.Edits {
		pos, end := s.span(edit.At)
		planned.Best.TextEdits = append(planned.Best.TextEdits, analysis.TextEdit{Pos: pos, End: end, NewText: []byte(edit.Text)})
	}
	planned.Best.Warn(fix.Corrects)
	return planned
}

// withoutFix returns the report of a finding that is about no wrapper or copy.
func (s *source) withoutFix(d analysis.Diagnostic) report {
	return report{Diagnostic: d, subject: Subject{Func: s.site(d.Pos, d.End).Func}, repair: Repair{Refusal: newRefusal(noFix().Refusal)}}
}

// plan returns a repair for each finding.
func (x *Fixes) plan(src fix.Source, findings []*check.Finding) []Repair {
	if src.ReadFile == nil {
		src.ReadFile = os.ReadFile
	}
	all := make([]Repair, len(findings))
	for i, planned := range fix.Plan(src, x.version, x.copies, findings) {
		all[i] = x.choose(planned, findings[i].Advice)
	}
	return all
}

// choose picks the fix that the options ask for.
func (x *Fixes) choose(planned fix.Repair, advice string) Repair {
	repair := Repair{
		Safe: planned.Safe, Best: cmp.Or(planned.Best, planned.Safe),
		Fix: planned.Safe, Unsafe: planned.Plain, Advice: advice,
	}
	switch {
	case repair.Best == nil:
		repair.Advice, repair.Refusal = planned.Refusal.Advice(advice), newRefusal(planned.Refusal)
	case x.unsafe:
		repair.Fix = repair.Best
	case repair.Best.Risk != "":
		repair.Unsafe = repair.Best
	}
	return repair
}
