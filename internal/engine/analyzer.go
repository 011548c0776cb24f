package engine

import (
	"fmt"
	"reflect"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/confirm"
)

// Analyzer runs the default checks.
var Analyzer = New(Options{})

// New returns an analyzer with options of its own. Its result is a [*Result].
// It fails when it is run if the options are not valid; see [Options.Validate].
func New(opts Options) *analysis.Analyzer { return newAnalyzer(opts, confirm.AllProofs) }

// NewLinter is like New, for a host that shows findings and no verdicts. The findings are the same, but it
// spares the proof that a copy uses the kernel, and so calls such a copy [Unknown] unless that is pinned.
// It also leaves out of [Result.Copies] those to or from memory that can have no finding.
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
