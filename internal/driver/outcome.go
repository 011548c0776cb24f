package driver

import (
	"cmp"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer"
)

// An Outcome is what one analysis found. It must not be changed.
type Outcome struct {
	Findings []Finding // each once, by position
	Copies   []Copy    // by position
	Errors   []Error   // why some packages were not analysed
}

// A Finding is a diagnostic.
type Finding struct {
	Span
	Check   string
	Message string
	URL     string
	Path    []Step // from the wrapper to the copy
	Fix     *Fix   // nil if there is none
}

// A Step is a place that a finding refers to.
type Step struct {
	Span
	Message string
}

// A Fix is edits that mend a finding, all in its file.
type Fix struct {
	Message string
	Edits   []Edit
}

// An Edit replaces a span, which may be empty.
type Edit struct {
	Span
	Text string
}

// A Copy is an [analyzer.Copy] with its range resolved.
type Copy struct {
	Span
	Call    string
	Verdict analyzer.Verdict
	Cases   []analyzer.Case
}

// An Error is a reason that a package was not analysed.
type Error struct {
	Position string // file:line:column, a prefix of that, or empty
	Message  string
	Internal bool // not a mistake in the source that a compiler would report
}

func (e Error) Error() string {
	if e.Position == "" || e.Position == "-" {
		return e.Message
	}
	return e.Position + ": " + e.Message
}

// A Span is the text of a file from Start up to End.
type Span struct {
	File       string // absolute
	Start, End Point
}

// A Point is a line and a column in bytes, both counted from 1.
type Point struct{ Line, Column int }

// Compare orders points as they come in a file.
func (p Point) Compare(q Point) int {
	return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// Overlaps reports whether two spans share any text, or touch.
func (s Span) Overlaps(t Span) bool {
	return s.File == t.File && s.Start.Compare(t.End) <= 0 && t.Start.Compare(s.End) <= 0
}

func (s Span) compare(t Span) int {
	return cmp.Or(cmp.Compare(s.File, t.File), s.Start.Compare(t.Start), s.End.Compare(t.End))
}

func collect(units []*unit) *Outcome {
	o := new(Outcome)
	for _, u := range units {
		o.Findings = append(o.Findings, u.findings...)
		o.Copies = append(o.Copies, u.copies...)
		o.Errors = append(o.Errors, u.errors...)
	}
	order := func(a, b Finding) int {
		return cmp.Or(a.compare(b.Span), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(o.Findings, order)
	o.Findings = slices.CompactFunc(o.Findings, func(a, b Finding) bool { return order(a, b) == 0 })
	slices.SortStableFunc(o.Copies, func(a, b Copy) int { return a.compare(b.Span) })
	return o
}

func (r *run) finding(d analysis.Diagnostic) Finding {
	f := Finding{Span: r.span(d.Pos, d.End), Check: d.Category, Message: d.Message, URL: d.URL}
	for _, related := range d.Related {
		f.Path = append(f.Path, Step{r.span(related.Pos, related.End), related.Message})
	}
	// An edit to cgo's output says nothing sure about its input.
	if len(d.SuggestedFixes) > 0 && !r.fromCgo(d.Pos) {
		fix := d.SuggestedFixes[0]
		f.Fix = &Fix{Message: fix.Message}
		for _, e := range fix.TextEdits {
			f.Fix.Edits = append(f.Fix.Edits, Edit{r.span(e.Pos, e.End), string(e.NewText)})
		}
	}
	return f
}

// span resolves a range to the text that the user edits. It follows //line
// comments only out of the files that cgo wrote.
func (r *run) span(pos, end token.Pos) Span {
	adjust := r.fromCgo(pos)
	from, to := r.fset.PositionFor(pos, adjust), r.fset.PositionFor(max(pos, end), adjust)
	return Span{from.Filename, Point{from.Line, max(from.Column, 1)}, Point{to.Line, max(to.Column, 1)}}
}

func (r *run) fromCgo(pos token.Pos) bool {
	f := r.fset.File(pos)
	return f != nil && !slices.Contains(r.meta.GoFiles, f.Name())
}
