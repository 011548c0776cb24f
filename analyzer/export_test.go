package analyzer

import (
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// NewExhaustive is like [New], but saves no work; see [newSummarizer].
func NewExhaustive(opts Options) *analysis.Analyzer { return newAnalyzer(opts, newSummarizer(true)) }

// NewTampered is like [New], but lets tamper damage each package's summary before it is used.
func NewTampered(tamper func(*ir.Unit)) *analysis.Analyzer {
	damaged := newSummarizer(false)
	damaged.Run = func(pass *analysis.Pass) (any, error) {
		s := summarize(pass, false)
		if s != nil {
			unit, _ := s.lower()
			tamper(unit)
		}
		return s, nil
	}
	return newAnalyzer(Options{}, damaged)
}

// The parts of [Check.Page].
var (
	PageTexts  = Check.texts
	RenderPage = Check.page
)
