package driver

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
)

// An Outcome is what one analysis found. It must not be changed.
type Outcome struct {
	Findings []Finding // each once, by position
	Copies   []Copy    // by position
	Unheeded []Finding // the ignores that no named package needs; see [engine.Result]
	Errors   []Error   // why some packages were not analysed
	Cause    string    // what may lie behind Errors, if a host has asked; see [Graph.LikelyCause]
	Packages []Package // those that were named or have errors, dependencies first
}

// A Package is a package that a query named, or a dependency with errors.
type Package struct {
	ID       string
	Analysed bool     // neither it nor a dependency has errors
	Files    []string // its Go files
}

// A Finding is a diagnostic.
type Finding struct {
	Span
	Shown   Shown
	Package string // the ID of the package that reports it, which may not hold its file
	Check   string
	Message string
	URL     string
	Path    []Step         // from the wrapper to the copy, and then the remarks, which stand at the finding itself
	Fix     *Fix           // nil if there is none
	Subject engine.Subject // joined from all its Reports
	Reports []Report       // one for each named package that sees the cause
	Share   string         // its share of a CPU profile, in words, which also ends Message, if findings are ranked by one

	Unsafe   *Fix            // as in [Repair]
	Refusal  *engine.Refusal // why it has neither fix
	Advice   string          // what to do by hand
	Index    int             // among the findings of its package
	Involves []string        // the packages that a fix concerns; empty if its check has none
}

// A Report is what one package knows of a finding.
type Report struct {
	Dir     string // of the package
	Subject engine.Subject
}

// Join returns a subject that is about the copies of all the reports, which are of one cause.
func Join(reports []Report) engine.Subject {
	joined := reports[0].Subject
	for _, r := range reports[1:] {
		s := r.Subject
		joined.Copies, joined.Spoils = slices.Concat(joined.Copies, s.Copies), slices.Concat(joined.Spoils, s.Spoils)
		joined.Entrances = slices.Concat(joined.Entrances, s.Entrances)
		joined.Reads, joined.Writes = joined.Reads || s.Reads, joined.Writes || s.Writes
	}
	return joined
}

// IsSame reports whether two findings say the same at the same place.
func (f Finding) IsSame(other Finding) bool {
	return f.Span == other.Span && f.Message == other.Message
}

// FormerCheck returns the check under which the first release reported a finding, and so under which users may have stored it.
func (f Finding) FormerCheck() string {
	if f.Subject.Renews {
		return "needed"
	}
	return f.Check
}

// Way returns the steps that lead from a finding to its copies, without its remarks.
func (f Finding) Way() []Step {
	return slices.DeleteFunc(slices.Clone(f.Path), func(s Step) bool { return s.Span == f.Span })
}

// A Step is a place that a finding refers to.
type Step struct {
	Span
	Shown   Shown
	Message string
}

// A Fix is edits that mend a finding.
type Fix struct {
	Message string
	Risk    string // what it may change; empty if it is safe
	Edits   []Edit
}

// An Edit replaces a span, which may be empty.
type Edit struct {
	Span
	Shown Shown // its offsets are those of the span
	Text  string
}

// A Copy is an [engine.Copy] with its range resolved.
type Copy struct {
	Span
	Call    string
	Verdict engine.Verdict
	Cases   []engine.Case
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

// Shown is a span as go vet shows it, which follows every //line comment.
type Shown struct{ Start, End token.Position }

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
