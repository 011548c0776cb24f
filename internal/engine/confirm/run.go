package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/httpmodel"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/wrapper"
)

// A run is the work from one root. It implements [interp.Host].
type run struct {
	*slice
	m         *interp.Machine
	http      *httpmodel.Model
	describer *wrapper.Describer
	from      *ir.Func
	limit     int
	trial     bool
	open      bool // its arguments stand for those of a caller out of sight
	undecided bool // it replays a copy with the graph's answers

	writers map[*interp.Atom][]*graph.Node // that the graph gives to each handler which the run has made
}

func (s *slice) newRun() *run {
	m := interp.New(s.World)
	r := &run{slice: s, m: m, http: httpmodel.New(m, s.framing), describer: s.summaries.Describer(m), limit: max(0, min(bound.RunSteps, s.steps))}
	m.Host, m.Helpers, r.http.Unframed = r, &s.helpers, s.unframed
	if !s.Strict {
		r.writers, m.OnBox = map[*interp.Atom][]*graph.Node{}, r.noteHandler
	}
	return r
}

func (r *run) noteHandler(fn *ir.Func, box *ir.Instr, v interp.Value) {
	for _, o := range v {
		if o.Has(known.ServeHTTP) && !o.Type.Std {
			r.writers[o.Atom] = append(r.writers[o.Atom], r.Graph.HandlerWriters(fn, box)...)
		}
	}
}

func (r *run) run(from root, args []interp.Value) {
	r.http.NewRequest(r.framing.ArrivesUnframed(from.fn))
	r.from, r.limit = from.fn, r.limit+bound.StepsPerInstr*from.fn.Size()
	r.within(func() {
		for _, v := range r.m.Run(from.site, from.fn, args) {
			r.m.Leave(v)
		}
	})
	r.finish()
	r.steps -= r.m.Steps
	r.doubtful = r.doubtful || r.http.Guessed
}

// finish runs what the root has left behind: goroutines, closures, handlers and routers.
func (r *run) finish() {
	r.within(r.m.Resume)
	for more := true; more; {
		if o, ok := r.m.NextUncalled(); ok {
			r.within(func() { r.m.Maybe(o.When, func() { r.callUncalled(o.Atom) }) })
		} else {
			r.within(func() { more = r.http.ServeNext() })
		}
	}
}

// within bounds the work between the calls of a run. The limit has grown with each route that the run has registered.
func (r *run) within(work func()) {
	if !r.m.Within(bound.RunSteps+r.limit, work) {
		r.doubtful, r.abandoned = true, true
	}
}

// callUncalled calls a closure or a handler as code outside the run would.
func (r *run) callUncalled(a *interp.Atom) {
	site := &interp.Site{Origin: interp.Origin{Via: a.Via}}
	fn, supplied := r.m.Body(a)
	r.m.MarkCalled(a)
	r.m.Escape(a.Value(), ir.Shared) // it may have been called before
	switch payload := a.Payload(); {
	case r.http.IsRouter(a) || fn != nil && r.isRouting(fn):
	case r.isUsedDefault(a, fn):
	case fn != nil && r.Leads(fn):
		r.http.NewRequest(r.framing.ArrivesUnframed(fn) && !r.m.IsExposed(a))
		args := r.openArgs(fn)
		if own := interp.NewLazy(r.writers[a]...); own.Kind == interp.Lazy && supplied == 1 {
			args = []interp.Value{nil, own.Value(), nil}
		} else if r.Graph.HasCaller(fn) || r.Strict && r.Graph.IsExposed(fn) {
			args, r.widened[fn] = make([]interp.Value, len(fn.Params)), !r.trial && r.m.Steps < r.limit
		}
		if payload.Kind == interp.Function {
			a = payload
		}
		for _, v := range r.m.Branch(a.Value(), func(a *interp.Atom) []interp.Value {
			if a.Kind == interp.Box {
				return r.m.Invoke(site, a.Value(), known.ServeHTTP, args[supplied:])
			}
			return r.m.Call(site, a.Value(), args[supplied:])
		}) {
			r.m.Leave(v)
		}
	case payload.Kind == interp.Function && payload.Closure.Native != nil && a.Has(known.ServeHTTP):
		r.http.NewRequest(!r.m.IsExposed(a))
		r.http.ServeHTTP(site, a.Value(), r.writerOf(payload.Made), nil)
	}
}

// isUsedDefault reports whether an initializer has made a, whose body is fn, and no call of it has been missed.
func (r *run) isUsedDefault(a *interp.Atom, fn *ir.Func) bool {
	mayBeMissed := r.queued[rootKey{fn: fn}] || r.m.IsExposed(a)
	return r.from.IsInit() && r.entered[fn] && !mayBeMissed
}

// writerOf returns the writers that the graph says a file server is given, by where it is made.
func (r *run) writerOf(server ir.Place) interp.Value {
	for _, c := range r.copies {
		if c.At == server && !c.Dst.IsBlank() {
			return interp.NewLazy(c.Dst).Value()
		}
	}
	return r.m.OpenValue(known.ResponseWriter, interp.Origin{Made: server})
}

// openArgs returns the arguments that a caller out of sight passes to fn.
func (r *run) openArgs(fn *ir.Func) []interp.Value {
	args := make([]interp.Value, len(fn.Params))
	for i, index := range fn.Params {
		t := fn.Unit().Types[index]
		likeliest, _ := known.Likeliest(t)
		assumed := slices.ContainsFunc(r.Graph.Labels(r.Graph.Reg(fn, ir.Reg(1+i))), func(l *graph.Label) bool {
			return l.Kind == graph.Assumed && l.At.Func == fn
		})
		switch {
		case index == 0:
		case i == 0 && known.RouterOf(fn.Unit().Path) != nil && !fn.Literal: // a router's own methods may meet any context
		case fn.Transfer && !fn.Exported && i > 0: // only copies in sight call it
			args[i] = interp.NewUnknown("it depends on the copy that calls this method, which is shown by itself").Value()
		case likeliest != nil && !assumed && !r.trial:
			args[i] = interp.NewUnknown("it is a parameter, and each caller in sight is shown by itself").Value()
		default:
			if args[i] = r.http.OpenContext(t); args[i] == nil {
				args[i] = r.m.OpenValue(t, interp.Origin{Made: ir.Place{Func: fn, Span: fn.Span}})
			}
		}
	}
	return args
}

func (r *run) Follows(fn *ir.Func) bool { return r.Has(fn) }

func (r *run) Admits(fn *ir.Func) bool {
	if !r.entered[fn] {
		credit := bound.StepsPerInstr * fn.Size()
		r.limit, r.steps = r.limit+credit, r.steps+credit
	}
	// Once the slice has taken twice its steps, a function that gets a run of its own is not run again for each caller.
	isLeftToOwnRun := r.steps <= -bound.SliceSteps && fn != r.from && r.queued[rootKey{fn: fn}]
	admitted := r.m.Steps < r.limitFor(fn) && !isLeftToOwnRun
	r.entered[fn] = r.entered[fn] || admitted
	return admitted
}

// limitFor returns the step after which the run no longer calls fn. It gives up first on
// what matters least, so that a progress bar's drawing cannot starve the call that puts it on a stream.
func (r *run) limitFor(fn *ir.Func) int {
	switch {
	case r.Leads(fn):
		return r.limit
	case fn.Streams && fn.Results > 0 && fn.Size() <= bound.ConstructorSize:
		return r.limit + bound.RunSteps/2
	case r.entered[fn] && !fn.Streams:
		return r.limit - bound.RunSteps/2
	}
	return r.limit
}

func (r *run) Skipped(site *interp.Site, fn *ir.Func) {
	r.passOn(site)
	switch {
	case r.trial || r.m.Path == cond.Never:
	case fn != nil:
		r.widened[fn] = r.widened[fn] && r.entered[fn]
		r.enqueue(fn, site)
	case site.Instr == nil:
		r.lazyRoutes = true
	default:
		// The graph has a route's handler as a callee of the call that serves it, not of the one that registers it.
		f, _ := known.Lookup(site.Instr.Ref.Pkg, site.Instr.Ref.Name)
		if slices.Contains([]known.Model{known.Route, known.Use, known.Group, known.Nest}, f.Model) {
			r.lazyRoutes = true
		}
		r.enqueueTargets(nil, site.Instr, site)
	}
}

func (r *run) Abandoned(site *interp.Site, fn *ir.Func) {
	if r.Has(fn) && !r.trial {
		r.doubtful, r.abandoned = true, true
		r.enqueueCallees(fn, site)
	}
}

func (r *run) Model(site *interp.Site, ref ir.Ref, f known.Func, args []interp.Value) []interp.Value {
	return r.http.Call(site, ref, f, args)
}

func (r *run) Method(site *interp.Site, a *interp.Atom, name string, args []interp.Value) ([]interp.Value, bool) {
	return r.http.Method(site, a, name, args)
}

func (r *run) Opaque(site *interp.Site, args []interp.Value) { r.http.Opaque(site, args) }
