package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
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
	from      *ir.Func // its root
	limit     int      // the step after which it admits no more calls
	trial     bool     // see [slice.start]
	open      bool     // its arguments stand for those of a caller out of sight
	undecided bool     // it replays a copy with the graph's answers

	writers map[*interp.Atom][]*graph.Node // that the graph gives to each handler which the run has made
}

func (s *slice) newRun() *run {
	m := interp.New(s.World)
	r := &run{slice: s, m: m, http: httpmodel.New(m, s.framing), describer: s.summaries.Describer(m)}
	r.limit = max(0, min(bound.RunSteps, s.steps))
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

// run calls a root, and then all that it leaves behind. The graph answers for each argument that is nil.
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
	case r.http.IsRouter(a) || fn != nil && r.isRouting(fn): // its routes are served one by one
	case r.isUsedDefault(a, fn):
	case fn != nil && r.Leads(fn):
		r.http.NewRequest(r.framing.ArrivesUnframed(fn) && !r.m.IsExposed(a))
		args := r.uncalledArgs(a, fn, supplied)[supplied:]
		var results []interp.Value
		if a.Kind == interp.Box && payload.Kind != interp.Function {
			results = r.m.Invoke(site, a.Value(), known.ServeHTTP, args)
		} else {
			results = r.m.Call(site, payload.Value(), args)
		}
		for _, v := range results {
			r.m.Leave(v)
		}
	case payload.Kind == interp.Function && payload.Closure.Native != nil && a.Has(known.ServeHTTP): // a file server
		r.http.NewRequest(!r.m.IsExposed(a))
		r.http.ServeHTTP(site, a.Value(), r.writerOf(payload.Made), nil)
	}
}

// uncalledArgs returns a value for each parameter of fn, which is the body of a. Of those, a itself supplies the first few.
func (r *run) uncalledArgs(a *interp.Atom, fn *ir.Func, supplied int) []interp.Value {
	if writers := interp.NewLazy(r.writers[a]...); writers.Kind == interp.Lazy && supplied == 1 {
		return []interp.Value{nil, writers.Value(), nil} // the receiver, the writer and the request of a ServeHTTP
	}
	if r.Graph.HasCaller(fn) || r.Strict && r.Graph.IsExposed(fn) {
		r.widened[fn] = !r.trial && r.m.Steps < r.limit // so that it needs no run of its own
		return make([]interp.Value, len(fn.Params))
	}
	return r.openArgs(fn)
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
		case index == 0: // it can hold no stream
		case i == 0 && known.RouterOf(fn.Unit().Path) != nil && !fn.Literal: // a router's own methods may meet any context
		case fn.Transfer && !fn.Exported && i > 0: // only copies in sight call it
			args[i] = interp.NewUnknown("it depends on the copy that calls this method, which is shown by itself").Value()
		case likeliest != nil && !assumed && !r.trial:
			args[i] = interp.NewUnknown("it is a parameter, and each caller in sight is shown by itself").Value()
		default:
			args[i] = r.http.OpenContext(t)
			if args[i] == nil {
				args[i] = r.m.OpenValue(t, interp.Origin{Made: ir.Place{Func: fn, Span: fn.Span}})
			}
		}
	}
	return args
}
