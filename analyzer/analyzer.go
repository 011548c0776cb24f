package analyzer

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer/internal/check"
	"github.com/zcvet/zcvet/analyzer/internal/directive"
	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/flow"
	"github.com/zcvet/zcvet/analyzer/internal/load"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// Analyzer runs the default checks.
var Analyzer = New(Options{})

// New returns an analyzer with options of its own. Its result is a [*Result].
// It fails when it is run if the options are not valid; see [Options.Validate].
func New(opts Options) *analysis.Analyzer { return newAnalyzer(opts, summarizer) }

func newAnalyzer(opts Options, summarizer *analysis.Analyzer) *analysis.Analyzer {
	a := &analysis.Analyzer{
		Name:       "zcvet",
		Doc:        doc(),
		URL:        "https://github.com/zcvet/zcvet",
		Requires:   []*analysis.Analyzer{summarizer},
		ResultType: reflect.TypeFor[*Result](),
		Run: func(pass *analysis.Pass) (any, error) {
			return run(pass, opts, pass.ResultOf[summarizer].(*summary))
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

func run(pass *analysis.Pass, opts Options, s *summary) (*Result, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	result := new(Result)
	if s == nil {
		return result, nil
	}
	defer takeTurn()()
	unit, faults := s.lower()
	directives := s.directives()
	config := check.Config{Go: modelled(opts.Go, s.program.Toolchain), Proven: opts.Proven, AssumeTLS: opts.AssumeTLS}
	config.Checks, _ = check.ParseSet(opts.Checks)

	var explored flow.Result
	if unit != nil {
		explored = flow.Explore(s.program, unit, flow.Options{Escapes: config.Checks[check.Possible], Unpooled: s.exhaustive})
	}
	src := newSource(pass, directives)
	in := &check.Input{
		Package: pass.Pkg.Path(), Sightings: explored.Sightings, Escapes: explored.Escapes, Wrappers: explored.Wrappers,
		Silenced: src.silenced, Explore: explorer(s),
	}
	for _, d := range directives {
		switch at := src.site(d.Pos, d.End); {
		case !at.IsValid() || load.IsTest(pass.Fset, pass.Files[at.Source]):
		case d.Kind == directive.Require:
			in.Requires = append(in.Requires, at)
		case d.Kind == directive.Malformed && !src.generated[at.Source]:
			in.Malformed = append(in.Malformed, check.Note{At: at, Message: d.Problem})
		}
	}

	result.Copies = src.copies(config.Go, explored.Sightings)
	found := check.Run(config, in)
	inFixes := src.addFindings(result, found, config.Go, explored.Sightings, opts.UnsafeFixes)
	origins := newOrigins(result.Findings, found)
	inMisuse := src.addMisuse(result, config, explored.Sightings)
	if fault := src.firstFault(slices.Concat(faults, inFixes, inMisuse), explored.Faults); fault != nil {
		result.Findings = append(result.Findings, *fault)
	}
	src.addProxies(result)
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

// explorer returns a function that explores one function of a dependency, once.
func explorer(s *summary) func(stream.Func) []*stream.Sighting {
	done := map[stream.Func][]*stream.Sighting{}
	return func(fn stream.Func) []*stream.Sighting {
		sightings, ok := done[fn]
		if !ok {
			sightings = flow.Explore(s.program, s.program.Unit(fn.Package), flow.Options{Only: fn.Name}).Sightings
			done[fn] = sightings
		}
		return sightings
	}
}
