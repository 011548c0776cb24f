package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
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

	steps      int // that are left
	helpers    interp.Helpers
	entered    map[*ir.Func]bool
	widened    map[*ir.Func]bool // it has been run with the graph's answer for each parameter
	queued     map[rootKey]bool
	queue      [2][]root // declarations, then literals
	visited    map[*graph.Call]bool
	followed   map[passage]bool // those that a run has followed from their ends, and whether no layer needed the bytes
	abandoned  bool             // a function ran out of steps
	lazyRoutes bool             // a router was given a handler that the graph supplies
	unframed   bool             // a handler may be given a reply that can no longer have a length
	doubtful   bool             // a way to the copies may have been missed
}

// A root is a function to start from, and the call that was not followed, if any.
type root struct {
	fn   *ir.Func
	site *interp.Site
}

type rootKey struct {
	fn       *ir.Func
	required ir.Place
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

// runAll runs the slice from each of its roots.
func (s *slice) runAll() {
	c, funcs := s.confirmer, s.Funcs()
	isEntry := func(fn *ir.Func) bool { return fn.Exported && fn.Unit() == c.Own }
	mayStart := func(fn *ir.Func) bool { return !s.isRouting(fn) }
	isLeft := func(fn *ir.Func) bool { return !s.entered[fn] && mayStart(fn) }
	// An initializer goes last, when it is known which of its closures are wanted.
	inits := slices.DeleteFunc(slices.Clone(funcs), func(fn *ir.Func) bool { return !fn.IsInit() })
	for _, fn := range append(slices.DeleteFunc(slices.Clone(funcs), (*ir.Func).IsInit), inits...) {
		// A handler may have callers in sight that only running shows.
		isRoot := s.IsRoot(fn) && mayStart(fn)
		if isRoot || isEntry(fn) && !fn.Handler {
			s.start(fn, false)
		}
		if s.IsCut(fn) && (mayStart(fn) || fn == s.fn) {
			s.enqueue(fn, new(interp.Site))
		}
	}
	s.drain()
	for _, fn := range funcs {
		if s.lazyRoutes && fn.Handler && isLeft(fn) {
			s.enqueue(fn, new(interp.Site))
			s.drain()
		}
		hasUnseenCallers := c.Graph.IsOpen(fn) || !c.Graph.HasCaller(fn)
		if isLeft(fn) && !fn.Literal && hasUnseenCallers {
			s.start(fn, false)
			s.drain()
		}
	}
	for _, fn := range funcs {
		hasRunAlone := s.IsRoot(fn) || isEntry(fn)
		if fn.Unit() == c.Own && fn.HasPin() && !hasRunAlone {
			s.start(fn, true)
		}
	}
}

// isRouting reports whether fn belongs to a router that is modelled. Its
// routes are served by the run that registers them, each behind its own middleware.
func (s *slice) isRouting(fn *ir.Func) bool {
	return known.RouterOf(fn.Unit().Path) != nil && fn.Unit() != s.Own
}

// start runs fn as a caller out of sight would. A trial is only for its //zcvet:require.
func (s *slice) start(fn *ir.Func, trial bool) {
	r := s.newRun()
	r.trial, r.open = trial, true
	r.run(root{fn, new(interp.Site)}, r.openArgs(fn))
}

// drain runs the callees of the calls that were not followed. A literal goes last,
// since its maker may run it too, and knows what it has captured.
func (s *slice) drain() {
	for i := 0; i < len(s.queue); i++ {
		if len(s.queue[i]) == 0 {
			continue
		}
		next := s.queue[i][0]
		if s.queue[i] = s.queue[i][1:]; !s.widened[next.fn] || next.site.Required != nil {
			s.widened[next.fn] = true
			s.newRun().run(next, nil)
		}
		i = -1
	}
}

func (s *slice) enqueue(fn *ir.Func, site *interp.Site) {
	key := rootKey{fn: fn}
	if site.Required != nil {
		key.required = site.Required.Directive
	}
	if _, modelled := known.Lookup(fn.Unit().Path, fn.Name); modelled || !s.Leads(fn) || s.queued[key] {
		return
	}
	s.queued[key] = true
	if fn.Literal {
		s.queue[1] = append(s.queue[1], root{fn, site})
	} else {
		s.queue[0] = append(s.queue[0], root{fn, site})
	}
}

// enqueueTargets is enqueue for the callees of one call in fn, or of all if in is nil.
func (s *slice) enqueueTargets(fn *ir.Func, in *ir.Instr, site *interp.Site) {
	visited := s.visited
	if site.Required != nil {
		visited = map[*graph.Call]bool{}
	}
	for _, target := range s.Targets(fn, in, visited) {
		s.enqueue(target, site)
	}
}

// enqueueCallees is enqueue for all the callees of fn, which is called at site. They stay under its pins.
func (s *slice) enqueueCallees(fn *ir.Func, site *interp.Site) {
	under := func(site *interp.Site, span int32) *interp.Site {
		pinned := *site
		pinned.Required = &interp.Requirement{Directive: ir.Place{Func: fn, Span: span}, Blame: s.TrailInto(site, fn), Up: site.Required}
		return &pinned
	}
	if fn.Require != 0 {
		site = under(site, fn.Require)
	}
	s.enqueueTargets(fn, nil, site)
	for in := range fn.Instrs() {
		if in.Flags&ir.Required != 0 {
			s.enqueueTargets(nil, in, under(site, in.Type))
		}
	}
}
