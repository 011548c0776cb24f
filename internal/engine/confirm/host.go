package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// How a run directs its machine. See [interp.Host] for these methods, and sighting.go for Copy.

func (r *run) Follows(fn *ir.Func) bool { return r.Has(fn) }

// Admits lets a function's first call in a slice bring the steps that it needs.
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

// limitFor returns the step after which the run no longer calls fn. It gives up first on what matters least.
func (r *run) limitFor(fn *ir.Func) int {
	switch {
	case r.Leads(fn):
		return r.limit
	case isSmallConstructor(fn):
		return r.limit + bound.RunSteps/2
	case r.entered[fn] && !fn.Streams:
		return r.limit - bound.RunSteps/2
	}
	return r.limit
}

// isSmallConstructor reports whether fn is worth running for its result when the run has used its steps. The graph gives
// all its calls one result. So if the drawing of a progress bar had kept the last call from being run, the file would get to out:
//
//	io.Copy(hash, bar.Watch(file))
//	bar.Draw()
//	io.Copy(out, bar.Watch(body))
func isSmallConstructor(fn *ir.Func) bool {
	returnsStream := fn.Streams && fn.Results > 0
	return returnsStream && fn.Size() <= bound.ConstructorSize
}

// Skipped makes roots of the callees of a call that is not followed.
func (r *run) Skipped(site *interp.Site, fn *ir.Func) {
	r.passOn(site)
	switch {
	case r.trial || r.m.Path == cond.Never:
	case fn != nil:
		r.widened[fn] = r.widened[fn] && r.entered[fn]
		r.enqueue(fn, site)
	case site.Instr == nil: // a model of a router makes the call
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
