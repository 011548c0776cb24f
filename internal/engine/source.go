package engine

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/decl"
	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A source is the package of one pass, with its summary. It maps between the sites of summaries and the positions of the pass.
type source struct {
	pass       *analysis.Pass
	program    *facts.Program
	foreign    map[stream.Site]token.Pos // the start of the file, for sites in other packages
	directives []directive.Placed
	ignores    *ignores
	generated  []bool // by file
	faults     []*load.Fault
}

func newSource(pass *analysis.Pass, sum *summary) *source {
	_, faults := sum.lower()
	s := &source{pass: pass, program: sum.program, foreign: map[stream.Site]token.Pos{}, directives: sum.directives(), faults: slices.Clip(faults)}
	for _, file := range pass.Files {
		s.generated = append(s.generated, load.IsGenerated(file))
	}
	s.ignores = s.newIgnores()
	return s
}

func (s *source) path() string    { return s.pass.Pkg.Path() }
func (s *source) isCommand() bool { return s.pass.Pkg.Name() == "main" }

// isInModule reports whether a package belongs to the same module as this one.
func (s *source) isInModule(path string) bool {
	h := s.program.Header(path)
	return h != nil && h.Module == s.program.Header(s.path()).Module
}

// order compares two positions by file name and offset.
func (s *source) order(a, b token.Pos) int {
	p, q := s.pass.Fset.PositionFor(a, false), s.pass.Fset.PositionFor(b, false)
	return cmp.Or(cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Offset, q.Offset))
}

// span returns the range of a site.
func (s *source) span(at stream.Site) (pos, end token.Pos) {
	start, ok := s.foreign[at]
	if at.Package == s.path() {
		start = s.pass.Files[at.Source].FileStart
	} else if !ok {
		start = token.Pos(s.fileOf(at).Base())
		s.foreign[at] = start
	}
	return start + token.Pos(at.Offset), start + token.Pos(at.End)
}

// fileOf returns the file of a site in another package. A driver that reads
// packages from export data does not have it, and gets one that has just that site.
func (s *source) fileOf(at stream.Site) (found *token.File) {
	size := int(s.program.Unit(at.Package).Sizes[at.Source])
	s.pass.Fset.Iterate(func(f *token.File) bool {
		if f.Name() != at.File || f.Size() != size {
			return true
		}
		// Export data may know too few of its lines.
		if p := f.Position(f.Pos(at.Offset)); p.Line == at.Line && p.Column == at.Column {
			found = f
		}
		return found == nil
	})
	if found != nil {
		return found
	}
	found = s.pass.Fset.AddFile(at.File, -1, size)
	// Hosts differ in whether they heed //line, so the file gets real lines where it can.
	lines := make([]int, at.Line)
	for i := range lines {
		lines[i] = i
	}
	if lines[at.Line-1] = at.Offset - at.Column + 1; lines[0] != 0 || !found.SetLines(lines) {
		found.AddLineColumnInfo(at.Offset, at.File, at.Line, at.Column)
	}
	return found
}

func (s *source) site(pos, end token.Pos) stream.Site {
	i := slices.IndexFunc(s.pass.Files, func(f *ast.File) bool { return f.FileStart <= pos && pos <= f.FileEnd })
	if i < 0 {
		return stream.Site{}
	}
	shown, start := s.pass.Fset.Position(pos), s.pass.Files[i].FileStart
	return stream.Site{
		Package: s.path(), Func: decl.Around(s.pass.Files[i], pos), File: shown.Filename, Line: shown.Line, Column: shown.Column,
		Source: i, Offset: int(pos - start), End: int(end - start),
	}
}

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
