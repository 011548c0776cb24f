package engine

import (
	"runtime"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/misuse"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// run takes one package through the stages that docs/design.md describes.
func run(pass *analysis.Pass, opts Options, proofs confirm.Proofs, sum *summary) (*Result, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	// The standard library and package zerocopy are modelled where they are called.
	if sum == nil || shape.IsZeroCopy(pass.Pkg) {
		return new(Result), nil
	}
	defer takeTurn()()
	config := configOf(opts, sum.program.Toolchain)

	// Select, summarise and share: the package's summary, and those of its imports.
	src := newSource(pass, sum)

	// Propose, confirm and describe: the streams that meet at each copy.
	seen := src.observe(config, proofs)

	// Simulate and check: the findings, and a verdict on each copy.
	judged := src.judge(config, seen)
	copies := src.allCopies(config.Go, seen)
	ignored := src.audit(config, seen)

	// Fix: a repair for each finding, or the reason that it has none.
	fixes := newFixes(config.Go, opts.UnsafeFixes, seen.Sightings)
	reports := src.withFixes(fixes, judged.findings)

	// Report.
	result := &Result{
		Copies: copies, Repeats: src.repeats(judged.repeats),
		Heeded: ignored.heeded, Unheeded: ignored.unheeded, fixes: fixes,
	}
	reports = append(reports, ignored.stale...)
	slices.SortStableFunc(reports, func(a, b report) int { return src.order(a.Pos, b.Pos) })
	for _, r := range append(reports, src.faultReports(seen)...) {
		result.add(r)
		pass.Report(r.Diagnostic)
	}
	return result, nil
}

// configOf returns what the checks obey of some valid options.
func configOf(opts Options, toolchain string) check.Config {
	checks, _ := check.ParseSet(opts.Checks)
	return check.Config{Checks: checks, Go: modelled(opts.Go, toolchain), Proven: opts.Proven, AssumeTLS: opts.AssumeTLS}
}

// modelled returns the release to model: the option, the toolchain in use, or the one that built this program.
func modelled(option, toolchain string) dispatch.Version {
	for _, s := range []string{option, toolchain, runtime.Version()} {
		if v, err := dispatch.ParseVersion(s); err == nil {
			return v
		}
	}
	return dispatch.Newest
}

// An observation is what reaches the copies of a package, before any of it is judged.
type observation struct {
	*confirm.Result
	escapes []stream.Escape // the wrappers that leave for code out of sight
	syntax  *misuse.Source
	faults  []confirm.Fault
}

// observe solves the package's value graph, and runs the slice of each copy.
func (s *source) observe(config check.Config, proofs confirm.Proofs) observation {
	confirmed := confirmation(s.program, s.path(), proofs)
	seen := observation{Result: confirmed, syntax: s.syntax(confirmed.Sightings), faults: confirmed.Faults}
	// Escapes cost as much as all the rest. Only the check possible reports them, and stale runs every check.
	wantsEscapes := config.Checks[check.Possible] || config.Checks[check.Stale]
	if unit := s.program.Unit(s.path()); unit != nil && wantsEscapes {
		escapes, faults := confirm.Escapes(s.program, unit)
		seen.escapes, seen.faults = escapes, slices.Concat(seen.faults, faults)
	}
	return seen
}

// A judgement is what the checks make of an observation. It has nothing that a directive accepts.
type judgement struct {
	findings []*check.Finding
	repeats  []*check.Finding // those that an imported package reports
}

// judge runs the checks that are on.
func (s *source) judge(config check.Config, seen observation) (j judgement) {
	in := checkInput(s.path(), s.ignores, seen.Result)
	in.IsCommand, in.Escapes, in.Source = s.isCommand(), seen.escapes, seen.syntax
	in.Requires, in.Malformed = s.pins(), s.malformed()
	in.Below = s.lowerPackages(config, seen.Through).settled
	j.findings, j.repeats = check.Run(config, &in)
	return j
}

// A report is a finding in the form that the hosts want.
type report struct {
	analysis.Diagnostic
	subject Subject
	repair  Repair
	origin  *check.Finding // set if [Mend] may plan a fix for it
}

// add appends a finding to the four lists that share its index.
func (r *Result) add(one report) {
	r.Findings = append(r.Findings, one.Diagnostic)
	r.Subjects = append(r.Subjects, one.subject)
	r.fixes.repairs = append(r.fixes.repairs, one.repair)
	r.fixes.findings = append(r.fixes.findings, one.origin)
}
