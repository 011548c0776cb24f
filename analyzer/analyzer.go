package analyzer

import (
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
)

// Analyzer runs the default checks.
var Analyzer = engine.Analyzer

// New returns an analyzer with options of its own. Its result is a [*Result].
// It fails when it is run if the options are not valid, which their Validate
// method tells beforehand.
func New(opts Options) *analysis.Analyzer { return engine.New(opts) }

// Options configure an analyzer. The zero value gives the defaults. Each field
// is also a flag of the analyzer: Checks, Go, Proven, AssumeTLS and UnsafeFixes.
type Options = engine.Options

// A Check describes one kind of finding. Its Name is the findings' Category.
type Check = engine.Check

// Checks returns every check.
func Checks() []Check { return engine.Checks() }
