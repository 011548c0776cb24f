package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// Where the runs of a slice start.

// A root is a function to start from, and the call that was not followed, if any.
type root struct {
	fn   *ir.Func
	site *interp.Site
}

// A rootKey is a function, and the pin that it is called under. It gets a run for each.
type rootKey struct {
	fn       *ir.Func
	required ir.Place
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
	// What no run has got to is dead, unless a router or code out of sight may call it.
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
	// A pinned function is also judged by itself, to tell its own faults from those of its callers.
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
	for len(s.declared)+len(s.literals) > 0 {
		queue := &s.declared
		if len(s.declared) == 0 {
			queue = &s.literals
		}
		next := (*queue)[0]
		*queue = (*queue)[1:]
		if !s.widened[next.fn] || next.site.Required != nil {
			s.widened[next.fn] = true
			s.newRun().run(next, nil)
		}
	}
}

// enqueue makes a root of fn, whose call at site was not followed, if it leads to the copies.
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
		s.literals = append(s.literals, root{fn, site})
	} else {
		s.declared = append(s.declared, root{fn, site})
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
