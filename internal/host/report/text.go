package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/fix"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/explain"
	"github.com/zcvet/zcvet/internal/host/plan"
)

// A page is a report in text, as far as it is written.
type page struct {
	*bufio.Writer
	display.View
	told   map[plan.StepID]string // the number under which each step was given in full
	fixes  map[string]string      // likewise for each fix of the current plan, by its message
	gate   string                 // the steps of the current plan that the others gain nothing without
	detour bool                   // some step refers to the recipe for going round middleware
}

// writeText writes a plan for each copy that has lost the kernel path, and then the other findings.
func writeText(out io.Writer, v display.View, o *driver.Outcome) error {
	p := &page{Writer: bufio.NewWriter(out), View: v, told: map[plan.StepID]string{}, fixes: map[string]string{}}
	plans, others := plan.Make(o)
	for i, each := range plans {
		p.plan(i+1, each)
	}
	if p.detour {
		fmt.Fprintf(p, "%s\n%s\n", v.Paint(display.Bold, detourTitle), detour)
	}
	if len(plans) > 0 && len(others) > 0 {
		fmt.Fprintf(p, "%s\n\n", v.Paint(display.Bold, "Other findings"))
	}
	for _, f := range others {
		p.finding(f)
	}
	if len(o.Findings) > 0 {
		fmt.Fprintf(p, "%s.\n", display.Tally(o.Findings))
	}
	if len(plans) > 0 {
		fmt.Fprintln(p, "After each change, run this again. zcvet explain FILE:LINE shows what becomes of one copy.")
	}
	return p.Flush()
}

var headlines = map[plan.Effort]string{
	plan.Fix:       "zcvet -fix does it all",
	plan.UnsafeFix: "zcvet -fix -unsafe-fixes does it all, for you to review",
	plan.ByHand:    "it is all in your code, and some is by hand",
	plan.GoRound:   "a dependency is in the way",
	plan.Needed:    "something may need the bytes",
}

func (p *page) plan(number int, pl *plan.Plan) {
	const mostCopies = 5
	clear(p.fixes)
	fmt.Fprintf(p, "%s\n\n", p.Paint(display.Bold, fmt.Sprintf("Plan %d: %s", number, headlines[pl.Effort])))
	for _, c := range pl.Copies[:min(len(pl.Copies), mostCopies)] {
		claim := fmt.Sprintf("%s could use %s", c.Call, strings.Join(c.Lost, " or "))
		if c.Assumption != "" {
			claim += ", if " + c.Assumption
		}
		fmt.Fprintf(p, "%s: %s\n", p.Paint(display.Bold, p.Position(c.Span)), display.Safe(claim))
		p.field("", "", p.Line(c.File, c.Start.Line))
	}
	if more := len(pl.Copies) - mostCopies; more > 0 {
		fmt.Fprintf(p, "and %s\n", display.Count(more, "more copy", "more copies"))
	}
	label := func(i int) string { return strconv.Itoa(number) + "." + strconv.Itoa(i+1) }
	var gate []string
	for _, i := range pl.Gate {
		gate = append(gate, label(i))
	}
	p.gate = strings.Join(gate, " and ")
	if len(gate) > 0 && len(gate) < len(pl.Steps) {
		fmt.Fprintf(p, "  Start with %s: until then, mending your own code gains nothing here.\n", p.gate)
	}
	for i, s := range pl.Steps {
		p.step(label(i), s)
	}
	fmt.Fprintln(p)
}

func (p *page) step(label string, s plan.Step) {
	title := problem(s)
	if s.Sometimes {
		title += ", on some paths"
	}
	if earlier, ok := p.told[s.ID]; ok {
		fmt.Fprintf(p, "  %s %s: see %s\n", label, display.Safe(title), earlier)
		return
	}
	p.told[s.ID] = label
	if len(s.Findings) > 0 {
		f := s.Findings[0]
		title = strings.TrimSpace(fmt.Sprintf("%s (%s) %s", title, f.Check, f.Share))
	}
	fmt.Fprintf(p, "  %s %s\n", label, p.Paint(display.Yellow, title))

	const indent = "      "
	o := s.Obstacles[0]
	place := fmt.Sprintf("%s:%d:%d", p.Path(o.Position.Filename), o.Position.Line, o.Position.Column)
	switch {
	case !o.Position.IsValid():
	case o.Owner != "":
		p.field(indent, "whose:", o.Owner+", which you bring in at "+place)
	default:
		p.field(indent, "whose:", "yours, at "+place)
	}
	p.field(indent, "code:", p.Line(o.Position.Filename, o.Position.Line))
	p.remedy(indent, label, s)
}

// problem says what is wrong at a step. Of the wrappers that one call to a dependency puts on, the plainest speaks for all.
func problem(s plan.Step) string {
	for _, f := range s.Findings {
		if f.Check == string(check.Hidden) && f.Subject.Reads && f.Subject.Writes {
			claim, _, _ := strings.Cut(f.Message, ", so ")
			return claim
		}
	}
	rank := func(o engine.Obstacle) int {
		const last = 1000
		if explain.IsNeeded(o) {
			return last + len(o.Problem)
		}
		return len(o.Problem)
	}
	return slices.MinFunc(s.Obstacles, func(a, b engine.Obstacle) int { return rank(a) - rank(b) }).Problem
}

// remedy says who takes a step, and how.
func (p *page) remedy(indent, label string, s plan.Step) {
	o, effort := s.Obstacles[0], s.Effort()
	switch {
	case effort == plan.GoRound && o.OverReply:
		p.detour = true
		p.field(indent, "by hand:", `route the download round it: see "`+detourTitle+`" below`)
	case effort == plan.Needed:
		p.field(indent, "by hand:", "do without it if you can; a copy that goes through it stays in user space")
	case len(s.Findings) == 0:
		p.field(indent, "by hand:", o.Advice)
		p.field(indent, "no fix:", "it has no finding here: it is accepted, unproven, or in a package that was not named")
	case p.gate != "" && o.Owner == "" && slices.ContainsFunc(s.Findings, isBlockedByDependency):
		// What will mend it depends on which wrappers are left then.
		p.field(indent, "later:", "no repair helps before "+p.gate+"; after that, this report says which does")
	default:
		// The one that asks the most.
		i := slices.IndexFunc(s.Findings, func(f driver.Finding) bool { return f.Fix == nil })
		p.repair(indent, label, s.Findings[max(i, 0)])
	}
}

func isBlockedByDependency(f driver.Finding) bool {
	return f.Refusal != nil && f.Refusal.Reason == fix.Framework.String()
}

// repair says how to mend a finding. The label is that of its step, if it has one.
func (p *page) repair(indent, label string, f driver.Finding) {
	offer := cmp.Or(f.Fix, f.Unsafe)
	if offer == nil {
		p.field(indent, "by hand:", f.Advice)
		if f.Refusal != nil {
			p.field(indent, "no fix:", f.Refusal.Why)
			p.field(indent, "see:", f.Refusal.URL)
		}
		return
	}
	flag := "-fix:"
	if offer.Risk != "" {
		flag = "-unsafe-fixes:"
	}
	// One fix often takes several steps of a plan.
	if earlier := p.fixes[offer.Message]; earlier != "" && label != "" {
		p.field(indent, flag, "as for "+earlier)
		return
	}
	p.fixes[offer.Message] = label
	p.field(indent, flag, strings.TrimSuffix(offer.Message, " (unsafe: "+offer.Risk+")"))
	p.field(indent, "risk:", offer.Risk)
}

// finding writes a finding that is in no plan.
func (p *page) finding(f driver.Finding) {
	const indent = "  "
	fmt.Fprintf(p, "%s: %s (%s)\n", p.Paint(display.Bold, p.Position(f.Span)), display.Safe(f.Message), p.Paint(display.Yellow, f.Check))
	fmt.Fprint(p, p.Excerpt(f.Span, display.Yellow))
	label := "path:"
	for _, step := range f.Way() {
		p.field(indent, label, p.Position(step.Span)+": "+step.Message)
		label = ""
	}
	f.Refusal = nil // the check's own page says more
	p.repair(indent, "", f)
	p.field(indent, "see:", f.URL)
	fmt.Fprintln(p)
}

// field writes a text in a column beside its label, unless it is empty.
func (p *page) field(indent, label, text string) {
	if text != "" {
		fmt.Fprintf(p, "%s%-8s %s\n", indent, label, display.Safe(text))
	}
}
