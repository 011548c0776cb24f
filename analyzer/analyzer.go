package analyzer

import (
	"reflect"

	"golang.org/x/tools/go/analysis"
)

// Analyzer runs the default checks.
var Analyzer = New(Options{})

// New returns an analyzer with options of its own. Its result is a [*Result].
func New(opts Options) *analysis.Analyzer {
	a := &analysis.Analyzer{
		Name:       "zcvet",
		Doc:        "report copies that lose sendfile, splice or copy_file_range",
		URL:        "https://github.com/zcvet/zcvet",
		ResultType: reflect.TypeFor[*Result](),
		Run:        func(*analysis.Pass) (any, error) { return new(Result), opts.Validate() },
	}
	opts.register(&a.Flags)
	return a
}
