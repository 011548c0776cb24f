package engine

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// Analyzer runs the default checks.
var Analyzer = New(Options{})

// New returns an analyzer with options of its own. Its result is a [*Result].
// It fails when it is run if the options are not valid; see [Options.Validate].
func New(opts Options) *analysis.Analyzer { return newAnalyzer(opts, confirm.AllProofs) }

// NewLinter is like New, for a host that shows findings and no verdicts. The findings are the same, but it
// spares the proof that a copy uses the kernel, and so calls such a copy [Unknown] unless that is pinned.
func NewLinter(opts Options) *analysis.Analyzer {
	a := newAnalyzer(opts, confirm.PinsOnly)
	a.Doc += "\n\nRun zcvet explain for the copies that have no finding."
	return a
}

func newAnalyzer(opts Options, proofs confirm.Proofs) *analysis.Analyzer {
	a := &analysis.Analyzer{
		Name:       "zcvet",
		Doc:        doc(),
		URL:        "https://github.com/zcvet/zcvet",
		Requires:   []*analysis.Analyzer{summarizer},
		ResultType: reflect.TypeFor[*Result](),
		Run: func(pass *analysis.Pass) (any, error) {
			return run(pass, opts, proofs, pass.ResultOf[summarizer].(*summary))
		},
	}
	opts.register(&a.Flags)
	return a
}

func doc() string {
	var b strings.Builder
	b.WriteString("report copies that lose sendfile, splice or copy_file_range\n\nChecks:\n")
	for _, c := range check.All() {
		fmt.Fprintf(&b, "\n  %-10s %s", c.Name, c.Summary)
		if !c.Default {
			b.WriteString(" (off by default)")
		}
	}
	return b.String()
}

func run(pass *analysis.Pass, opts Options, proofs confirm.Proofs, s *summary) (*Result, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	result := new(Result)
	if s == nil || shape.IsZeroCopy(pass.Pkg) { // its copies are judged where it is called
		return result, nil
	}
	defer takeTurn()()
	_, faults := s.lower()
	directives := s.directives()
	config := check.Config{Go: modelled(opts.Go, s.program.Toolchain), Proven: opts.Proven, AssumeTLS: opts.AssumeTLS}
	config.Checks, _ = check.ParseSet(opts.Checks)

	confirmed := confirmation(s.program, pass.Pkg.Path(), proofs)
	src := newSource(pass, s.program, directives)
	in := checkInput(pass.Pkg.Path(), src.ignores, confirmed)
	var inEscapes []confirm.Fault
	if config.Checks[check.Possible] || config.Checks[check.Stale] {
		in.Escapes, inEscapes = escapes(s.program, in.Package)
	}
	in.IsCommand = pass.Pkg.Name() == "main"
	in.Below = settledBelow(s.program, s.program.Header(in.Package).Module, config, src.ignores, confirmed)
	for _, d := range directives {
		switch at := src.site(d.Pos, d.End); {
		case !at.IsValid() || load.IsTest(pass.Fset, pass.Files[at.Source]):
		case d.Kind == directive.Require:
			in.Requires = append(in.Requires, at)
		case d.Kind == directive.Malformed && !src.generated[at.Source]:
			in.Malformed = append(in.Malformed, check.Note{At: at, Message: d.Problem})
		case unknownChecks(d.Directive) != "" && !src.generated[at.Source]:
			in.Malformed = append(in.Malformed, check.Note{At: at, Message: unknownChecks(d.Directive)})
		}
	}

	result.Copies = src.copies(config.Go, check.Cases(config.Go, confirmed.Sightings, confirmed.Possible))
	found, repeats := check.Run(config, &in)
	result.Repeats = src.repeats(repeats)
	inFixes := src.addFindings(result, found, config.Go, confirmed.Sightings, opts.UnsafeFixes)
	origins := newOrigins(result.Findings, found)
	inMisuse := src.addMisuse(result, config, confirmed.Sightings)
	if fault := src.firstFault(slices.Concat(faults, inFixes, inMisuse), slices.Concat(confirmed.Faults, inEscapes)); fault != nil {
		result.Findings = append(result.Findings, *fault)
	}
	src.addProxies(result)
	if config.Checks[check.Stale] {
		// An ignore is not stale merely because its check is off.
		every := check.Config{Go: config.Go}
		every.Checks, _ = check.ParseSet("all")
		check.Run(every, &in)
		src.addMisuse(new(Result), every, confirmed.Sightings)
		src.addStale(result)
	}
	result.Subjects = src.subjects(result.Findings, origins)
	for _, d := range result.Findings {
		pass.Report(d)
	}
	return result, nil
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
