package graph

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// The ways from the user's code into a dependency.

// Nearest returns the place nearest above fn that accept takes: one that makes a
// value of fn or of a function that leads to it, or else one that calls it.
func (g *Graph) Nearest(fn *ir.Func, accept func(*ir.Unit) bool) ir.Place {
	if all := g.nearest(fn, accept); len(all) > 0 {
		return all[0]
	}
	return ir.Place{}
}

// Covering returns those of the places nearest above fn where a call is given a handler that leads to the
// slice's copies. Of the routes that use one middleware, these are the ones that bring its wrapper there.
func (s *Slice) Covering(fn *ir.Func, accept func(*ir.Unit) bool) []ir.Place {
	g := s.graph
	var leads func(*Label) bool
	leads = func(l *Label) bool {
		switch {
		case l.Kind == Func:
			fn := ir.Lookup(g.program, l.Ref)
			return s.Leads(fn) && fn.Handler
		case l.Kind != Box || l.Type.Method(known.ServeHTTP) == nil:
			return false
		case l.Type.Std:
			return slices.ContainsFunc(g.Labels(l.inside), leads)
		}
		return s.Leads(ir.Lookup(g.program, l.Type.Method(known.ServeHTTP).Ref()))
	}
	return slices.DeleteFunc(g.nearest(fn, accept), func(at ir.Place) bool {
		isHandler := func(r ir.Reg) bool { return slices.ContainsFunc(g.Labels(g.Reg(at.Func, r)), leads) }
		isGivenHandler := func(c *Call) bool { return c.at == at && slices.ContainsFunc(c.instr.Args, isHandler) }
		return !slices.ContainsFunc(g.procs[at.Func].calls, isGivenHandler)
	})
}

// nearest returns the place of Nearest, and the others that are as near. It searches upwards, breadth first.
func (g *Graph) nearest(fn *ir.Func, accept func(*ir.Unit) bool) (all []ir.Place) {
	work, seen := []*Proc{g.procs[fn]}, map[*Proc]bool{nil: true}
	isAccepted := func(c *Call) bool { return c.at.IsValid() && accept(c.at.Unit()) }
	for i := 0; i < len(work) && len(all) == 0; i++ {
		p := work[i]
		if seen[p] {
			continue
		}
		seen[p] = true
		places := slices.Clone(p.makers)
		// As in a run, the call of a closure counts before the call that made the closure: wrap(h), not wrap := lib.New().
		isClosure := p.Func != nil && p.Func.Literal && !p.Func.Handler
		isForeign := isClosure && !accept(p.Func.Unit())
		if i > 0 && isForeign && slices.ContainsFunc(p.callers, isAccepted) {
			places = nil
		}
		if len(places) == 0 {
			for _, c := range p.callers {
				places = append(places, c.at)
				if c.at.Func == nil { // in a fan
					work = append(work, c.in)
				}
			}
		}
		places = slices.DeleteFunc(places, func(at ir.Place) bool { return at.Func == nil })
		slices.SortStableFunc(places, func(a, b ir.Place) int { return compare(a.Func, b.Func) })
		for _, at := range places {
			if at.IsValid() && accept(at.Unit()) {
				all = append(all, at)
			}
			work = append(work, g.procs[at.Func])
		}
	}
	return all
}

// StaticCallers returns the functions that accept takes and that call fn, directly or
// through a few others, with those others. It fails if a call of one is not static.
func (g *Graph) StaticCallers(fn *ir.Func, accept func(*ir.Unit) bool) (roots, between []*ir.Func) {
	between = []*ir.Func{fn}
	for i := 0; i < len(between); i++ {
		p := g.procs[between[i]]
		if len(p.callers) == 0 || len(p.makers) > 0 || len(between)+len(roots) > bound.MakerFuncs {
			return nil, nil
		}
		for _, c := range p.callers {
			switch caller := c.in.Func; {
			case c.instr == nil || c.instr.Op != ir.Call:
				return nil, nil
			case accept(caller.Unit()) && !slices.Contains(roots, caller):
				roots = append(roots, caller)
			case !accept(caller.Unit()) && !slices.Contains(between, caller):
				between = append(between, caller)
			}
		}
	}
	slices.SortFunc(roots, compare)
	return roots, between
}
