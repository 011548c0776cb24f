package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// The runner's escapes for the message and the properties of a workflow command.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
)

// writeGitHub writes one workflow command a finding, which GitHub Actions shows
// as an annotation.
func writeGitHub(out io.Writer, v display.View, o *driver.Outcome) error {
	w := bufio.NewWriter(out)
	for _, f := range o.Findings {
		fmt.Fprintf(w, "::warning file=%s,line=%d,endLine=%d", escapeProperty(display.Safe(v.Path(f.File))), f.Start.Line, f.End.Line)
		if f.Start.Line == f.End.Line { // GitHub refuses columns on several lines
			fmt.Fprintf(w, ",col=%d,endColumn=%d", v.Texts.UTF16(f.File, f.Start).Column, v.Texts.UTF16(f.File, f.End).Column)
		}
		lines := []string{display.Safe(f.Message)}
		for _, step := range f.Path {
			lines = append(lines, display.Safe(v.Position(step.Span)+": "+step.Message))
		}
		if f.Fix != nil {
			lines = append(lines, "Fix (zcvet -fix): "+display.Safe(f.Fix.Message))
		} else if f.Unsafe != nil || f.Refusal != nil {
			lines = append(lines, "Fix: "+display.Repair(f))
		}
		if f.URL != "" {
			lines = append(lines, f.URL)
		}
		fmt.Fprintf(w, ",title=%s::%s\n", escapeProperty("zcvet ("+f.Check+")"), escapeMessage(strings.Join(lines, "\n")))
	}
	return w.Flush()
}
