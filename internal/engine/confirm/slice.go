package confirm

import (
	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A slice is the work on the copies of one function.
type slice struct {
	*confirmer
	*graph.Slice
	fn     *ir.Func
	copies []*graph.Copy
	first  int                  // of its sightings
	kept   map[stream.Site]bool // for a strict run: see [graph.Slice.Kept]

	steps              int // that are left
	helpers            interp.Helpers
	entered            map[*ir.Func]bool // some run has called it
	widened            map[*ir.Func]bool // it has been run with the graph's answer for each parameter
	queued             map[rootKey]bool
	declared, literals []root               // that are queued, and have not been run
	visited            map[*graph.Call]bool // whose callees are queued
	followed           map[passage]bool     // those that a run has followed from their ends, and whether no layer needed the bytes
	abandoned          bool                 // a function ran out of steps
	lazyRoutes         bool                 // a router was given a handler that the graph supplies
	unframed           bool                 // a handler may be given a reply that can no longer have a length
	doubtful           bool                 // a way to the copies may have been missed
}

// confirm adds the sightings of the copies in fn.
func (c *confirmer) confirm(fn *ir.Func, copies []*graph.Copy) {
	part := c.slice(fn, copies)
	if part == nil {
		return
	}
	s := c.newSlice(fn, copies, part)
	s.runAll()
	for _, fn := range s.Funcs() {
		if u := fn.Unit(); u != c.Own && c.IsNear(u) && len(c.Sightings) > s.first {
			c.Through[u.Path] = true
		}
	}
	s.overrule()
	s.addUndecided()
	if s.Scope == graph.Itself {
		s.dropRepeats()
	}
	s.placeGuesses()
	s.addUnreached()
	s.prove()
}

func (c *confirmer) newSlice(fn *ir.Func, copies []*graph.Copy, part *graph.Slice) *slice {
	s := &slice{
		confirmer: c, Slice: part, fn: fn, copies: copies, first: len(c.Sightings), steps: bound.SliceSteps,
		entered: map[*ir.Func]bool{}, widened: map[*ir.Func]bool{}, queued: map[rootKey]bool{}, visited: map[*graph.Call]bool{},
	}
	s.followed = map[passage]bool{}
	if c.Strict {
		s.kept = map[stream.Site]bool{}
		for _, at := range s.Kept() {
			s.kept[at.Site()] = true
		}
	}
	return s
}
