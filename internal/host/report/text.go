package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

func writeText(out io.Writer, v display.View, o *driver.Outcome) error {
	w := bufio.NewWriter(out)
	fixes := 0
	for _, f := range o.Findings {
		fmt.Fprintf(w, "%s: %s (%s)\n", v.Paint(display.Bold, v.Position(f.Span)), display.Safe(f.Message), v.Paint(display.Yellow, f.Check))
		fmt.Fprint(w, v.Excerpt(f.Span, display.Yellow))
		label := "path:"
		for _, step := range f.Path {
			fmt.Fprintf(w, "  %-5s %s\n", label, display.Safe(v.Position(step.Span)+": "+step.Message))
			label = ""
		}
		if f.Fix != nil {
			fmt.Fprintf(w, "  fix:  %s\n", v.Paint(display.Green, display.Repair(f)))
			fixes++
		} else if f.Unsafe != nil || f.Refusal != nil {
			fmt.Fprintf(w, "  fix:  %s\n", display.Repair(f))
		}
		if f.URL != "" {
			fmt.Fprintf(w, "  see:  %s\n", v.Paint(display.Faint, f.URL))
		}
		fmt.Fprintln(w)
	}
	if n := len(o.Findings); n > 0 {
		fmt.Fprint(w, display.Count(n, "finding", "findings"))
		if fixes > 0 {
			fmt.Fprintf(w, "; zcvet -fix can mend %d", fixes)
		}
		fmt.Fprintln(w)
	}
	return w.Flush()
}
