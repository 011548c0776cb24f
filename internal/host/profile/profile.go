// Package profile finds the copies in a CPU profile, and joins them with what
// the analysis knows of the same lines.
//
// A sample inside a copy has this shape, from the root down:
//
//	api.(*Server).get              the site: the last frame of the user's own
//	http.ServeContent              the call
//	io.CopyN, io.copyBuffer        the route: copy functions, WriteTo and ReadFrom
//	(*countedBlob).Read            the chain: a frame for each wrapper,
//	os.(*File).Read                and then the end
//
// One sample shows one side only. So samples are gathered by site and route
// (tally.go), and each chain on the Read side is paired with each on the Write
// side, in proportion to their time. A pair is a flow, and gets a verdict
// (flow.go). Where the source is at hand, the cases of the analysis that agree
// with a flow add what stacks cannot show (join.go). Flows with the same line
// and verdict make one [Copy].
package profile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// A Report is what a profile says about copies.
type Report struct {
	CPU    time.Duration // of the whole profile
	Copies []*Copy       // the losses first, and the dearest first among equals
	Notes  []string

	analysed bool
}

// A Copy is the time that one line spent copying, under one verdict.
type Copy struct {
	Place   Place  // zero if neither the stacks nor the source show it
	Call    string // such as "io.Copy"
	CPU     time.Duration
	Verdict Verdict
	Reason  string   // for Needed and Unclear
	Calls   []string // the system calls that it used, or could have used

	Sources, Destinations []End // the dearest first
	Findings              []driver.Finding
	Notes                 []string
}

// A Verdict says what became of the bytes.
type Verdict string

// The verdicts.
const (
	Lost    Verdict = "lost"    // user space, between ends that the kernel could join
	Kernel  Verdict = "kernel"  // the kernel moved them
	Needed  Verdict = "needed"  // user space, with no kernel path to lose
	Unclear Verdict = "unclear" // user space, and an end was not seen
)

// A Place is a line of source.
type Place struct {
	Func  string // as the profile names it; empty if the source supplied the line
	File  string // on this machine if Local, else as in the profile
	Line  int
	Local bool
}

// An End is one side of a copy.
type End struct {
	Kind     string    `json:"kind"`     // such as "a file"; empty if it was not seen
	Wrappers []Wrapper `json:"wrappers"` // the outermost first
}

// A Wrapper is a type between a copy and its end.
type Wrapper struct {
	Type string `json:"type"`
	Seen bool   `json:"seen"` // it has a frame; otherwise the source supplied it
}

// Report finds the copies of p. The outcome is nil if there is no source.
func (p *Profile) Report(o *driver.Outcome) *Report {
	r := &Report{CPU: p.cpu, analysed: o != nil}
	flows := p.flows()
	if o != nil {
		j := newJoiner(o)
		flows = slices.DeleteFunc(flows, func(f *flow) bool { return !j.join(f) })
		if len(flows) > 0 && !slices.ContainsFunc(flows, func(f *flow) bool { return f.place.Local }) {
			r.analysed = false
			r.Notes = append(r.Notes, "No copy in the profile lies in the packages, so this is what the profile alone shows.")
		}
	}
	r.merge(flows)
	if slices.ContainsFunc(r.Lost(), func(c *Copy) bool { return len(c.Findings) == 0 }) {
		r.Notes = append(r.Notes, "Stacks alone do not show a wrapper whose methods are all promoted, whether a wrapper is needed, "+
			"the kind of a file or socket, or a missing Content-Length.")
	}
	return r
}

func (r *Report) merge(flows []*flow) {
	type key struct {
		file         string
		line         int
		call, reason string
		verdict      Verdict
	}
	slices.SortStableFunc(flows, func(a, b *flow) int { return cmp.Compare(b.cpu, a.cpu) })
	type shown struct {
		ends  *[]End
		chain *chain
	}
	byKey, described := map[key]*Copy{}, map[shown]bool{}
	for _, f := range flows {
		k := key{f.place.File, f.place.Line, f.call, f.reason, f.verdict}
		c := byKey[k]
		if c == nil {
			c = &Copy{Place: f.place, Call: f.call, Verdict: f.verdict, Reason: f.reason}
			byKey[k], r.Copies = c, append(r.Copies, c)
		}
		c.CPU += f.cpu
		c.Calls, c.Notes = union(c.Calls, f.calls, equal), union(c.Notes, f.notes, equal)
		c.Findings = union(c.Findings, f.findings, driver.Finding.IsSame)
		for s, ends := range [...]*[]End{source: &c.Sources, destination: &c.Destinations} {
			if k := (shown{ends, f.sides[s]}); f.verdict != Kernel && !described[k] {
				*ends, described[k] = union(*ends, []End{k.chain.describe()}, End.equal), true
			}
		}
	}
	rank := func(c *Copy) int { return slices.Index([]Verdict{Lost, Kernel, Needed, Unclear}, c.Verdict) }
	slices.SortStableFunc(r.Copies, func(a, b *Copy) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.CPU, a.CPU))
	})
}

// Lost returns the copies that could have used the kernel.
func (r *Report) Lost() []*Copy {
	return slices.DeleteFunc(slices.Clone(r.Copies), func(c *Copy) bool { return c.Verdict != Lost })
}

// Rank returns o with its findings ordered by the time of the copies that they
// are about. Each message ends in its share.
func (r *Report) Rank(o *driver.Outcome) *driver.Outcome {
	cpu := make([]time.Duration, len(o.Findings))
	order := make([]int, len(o.Findings))
	for i, f := range o.Findings {
		order[i] = i
		for _, c := range r.Copies {
			if slices.ContainsFunc(c.Findings, f.IsSame) {
				cpu[i] += c.CPU
			}
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(cpu[j], cpu[i]) })
	ranked := *o
	ranked.Findings = nil
	for _, i := range order {
		f := o.Findings[i]
		if cpu[i] == 0 {
			f.Share = "[not in the profile]"
		} else {
			f.Share = fmt.Sprintf("[%.1f%% of the profile]", 100*r.share(cpu[i]))
		}
		f.Message += " " + f.Share
		ranked.Findings = append(ranked.Findings, f)
	}
	return &ranked
}

func (r *Report) share(cpu time.Duration) float64 { return float64(cpu) / float64(r.CPU) }

func (e End) equal(other End) bool {
	return e.Kind == other.Kind && slices.Equal(e.Wrappers, other.Wrappers)
}

func equal[T comparable](a, b T) bool { return a == b }

// union appends the items of more that list lacks.
func union[T any](list, more []T, same func(a, b T) bool) []T {
	for _, item := range more {
		if !slices.ContainsFunc(list, func(old T) bool { return same(old, item) }) {
			list = append(list, item)
		}
	}
	return list
}
