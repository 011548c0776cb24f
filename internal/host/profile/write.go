package profile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/zcvet/zcvet/internal/host/display"
)

// A Format is a way to write a report. It is a [flag.Value].
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

func (f *Format) String() string { return string(*f) }

// Set implements [flag.Value].
func (f *Format) Set(name string) error {
	*f = Format(name)
	if *f != Text && *f != JSON {
		return errors.New("want text or json")
	}
	return nil
}

// Write writes r to w.
func (f Format) Write(w io.Writer, v display.View, r *Report) error {
	if f == JSON {
		return r.writeJSON(w, v)
	}
	return r.writeText(w, v)
}

func (r *Report) writeText(out io.Writer, v display.View) error {
	w := bufio.NewWriter(out)
	var lost time.Duration
	losses := r.Lost()
	for _, c := range losses {
		lost += c.CPU
		r.writeLoss(w, v, c)
	}
	if others := r.Copies[len(losses):]; len(others) > 0 {
		fmt.Fprintln(w, "Other copies:")
		for _, c := range others {
			outcome := "stays in user space: " + c.Reason
			if c.Verdict == Kernel {
				outcome = "uses " + strings.Join(c.Calls, " and ")
			}
			fmt.Fprintf(w, "%s %s\n", r.heading(v, c), display.Safe(outcome))
			field(w, "note", c.Notes...)
		}
		fmt.Fprintln(w)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, note)
	}
	switch {
	case len(r.Copies) == 0:
		fmt.Fprintf(w, "No copies in %.2fs of CPU.\n", r.CPU.Seconds())
	case len(losses) == 0:
		fmt.Fprintf(w, "No copy was seen to lose a kernel path, in %.2fs of CPU.\n", r.CPU.Seconds())
	default:
		fmt.Fprintf(w, "%s in user space took %.1f%% of %.2fs of CPU. A kernel copy takes CPU too, so the gain is less.\n",
			display.Count(len(losses), "copy", "copies"), 100*r.share(lost), r.CPU.Seconds())
	}
	return w.Flush()
}

func (r *Report) heading(v display.View, c *Copy) string {
	where := "(no caller in the stacks)"
	if c.Place.File != "" {
		where = fmt.Sprintf("%s:%d", c.Place.path(v), c.Place.Line)
	}
	return fmt.Sprintf("%5.1f%% %6.2fs  %s: %s", 100*r.share(c.CPU), c.CPU.Seconds(), v.Paint(display.Bold, where), display.Safe(c.Call))
}

func (p Place) path(v display.View) string {
	if p.Local {
		return v.Path(p.File)
	}
	return p.File
}

func (r *Report) writeLoss(w io.Writer, v display.View, c *Copy) {
	fmt.Fprintf(w, "%s could use %s\n", r.heading(v, c), v.Paint(display.Yellow, strings.Join(c.Calls, " or ")))
	if c.Place.Local {
		field(w, "code", strings.TrimSpace(v.Texts.Line(c.Place.File, c.Place.Line)))
	} else if c.Place.Func != "" {
		field(w, "in", c.Place.Func)
	}
	field(w, "source", describe(c.Sources)...)
	field(w, "destination", describe(c.Destinations)...)
	for _, f := range c.Findings {
		field(w, "finding", fmt.Sprintf("%s: %s (%s)", v.Position(f.Span), f.Message, f.Check))
		if f.Fix != nil {
			field(w, "fix", f.Fix.Message+" (zcvet -fix)")
		}
	}
	field(w, "note", r.notes(c)...)
	fmt.Fprintln(w)
}

// notes returns those of c, and what a loss with no finding leaves open.
func (r *Report) notes(c *Copy) []string {
	notes := append([]string{}, c.Notes...)
	if c.Verdict != Lost || len(c.Findings) > 0 {
		return notes
	}
	if r.analysed {
		notes = append(notes, "seen at run time; zcvet has no finding about it")
	}
	if c.Call == loopCall {
		notes = append(notes, "the stacks do not show whether the loop does more than copy")
	}
	return notes
}

func describe(ends []End) []string {
	var lines []string
	for _, e := range ends {
		line, joint := e.Kind, ", behind "
		for _, w := range e.Wrappers {
			line += joint + w.Type
			if !w.Seen {
				line += " (not in the stacks)"
			}
			joint = ", "
		}
		lines = append(lines, line)
	}
	return lines
}

func field(w io.Writer, label string, lines ...string) {
	label += ":"
	for _, line := range lines {
		fmt.Fprintf(w, "  %-12s %s\n", label, display.Safe(line))
		label = ""
	}
}

type (
	jsonReport struct {
		Seconds float64    `json:"seconds"`
		Copies  []jsonCopy `json:"copies"`
		Notes   []string   `json:"notes,omitempty"`
	}
	jsonCopy struct {
		File         string        `json:"file,omitempty"`
		Line         int           `json:"line,omitempty"`
		Function     string        `json:"function,omitempty"`
		Call         string        `json:"call"`
		Seconds      float64       `json:"seconds"`
		Share        float64       `json:"share"`
		Verdict      Verdict       `json:"verdict"`
		Reason       string        `json:"reason,omitempty"`
		Syscalls     []string      `json:"syscalls,omitempty"`
		Sources      []End         `json:"sources,omitempty"`
		Destinations []End         `json:"destinations,omitempty"`
		Findings     []jsonFinding `json:"findings,omitempty"`
		Notes        []string      `json:"notes,omitempty"`
	}
	jsonFinding struct {
		File    string `json:"file"`
		Line    int    `json:"line"`
		Column  int    `json:"column"`
		Check   string `json:"check"`
		Message string `json:"message"`
		Fix     string `json:"fix,omitempty"`
	}
)

func (r *Report) writeJSON(w io.Writer, v display.View) error {
	out := jsonReport{Seconds: r.CPU.Seconds(), Copies: []jsonCopy{}, Notes: r.Notes}
	for _, c := range r.Copies {
		jc := jsonCopy{
			File: c.Place.path(v), Line: c.Place.Line, Function: c.Place.Func, Call: c.Call,
			Seconds: c.CPU.Round(time.Millisecond).Seconds(), Share: r.share(c.CPU), Verdict: c.Verdict, Reason: c.Reason,
			Syscalls: c.Calls, Sources: c.Sources, Destinations: c.Destinations, Notes: r.notes(c),
		}
		for _, f := range c.Findings {
			jf := jsonFinding{File: v.Path(f.File), Line: f.Start.Line, Column: f.Start.Column, Check: f.Check, Message: f.Message}
			if f.Fix != nil {
				jf.Fix = f.Fix.Message
			}
			jc.Findings = append(jc.Findings, jf)
		}
		out.Copies = append(out.Copies, jc)
	}
	return display.WriteJSON(w, out)
}
