// Package explain tells someone who has never read package io what becomes of
// each copy, and why.
package explain

import (
	"bufio"
	"fmt"
	"go/token"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

const primer = `A copy moves bytes from a source to a destination. Go asks the source to do it
(its WriteTo method), then the destination (its ReadFrom method). If that leads
to a bare file or socket at each end, Linux can move the bytes by itself: the
verdict is "kernel". Otherwise they go through a buffer in the program: "user
space". A wrapper that lacks those methods hides the file or socket inside it.
`

var styles = map[engine.Verdict]display.Style{
	engine.Kernel:    display.Green,
	engine.UserSpace: display.Yellow,
	engine.Unknown:   display.Bold,
}

// Write explains every copy of o.
func Write(out io.Writer, v display.View, o *driver.Outcome) error {
	return write(out, v, o, Gather(o))
}

func write(out io.Writer, v display.View, o *driver.Outcome, copies []driver.Copy) error {
	w := bufio.NewWriter(out)
	if len(copies) > 0 {
		fmt.Fprint(w, primer, "\n")
	}
	counts := map[engine.Verdict]int{}
	for _, c := range copies {
		counts[tally(c)]++
		fmt.Fprintf(w, "%s: %s\n", v.Paint(display.Bold, v.Position(c.Span)), headline(v, c))
		fmt.Fprint(w, v.Excerpt(c.Span, styles[c.Verdict]))
		writeCases(w, v, c)
		for _, f := range o.Findings {
			if Concerns(f, c) {
				field(w, "  ", "finding", display.Safe(fmt.Sprintf("%s: %s (%s)", v.Position(f.Span), f.Message, f.Check)))
				if repair := display.Repair(f); repair != "" {
					field(w, "  ", "fix", repair)
				}
			}
		}
		fmt.Fprintln(w)
	}
	if len(copies) > 0 {
		fmt.Fprintf(w, "%s: %d kernel, %d user space, %d mixed, %d unknown\n", display.Count(len(copies), "copy", "copies"),
			counts[engine.Kernel], counts[engine.UserSpace], counts[mixed], counts[engine.Unknown])
	} else if len(o.Errors) == 0 {
		fmt.Fprintln(w, "No copies: nothing here calls io.Copy, or a function that leads to one.")
	}
	return w.Flush()
}

// mixed is the tally of a copy whose cases have different verdicts.
const mixed engine.Verdict = "mixed"

func tally(c driver.Copy) engine.Verdict {
	if slices.ContainsFunc(c.Cases, func(k engine.Case) bool { return k.Verdict != c.Verdict }) {
		return mixed
	}
	return c.Verdict
}

// Copy explains one copy, for a reader who has its source in view.
func Copy(v display.View, c driver.Copy) string {
	var b strings.Builder
	fmt.Fprintln(&b, headline(v, c))
	writeCases(&b, v, c)
	return b.String()
}

// Concerns reports whether a finding is about a copy: it says so, it lies within
// the copy, or its path leads there.
func Concerns(f driver.Finding, c driver.Copy) bool {
	if len(f.Subject.Copies) > 0 {
		return slices.ContainsFunc(c.Cases, func(k engine.Case) bool { return slices.Contains(f.Subject.Copies, k.At) })
	}
	return f.Overlaps(c.Span) || slices.ContainsFunc(f.Path, func(s driver.Step) bool { return s.Overlaps(c.Span) })
}

func headline(v display.View, c driver.Copy) string {
	var verdicts []string
	for _, k := range c.Cases {
		if text := verdict(v, k); !slices.Contains(verdicts, text) {
			verdicts = append(verdicts, text)
		}
	}
	if len(verdicts) == 0 {
		verdicts = []string{v.Paint(styles[c.Verdict], string(c.Verdict))}
	}
	return display.Safe(c.Call) + ": " + strings.Join(verdicts, " or ")
}

func verdict(v display.View, k engine.Case) string {
	text := string(k.Verdict)
	if k.Verdict == engine.Kernel && k.Syscall != "" {
		text += " (" + k.Syscall + ")"
	}
	return v.Paint(styles[k.Verdict], text)
}

func writeCases(w io.Writer, v display.View, c driver.Copy) {
	for i, k := range c.Cases {
		indent := "  "
		if len(c.Cases) > 1 {
			fmt.Fprintf(w, "  case %d of %d\n", i+1, len(c.Cases))
			indent = "    "
		}
		field(w, indent, "source", parts(v, c.File, k.Source)...)
		field(w, indent, "destination", parts(v, c.File, k.Destination)...)
		if k.Assumption != "" {
			field(w, indent, "assumption", display.Safe(k.Assumption))
		}
		var steps []string
		for n, step := range k.Steps {
			steps = append(steps, fmt.Sprintf("%d. %s", n+1, display.Safe(step)))
		}
		field(w, indent, "steps", steps...)
		outcome := verdict(v, k)
		if k.Reason != "" {
			outcome += ": " + display.Safe(k.Reason)
		}
		field(w, indent, "verdict", outcome)
		var blockers []string
		for _, b := range k.Blockers {
			blockers = append(blockers, display.Safe(b))
		}
		field(w, indent, "blocked by", blockers...)
		if k.Small && k.Verdict == engine.UserSpace {
			field(w, indent, "note", "it moves under 64 KiB, too little to report")
		}
	}
}

// parts describes one end, from its outermost wrapper inwards.
func parts(v display.View, file string, parts []engine.Part) []string {
	var lines []string
	for i, p := range parts {
		line := p.Description
		if i > 0 {
			line = "around " + line
		}
		if p.Position.IsValid() {
			line += " (" + place(v, file, p.Position) + ")"
		}
		lines = append(lines, display.Safe(line))
	}
	return lines
}

var fromModule = regexp.MustCompile(`[^/]+(/v[0-9]+)?@v[0-9].*`)

// place names a position for a reader of file. A path in the module cache starts
// at its module, as the way there from the working folder says nothing.
func place(v display.View, file string, p token.Position) string {
	if p.Filename == file {
		return fmt.Sprintf("line %d", p.Line)
	}
	path := filepath.ToSlash(p.Filename)
	if filepath.IsAbs(p.Filename) {
		path = v.Path(p.Filename)
	}
	if short := fromModule.FindString(path); short != "" && strings.HasPrefix(path, "../") {
		path = short
	}
	return fmt.Sprintf("%s:%d", path, p.Line)
}

// field writes lines in a column beside a label, or nothing if there are none.
func field(w io.Writer, indent, label string, lines ...string) {
	label += ":"
	for _, line := range lines {
		fmt.Fprintf(w, "%s%-12s %s\n", indent, label, line)
		label = ""
	}
}
