// Package plan turns findings, which are about causes, into plans, which are about copies.
//
// A copy gains nothing until all its obstacles are gone, and one wrapper often
// spoils several copies. So a plan lists every obstacle of a copy, reported or
// not, and copies with the same obstacles share a plan.
package plan

import (
	"cmp"
	"go/token"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/explain"
)

// A Plan is what gives some copies back to the kernel.
type Plan struct {
	Copies []Copy
	Steps  []Step // from the source to the destination

	// Effort is what it takes for the kernel to get the copies that it can have.
	Effort Effort
	// Gate has the indexes of the steps that every path meets, and that lie outside the user's
	// code or need the bytes. The other steps gain nothing without them.
	Gate []int

	firstFinding int // its index in the outcome
}

// A Copy is a call or loop that loses a kernel path.
type Copy struct {
	driver.Span
	Call       string
	Lost       []string // the system calls that it could use
	Assumption string   // what that takes for granted, if anything
}

// A Step is one place where something must change.
type Step struct {
	ID        StepID
	Obstacles []engine.Obstacle // a dependency may put on several wrappers in one call
	Findings  []driver.Finding  // none if it is accepted, or its check is off
	Sometimes bool              // some paths to the copy do not meet it
}

// A StepID identifies a step in every plan that has it.
type StepID struct {
	at   token.Position
	what string
}

func idOf(o engine.Obstacle) StepID {
	at := token.Position{Filename: o.Position.Filename, Line: o.Position.Line, Column: o.Position.Column}
	return StepID{at, cmp.Or(o.Owner, o.Wrapper, o.Check)}
}

// An Effort says who must act. Each asks more than the one before.
type Effort int

// The efforts.
const (
	Fix       Effort = iota // zcvet -fix does it
	UnsafeFix               // zcvet -fix -unsafe-fixes does it
	ByHand                  // in the user's own code
	GoRound                 // a dependency's code, which the copy must avoid
	Needed                  // it may need the bytes, and so stay
)

// Effort returns who must take the step.
func (s Step) Effort() Effort {
	effort := Fix
	for _, f := range s.Findings {
		switch {
		case f.Fix != nil && f.Fix.Risk == "":
		case f.Fix != nil || f.Unsafe != nil:
			effort = max(effort, UnsafeFix)
		default:
			effort = ByHand
		}
	}
	switch {
	case len(s.Findings) > 0 && effort < ByHand:
		return effort
	case !slices.ContainsFunc(s.Obstacles, isAvoidable):
		return Needed
	case s.Obstacles[0].Owner != "":
		return GoRound
	}
	return ByHand
}

func isAvoidable(o engine.Obstacle) bool { return !explain.IsNeeded(o) }

// Make returns the plans for the copies that have a finding, the most rewarding
// first, and the findings that belong to no plan.
func Make(o *driver.Outcome) (plans []*Plan, others []driver.Finding) {
	found := newIndex(o.Findings)
	for _, c := range explain.Gather(o) {
		p := newPlan(c, found)
		if p == nil {
			continue
		}
		if i := slices.IndexFunc(plans, p.hasSameSteps); i >= 0 {
			plans[i].Copies = append(plans[i].Copies, p.Copies...)
		} else {
			plans = append(plans, p)
		}
	}
	byProfile := slices.ContainsFunc(o.Findings, func(f driver.Finding) bool { return f.Share != "" })
	slices.SortStableFunc(plans, func(a, b *Plan) int {
		if byProfile {
			return cmp.Compare(a.firstFinding, b.firstFinding)
		}
		return cmp.Or(
			cmp.Compare(a.Effort, b.Effort),
			cmp.Compare(len(a.Copies[0].Assumption), len(b.Copies[0].Assumption)),
			cmp.Compare(len(b.Copies), len(a.Copies)),
			cmp.Compare(len(a.Steps), len(b.Steps)),
		)
	})
	for i, f := range o.Findings {
		if !found.planned[i] {
			others = append(others, f)
		}
	}
	return plans, others
}

func (p *Plan) hasSameSteps(other *Plan) bool {
	return slices.EqualFunc(p.Steps, other.Steps, func(a, b Step) bool { return a.ID == b.ID && a.Sometimes == b.Sometimes })
}

// newPlan returns the plan for one copy, or nil if no finding is about it.
func newPlan(c driver.Copy, found *index) *Plan {
	cases := slices.DeleteFunc(slices.Clone(c.Cases), func(k engine.Case) bool { return k.Small || !found.isAbout(k) })
	if len(cases) == 0 {
		return nil
	}
	surest := slices.MinFunc(cases, func(a, b engine.Case) int { return cmp.Compare(len(a.Assumption), len(b.Assumption)) })
	p := &Plan{Copies: []Copy{{c.Span, c.Call, surest.Lost, surest.Assumption}}, firstFinding: len(found.all)}
	var paths []path
	depth := map[StepID]int{} // how far each can be from the destination
	for _, k := range cases {
		met := path{}
		for i, o := range k.Obstacles {
			met[idOf(o)], depth[idOf(o)] = true, max(depth[idOf(o)], len(k.Obstacles)-i)
			p.add(o, found.about(o, k), found)
		}
		if !slices.ContainsFunc(paths, met.equals) {
			paths = append(paths, met)
		}
	}
	slices.SortStableFunc(p.Steps, func(a, b Step) int {
		return cmp.Or(cmp.Compare(a.Obstacles[0].Stage, b.Obstacles[0].Stage), cmp.Compare(depth[b.ID], depth[a.ID]))
	})
	p.weigh(paths, !slices.ContainsFunc(c.Cases, func(k engine.Case) bool { return k.Doubt == engine.CutShort }))
	return p
}

// add puts an obstacle, and the findings about it, into its step.
func (p *Plan) add(o engine.Obstacle, findings []int, found *index) {
	i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.ID == idOf(o) })
	if i < 0 {
		i, p.Steps = len(p.Steps), append(p.Steps, Step{ID: idOf(o)})
	}
	s := &p.Steps[i]
	if !slices.ContainsFunc(s.Obstacles, func(old engine.Obstacle) bool { return old.Problem == o.Problem }) {
		s.Obstacles = append(s.Obstacles, o)
	}
	for _, n := range findings {
		f := found.all[n]
		if !slices.ContainsFunc(s.Findings, f.IsSame) {
			s.Findings = append(s.Findings, f)
		}
		found.planned[n], p.firstFinding = true, min(p.firstFinding, n)
	}
}

// A path is the steps that one case of a copy meets.
type path map[StepID]bool

func (p path) equals(q path) bool { return maps.Equal(p, q) }

func (p path) isWithin(q path) bool {
	for id := range p {
		if !q[id] {
			return false
		}
	}
	return len(p) < len(q)
}

// weigh works out what the plan takes, and which steps all the others depend on.
// Unless the paths are complete, two steps that are never seen together may still meet.
func (p *Plan) weigh(paths []path, complete bool) {
	// A path with only some of another's steps is mended along with it.
	widest := slices.DeleteFunc(slices.Clone(paths), func(q path) bool { return slices.ContainsFunc(paths, q.isWithin) })
	for i := range p.Steps {
		s := &p.Steps[i]
		avoids := func(q path) bool { return !q[s.ID] }
		effort, always := s.Effort(), !slices.ContainsFunc(paths, avoids)
		if effort >= GoRound && always {
			p.Gate = append(p.Gate, i)
		}
		if effort == Needed && !always {
			s.Sometimes = true // the other paths can be mended without it
			continue
		}
		s.Sometimes, p.Effort = complete && slices.ContainsFunc(widest, avoids), max(p.Effort, effort)
	}
}
