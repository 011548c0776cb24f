package engine

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/decl"
	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A source maps between the sites of summaries and the positions of one pass.
type source struct {
	pass       *analysis.Pass
	program    ir.Program
	foreign    map[stream.Site]token.Pos // the start of the file, for sites in other packages
	directives []directive.Placed
	ignores    *ignores
	generated  []bool // by file
}

func newSource(pass *analysis.Pass, program ir.Program, directives []directive.Placed) *source {
	s := &source{pass: pass, program: program, foreign: map[stream.Site]token.Pos{}, directives: directives}
	for _, file := range pass.Files {
		s.generated = append(s.generated, load.IsGenerated(file))
	}
	s.ignores = s.newIgnores()
	return s
}

// span returns the range of a site.
func (s *source) span(at stream.Site) (pos, end token.Pos) {
	start, ok := s.foreign[at]
	if at.Package == s.pass.Pkg.Path() {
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
		if f.Name() == at.File && f.Size() == size && f.Position(f.Pos(at.Offset)).Line == at.Line && f.Position(f.Pos(at.Offset)).Column == at.Column {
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
		Package: s.pass.Pkg.Path(), Func: decl.Around(s.pass.Files[i], pos), File: shown.Filename, Line: shown.Line, Column: shown.Column,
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

// FaultCategory is the category of the diagnostic that reports a bug in zcvet.
const FaultCategory = "internal"

// firstFault returns one diagnostic for the package's internal faults, or nil.
func (s *source) firstFault(faults []*load.Fault, confirming []confirm.Fault) *analysis.Diagnostic {
	for _, f := range confirming {
		pos := s.pass.Files[0].Package
		if f.At.Package == s.pass.Pkg.Path() {
			pos, _ = s.span(f.At)
		}
		faults = append(slices.Clip(faults), &load.Fault{Pos: pos, Value: f.Value, Stack: f.Stack})
	}
	if len(faults) == 0 {
		return nil
	}
	f := faults[0]
	d := &analysis.Diagnostic{Pos: f.Pos, Category: FaultCategory, Message: check.Fit(fmt.Sprintf(
		"internal error in zcvet (%v, in %s); the rest of the package was analysed", f.Value, panicked(f.Stack)))}
	if !d.Pos.IsValid() {
		d.Pos = s.pass.Files[0].Package
	}
	remark(d, "please send this message, the function's source and the output of zcvet -version to https://github.com/zcvet/zcvet/issues")
	return d
}

// panicked returns the function and line at which a stack trace shows a panic.
func panicked(stack []byte) string {
	_, rest, _ := strings.Cut(string(stack), "\npanic(")
	for line := range strings.Lines(rest) {
		if at, ok := strings.CutPrefix(line, "\t"); ok && !strings.Contains(at, "runtime/") {
			at, _, _ = strings.Cut(strings.TrimSpace(at), " +0x")
			parts := strings.Split(at, "/")
			return strings.Join(parts[max(0, len(parts)-2):], "/")
		}
	}
	return "an unknown place"
}
