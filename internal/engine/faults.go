package engine

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/load"
)

// FaultCategory is the category of the diagnostic that reports a bug in zcvet.
const FaultCategory = "internal"

// guard does some work. A panic in it loses only that work, and becomes a finding.
func (s *source) guard(work func()) {
	if fault := load.Guard(token.NoPos, work); fault != nil {
		s.faults = append(s.faults, fault)
	}
}

// faultReports returns one report for all the package's internal faults, if it has any.
func (s *source) faultReports(seen observation) []report {
	own, confirming := slices.Concat(s.faults, seen.syntax.Faults), seen.faults
	var first load.Fault
	switch {
	case len(own) > 0:
		first = *own[0]
	case len(confirming) > 0:
		first = load.Fault{Value: confirming[0].Value, Stack: confirming[0].Stack}
		if at := confirming[0].At; at.Package == s.path() {
			first.Pos, _ = s.span(at)
		}
	default:
		return nil
	}
	d := analysis.Diagnostic{Pos: cmp.Or(first.Pos, s.pass.Files[0].Package), Category: FaultCategory, Message: check.Fit(fmt.Sprintf(
		"internal error in zcvet (%v, in %s); the rest of the package was analysed", first.Value, panicked(first.Stack)))}
	remark(&d, "please send this message, the function's source and the output of zcvet -version to https://github.com/zcvet/zcvet/issues")
	return []report{s.withoutFix(d)}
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
