package engine

import (
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
)

// diagnostic returns a finding as the driver wants it.
func (s *source) diagnostic(f *check.Finding, repair Repair) analysis.Diagnostic {
	d := analysis.Diagnostic{Category: string(f.Check), URL: f.Check.URL(), Message: f.Message}
	d.Pos, d.End = s.span(f.At)
	for _, note := range f.Related {
		pos, end := s.span(note.At)
		d.Related = append(d.Related, analysis.RelatedInformation{Pos: pos, End: end, Message: note.Message})
	}
	for _, text := range f.Remarks {
		remark(&d, text)
	}
	attach(&d, repair)
	return d
}

// attach gives a diagnostic its fix or, if it has none, says what to do by hand.
func attach(d *analysis.Diagnostic, repair Repair) {
	switch {
	case repair.Fix != nil:
		d.SuggestedFixes = []analysis.SuggestedFix{repair.Fix.SuggestedFix}
	case repair.Advice != "":
		remark(d, AdvicePrefix+repair.Advice)
	}
}

// AdvicePrefix starts the related information that holds a finding's [Repair.Advice].
const AdvicePrefix = "advice: "

// remark adds what a short message has no room for, as related information at the diagnostic's own place.
func remark(d *analysis.Diagnostic, text string) {
	d.Related = append(d.Related, analysis.RelatedInformation{Pos: d.Pos, End: d.End, Message: text})
}
