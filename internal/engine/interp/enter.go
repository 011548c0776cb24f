package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// Run calls fn. The graph answers for each argument that is nil, and for what a literal has captured.
func (m *Machine) Run(site *Site, fn *ir.Func, args []Value) []Value {
	return m.enter(site, fn, nil, args)
}

func (m *Machine) newFrame(site *Site, fn *ir.Func) *frame {
	f := &frame{fn: fn, caller: m.top, trail: m.TrailInto(site, fn), required: site.Required, born: m.clock}
	if f.caller != nil {
		f.depth = f.caller.depth + 1
	}
	if fn.Require != 0 {
		f.required = &Requirement{ir.Place{Func: fn, Span: fn.Require}, f.trail, f.required}
	}
	f.regs = m.spareRegs.take(int(fn.Regs + fn.Results))
	f.results, f.steps = f.regs[fn.Regs:], bound.FrameSteps+bound.FrameStepsPerInstr*fn.Size()
	return f
}

// enter runs a function's summary, unless that would be recursion or there are no steps for it.
func (m *Machine) enter(site *Site, fn *ir.Func, closure *Atom, args []Value) []Value {
	if m.Watcher != nil {
		m.Watcher.Enter(fn)
	}
	if len(fn.Blocks) == 0 {
		m.escapeUnused(fn, closure, args)
		return nil
	}
	identity := closure
	if a := Nth(args, 0).Only(); a != nil && a.Payload().Kind == Pointer && fn.IsMethod() {
		identity = a.Payload()
	}
	defer m.settleAccount(fn, m.helping)
	if !m.admit(fn, identity, args) {
		return m.skip(site, fn, closure, args)
	}
	if closure != nil {
		m.MarkCalled(closure)
	}
	if !m.entered[fn] {
		m.entered[fn], m.history = true, append(m.history, fn)
	}

	f := m.newFrame(site, fn)
	f.identity = identity
	if m.helping != nil && m.Watcher == nil { // a helper, which may at least get through its code twice
		f.steps = m.forHelpers(bound.HelperSteps) + 2*fn.Size()
	}
	m.bind(f, closure, args)
	f.arrivals = m.spareArrivals.take(len(fn.Blocks))
	defer m.release(f)

	start := m.clock
	if !m.runBody(site, f) {
		if m.Watcher == nil {
			m.Host.Abandoned(site, fn)
		}
		return m.skip(site, fn, closure, args)
	}
	results := make([]Value, len(f.results))
	for i, sum := range f.results {
		results[i] = m.simplified(m.settle(sum))
		if fn.Construct && fn.Unit() == m.Own && site.Made.Unit() == m.Own {
			showAt(results[i], site, start)
		}
	}
	return results
}

// settleAccount charges a call of fn that was the outermost helper, and goes back to the steps of its caller.
func (m *Machine) settleAccount(fn *ir.Func, callers *int) {
	if callers == nil && m.helping != nil {
		allowed := m.forHelpers(bound.HelperSteps)
		m.Helpers.charge(fn, allowed-*m.helping, allowed)
	}
	m.helping = callers
}

// runBody runs the blocks of a new frame, and reports whether it got to the end. The present paths are then those that return.
func (m *Machine) runBody(site *Site, f *frame) (finished bool) {
	path, weakenings := m.Path, m.weakenings
	f.arrivals[0].path = path
	finished = m.guarded(f, func() {
		if f.fn.Recovers && m.followsFailures() {
			m.runRecovering(f)
		} else {
			m.blocks(f, 0, int32(len(f.fn.Blocks)))
		}
	})
	m.top = f.caller
	if !finished { // no path is known to return, so any may
		m.Path = cond.Never
		m.weaken(path)
		return false
	}
	m.Path = f.returns
	m.noteFailure(site, f.failed)
	if f.returns == cond.Never && f.mayFail {
		m.Path = path // it ends only by failing, as a server's loop does
	}
	if m.weakenings > weakenings { // the callee has kept only its own type assertions, so bring back the caller's
		m.Path = m.Conds.And(m.Path, m.Conds.Project(path, m.typeTests()))
	}
	if m.Conds.IsTangled(m.Path) {
		m.weaken(path)
	}
	return true
}

// bind sets the registers of the parameters and of the captured variables.
func (m *Machine) bind(f *frame, closure *Atom, args []Value) {
	set := func(reg ir.Reg, v Value) {
		if len(v) == 0 {
			v = new(Atom).Value() // it needs an identity of its own
		}
		m.assign(f, reg, v, false)
	}
	params := len(f.fn.Params)
	for i := range params {
		set(ir.Reg(1+i), Nth(args, i))
	}
	var captured []Value
	if closure != nil {
		captured = closure.Closure.captured
	}
	for i := range int(f.fn.Free) {
		set(ir.Reg(1+params+i), Nth(captured, i))
	}
}

// showAt has messages point to the call of a constructor, for the wrapper that it has made since start.
func showAt(result Value, call *Site, start int) {
	a := result.Only()
	if a == nil || a.Kind == Box && a.Type.Std {
		return
	}
	if made := a.Payload(); made.Kind == Pointer && made.Cell.born > start {
		a.Shown, made.Shown = call.Made, call.Made
	}
}

// admit decides whether to run a call of fn, and whose steps it takes.
func (m *Machine) admit(fn *ir.Func, identity *Atom, args []Value) bool {
	isTooDeep := m.top != nil && m.top.depth >= bound.CallDepth
	switch {
	case isTooDeep || m.recursion(fn, identity) >= bound.Recursion:
		return false
	case m.Watcher != nil: // it has steps of its own
	case m.Host.Follows(fn):
		m.helping = nil
		return m.Host.Admits(fn)
	case m.Helpers.heavy[fn] || !m.mayHelp(fn, args):
		return false
	case m.helping != nil: // it shares the steps of the helper that calls it
	case m.Helpers.steps >= m.forHelpers(bound.AllHelperSteps) && !fn.Streams:
		return false
	default:
		m.helping = new(m.forHelpers(bound.HelperSteps))
	}
	return *m.helping > 0
}

// recursion counts the running calls of fn that a new one, on the closure or receiver identity, would repeat. In
//
//	logged(logged(logged(logged(h)))).ServeHTTP(w, r)
//
// there are none: each call has a closure or a receiver of its own, which was there before the others began.
func (m *Machine) recursion(fn *ir.Func, identity *Atom) (calls int) {
	for caller := m.top; caller != nil; caller = caller.caller {
		if caller.fn != fn {
			continue
		}
		isYounger := identity != nil && identity.Cell != nil && identity.Cell.born > caller.born
		if identity == caller.identity || isYounger {
			calls++
		}
	}
	return calls
}

// mayHelp reports whether a function outside the slice may tell the run something:
// it returns a value, or is given one that the run keeps track of.
func (m *Machine) mayHelp(fn *ir.Func, args []Value) bool {
	hasUsefulResult := fn.Streams || m.IsNear(fn.Unit()) || len(fn.Params) == 0 // a stream, or settings
	if fn.Results > 0 && hasUsefulResult || fn.Literal {
		return true
	}
	return slices.ContainsFunc(args, func(v Value) bool {
		return v.Any(func(a *Atom) bool {
			isWorthFollowing := a.Kind != Lazy || fn.Streams || m.Strict
			isCallers := a.Given && m.IsNear(fn.Unit())
			return isReference(a) && isWorthFollowing || isCallers
		})
	})
}

// skip stands in for a call that is not run. The graph will answer for its results.
func (m *Machine) skip(site *Site, fn *ir.Func, closure *Atom, args []Value) []Value {
	if m.Watcher != nil {
		m.Watcher.Skim(fn, args)
		return nil
	}
	if m.Host.Follows(fn) {
		m.Host.Skipped(site, fn)
		clear(m.entered) // it may call any of them again
	}
	if m.Strict && closure != nil {
		args = slices.Concat(args, closure.Closure.captured)
	}
	m.passOver(site, args)
	return nil
}
