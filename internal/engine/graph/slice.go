package graph

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"golang.org/x/tools/container/intsets"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A Slice is the part of a program that has a part in some copies. Of
//
//	func main()            { serve(open()); report() }
//	func open() io.Reader  { return counted(file) }
//	func serve(r io.Reader) { io.Copy(conn, r) }
//
// serve and main lead to the copy, open supplies a stream, and report has no part.
type Slice struct {
	// Candidates are the wrappers that reach an end of a copy, at any depth.
	Candidates []*Label
	Scope      Scope

	graph    *Graph
	leads    map[*Proc]bool // it may call a copy, or makes a function or a handler that does
	order    []*Proc        // those, from the copies upwards
	cut      map[*Proc]bool // see [Slice.IsCut]
	supplies map[*Proc]bool // a stream passes through it on its way to a copy
	kept     intsets.Sparse // see [Slice.Kept]
}

// A Scope says which of the functions that lead to a copy its slice has.
type Scope uint8

// The scopes.
const (
	Itself   Scope = iota // none: the graph answers for all that it is given
	Alone                 // the nearest few, and none for the streams that it supplies
	Nearby                // the nearest few
	Handling              // all that handle its streams, and some that only call or wire up those
	Whole                 // all
)

// Slice returns the slice of some copies.
func (g *Graph) Slice(copies []*Copy, scope Scope) *Slice {
	s := &Slice{Scope: scope, graph: g, leads: map[*Proc]bool{}, supplies: map[*Proc]bool{}, cut: map[*Proc]bool{}}
	var ends []*Node
	for _, c := range copies {
		s.lead(g.procs[c.At.Func])
		for _, caller := range c.callers {
			s.lead(caller.in)
		}
		ends = append(ends, c.Src, c.Dst)
	}
	room, most := bound.Context, math.MaxInt // functions for context, and nodes to trace
	switch scope {
	case Itself:
		room, most = 0, 0
	case Alone:
		room, most = bound.NearbyContext, 0
	case Nearby:
		room, most = bound.NearbyContext, bound.NearbyNodes
	}
	s.trace(ends, most)
	s.climb(room)
	return s
}

// climb adds the functions that lead to those in s.order, the nearest first. One that only supplies
// context, such as a flag, takes up room. A function gets all such callers, or else none and is cut.
func (s *Slice) climb(room int) {
	for level := 0; level < len(s.order); {
		procs := s.order[level:]
		level = len(s.order)
		slices.SortStableFunc(procs, func(a, b *Proc) int { return compare(a.Func, b.Func) })
		for _, p := range procs {
			context := map[*Proc]bool{}
			for above := range s.graph.above(p) {
				if s.alwaysTakes(above) {
					s.lead(above)
				} else if !s.leads[above] {
					context[above] = true
				}
			}
			s.cut[p] = len(context) > room
			if s.cut[p] {
				continue
			}
			room -= len(context)
			for above := range s.graph.above(p) {
				s.lead(above)
			}
		}
	}
	// What a fan lacks, its members do.
	for _, p := range s.order {
		if p.Func == nil && s.cut[p] {
			for _, member := range p.calls[0].targets {
				s.cut[member] = true
			}
		}
	}
}

// alwaysTakes reports whether a function that leads to the copies is in the slice, however many others are.
func (s *Slice) alwaysTakes(p *Proc) bool {
	isFan := p.Func == nil
	handlesStream := s.Scope == Handling && s.supplies[p]
	return isFan || handlesStream || s.Scope == Whole
}

// above yields the functions that call p, or make a value of it.
func (g *Graph) above(p *Proc) iter.Seq[*Proc] {
	return func(yield func(*Proc) bool) {
		for _, caller := range p.callers {
			if !yield(caller.in) {
				return
			}
		}
		for _, at := range p.makers {
			if at.Func != nil && !yield(g.procs[at.Func]) {
				return
			}
		}
	}
}

// compare orders functions by name, so that results do not depend on the order of the source.
func compare(a, b *ir.Func) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Unit().Path, b.Unit().Path), cmp.Compare(a.Name, b.Name))
}

// IsCut reports whether fn has callers that the slice leaves out.
func (s *Slice) IsCut(fn *ir.Func) bool { return s.cut[s.graph.procs[fn]] }

// Units returns the packages that have a part in the slice.
func (s *Slice) Units() map[*ir.Unit]bool {
	units := map[*ir.Unit]bool{}
	for _, procs := range []map[*Proc]bool{s.leads, s.supplies} {
		for p := range procs {
			if p != nil && p.Func != nil {
				units[p.Func.Unit()] = true
			}
		}
	}
	return units
}

// PassesThrough reports whether a function of unit handles one of the slice's streams.
func (s *Slice) PassesThrough(unit *ir.Unit) bool {
	return slices.ContainsFunc(unit.Funcs, func(fn *ir.Func) bool { return s.supplies[s.graph.procs[fn]] })
}

func (s *Slice) lead(p *Proc) {
	if p != nil && !s.leads[p] {
		s.leads[p], s.order = true, append(s.order, p)
	}
}

// trace goes back from some nodes to where their streams are made, and on through each wrapper, as far as most nodes.
func (s *Slice) trace(ends []*Node, most int) {
	seen := map[*Node]bool{}
	labels, work := s.graph.streams(ends, seen, most)
	s.Candidates = slices.DeleteFunc(labels, func(l *Label) bool { return !l.IsWrapper() })
	for len(work) > 0 {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		if n.IsBlank() {
			continue
		}
		s.supplies[n.proc] = true
		if n.kept {
			s.kept.UnionWith(&n.labels)
		}
		for _, pred := range n.preds {
			if len(seen) < most && !seen[pred] {
				seen[pred], work = true, append(work, pred)
			}
		}
	}
}

// Has reports whether fn has a part in the copies.
func (s *Slice) Has(fn *ir.Func) bool {
	p := s.graph.procs[fn]
	return p != nil && (s.leads[p] || s.supplies[p])
}

// Leads reports whether a call of fn may lead to one of the copies.
func (s *Slice) Leads(fn *ir.Func) bool { return s.leads[s.graph.procs[fn]] }

// Funcs returns the functions that lead to the copies, in an order that does not depend on the source's.
func (s *Slice) Funcs() (all []*ir.Func) {
	for _, p := range s.order {
		if p.Func != nil {
			all = append(all, p.Func)
		}
	}
	slices.SortFunc(all, compare)
	return all
}

// IsRoot reports whether nothing in sight calls fn or makes a value of it.
func (s *Slice) IsRoot(fn *ir.Func) bool {
	p := s.graph.procs[fn]
	return !slices.ContainsFunc(p.callers, func(c *Call) bool { return c.in != p }) && len(p.makers) == 0
}

// Targets returns the callees of a call that may lead to a copy. With no call, it
// does that for each call in fn. It passes over the calls in visited, and adds to them.
func (s *Slice) Targets(fn *ir.Func, in *ir.Instr, visited map[*Call]bool) (all []*ir.Func) {
	var work []*Call
	if in != nil {
		work = append(work, s.graph.calls[in])
	} else if p := s.graph.procs[fn]; p != nil {
		work = append(work, p.calls...)
	}
	for i := 0; i < len(work); i++ {
		c := work[i]
		if c == nil || visited[c] {
			continue
		}
		visited[c] = true
		for _, p := range c.targets {
			if s.leads[p] && p.Func != nil {
				all = append(all, p.Func)
			} else if s.leads[p] {
				work = append(work, p.calls...)
			}
		}
	}
	return all
}
