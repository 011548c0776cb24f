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

// A Detail is how much is told of each copy.
type Detail bool

// The details.
const (
	Outcomes  Detail = false // each distinct outcome once
	EveryCase Detail = true
)

// Write explains every copy of o.
func (d Detail) Write(out io.Writer, v display.View, o *driver.Outcome) error {
	return d.write(out, v, o, Gather(o))
}

func (d Detail) write(out io.Writer, v display.View, o *driver.Outcome, copies []driver.Copy) error {
	w := bufio.NewWriter(out)
	if len(copies) > 0 {
		fmt.Fprint(w, primer, "\n")
	}
	counts := map[engine.Verdict]int{}
	for _, c := range copies {
		counts[tally(c)]++
		fmt.Fprintf(w, "%s: %s\n", v.Paint(display.Bold, v.Position(c.Span)), headline(v, c))
		fmt.Fprint(w, v.Excerpt(c.Span, styles[c.Verdict]))
		if d == EveryCase {
			writeCases(w, v, c)
		} else {
			writeOutcomes(w, v, c)
		}
		var findings []string
		for _, f := range o.Findings {
			if Concerns(f, c) {
				findings = append(findings, display.Safe(fmt.Sprintf("%s: %s (%s)", v.Position(f.Span), f.Message, f.Check)))
			}
		}
		field(w, "  ", "findings", d.shorten(findings)...)
		fmt.Fprintln(w)
	}
	if len(copies) > 0 {
		fmt.Fprintf(w, "%s: %d kernel, %d user space, %d mixed, %d unknown\n", display.Count(len(copies), "copy", "copies"),
			counts[engine.Kernel], counts[engine.UserSpace], counts[mixed], counts[engine.Unknown])
		if len(o.Findings) > 0 {
			fmt.Fprintln(w, "zcvet report has a plan for each copy with a finding.")
		}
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
	writeOutcomes(&b, v, c)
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

// shorten cuts a list that would fill the screen.
func (d Detail) shorten(lines []string) []string {
	const most = 8
	if d == EveryCase || len(lines) <= most {
		return lines
	}
	return append(lines[:most-1:most-1], fmt.Sprintf("and %d more", len(lines)-most+1))
}

func writeCases(w io.Writer, v display.View, c driver.Copy) {
	for i, k := range c.Cases {
		indent := "  "
		if len(c.Cases) > 1 {
			fmt.Fprintf(w, "  case %d of %d\n", i+1, len(c.Cases))
			indent = "    "
		}
		writeCase(w, v, c.File, indent, k, k.Blockers)
	}
}

// writeOutcomes tells the first outcomes by an example each, and the rest by their verdicts.
func writeOutcomes(w io.Writer, v display.View, c driver.Copy) {
	const mostExamples, mostOutcomes = 2, 6
	if len(c.Cases) <= 1 {
		writeCases(w, v, c)
		return
	}
	const indent = "    "
	all, isWhole := outcomes(c.Cases), true
	for i, o := range all[:min(len(all), mostOutcomes)] {
		example := o.cases[0]
		fmt.Fprintf(w, "  outcome %d of %d, in %s\n", i+1, len(all), display.Count(len(o.cases), "case", "cases"))
		isWorthSteps := i < mostExamples && o.kind <= inKernel
		if i == 0 || isWorthSteps {
			writeCase(w, v, c.File, indent, example, Outcomes.shorten(o.blockers(false)))
			isWhole = isWhole && len(o.cases) == 1
			continue
		}
		isWhole = false
		if o.kind == inDoubt {
			field(w, indent, "verdict", reasoned(v, example))
			continue
		}
		field(w, indent, "source", parts(v, c.File, placedEnd(example.Source))...)
		field(w, indent, "destination", parts(v, c.File, placedEnd(example.Destination))...)
		field(w, indent, "verdict", verdict(v, example))
		field(w, indent, "blocked by", safe(Outcomes.shorten(o.blockers(o.kind == needsBytes)))...)
	}
	if !isWhole {
		fmt.Fprintf(w, "  zcvet explain -all shows each of the %d cases.\n", len(c.Cases))
	}
}

func writeCase(w io.Writer, v display.View, file, indent string, k engine.Case, blockers []string) {
	field(w, indent, "source", parts(v, file, k.Source)...)
	field(w, indent, "destination", parts(v, file, k.Destination)...)
	if k.Assumption != "" {
		field(w, indent, "assumption", display.Safe(k.Assumption))
	}
	var steps []string
	for n, step := range k.Steps {
		steps = append(steps, fmt.Sprintf("%d. %s", n+1, display.Safe(step)))
	}
	field(w, indent, "steps", steps...)
	field(w, indent, "verdict", reasoned(v, k))
	field(w, indent, "blocked by", safe(blockers)...)
	if k.Small && k.Verdict == engine.UserSpace {
		field(w, indent, "note", "it moves under 64 KiB, too little to report")
	}
}

// reasoned returns a verdict with its reason.
func reasoned(v display.View, k engine.Case) string {
	if k.Reason == "" {
		return verdict(v, k)
	}
	return verdict(v, k) + ": " + display.Safe(k.Reason)
}

func safe(lines []string) []string {
	var all []string
	for _, line := range lines {
		all = append(all, display.Safe(line))
	}
	return all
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
