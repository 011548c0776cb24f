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

// enter runs a function's summary.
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
	helping := m.helping
	defer func() {
		if helping == nil && m.helping != nil {
			m.Helpers.charge(fn, m.helperSteps()-*m.helping, m.helperSteps())
		}
		m.helping = helping
	}()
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
	if f.identity = identity; m.helping != nil && m.Watcher == nil {
		f.steps = m.helperSteps() + 2*fn.Size()
	}
	m.bind(f, closure, args)
	f.arrivals = m.spareArrivals.take(len(fn.Blocks))
	defer m.release(f)
	f.arrivals[0].path = m.Path

	start, path, weakenings := m.clock, m.Path, m.weakenings
	finished := m.guarded(f, func() {
		if fn.Recovers && m.followsFailures() {
			m.runRecovering(f)
		} else {
			m.blocks(f, 0, int32(len(fn.Blocks)))
		}
	})
	if m.top, m.Path = f.caller, f.returns; !finished {
		m.Path = cond.Never
		if m.weaken(path); m.Watcher == nil {
			m.Host.Abandoned(site, fn)
		}
		return m.skip(site, fn, closure, args)
	}
	m.noteFailure(site, f.failed)
	if f.returns == cond.Never && f.mayFail {
		m.Path = path // it ends only by failing, as a server's loop does
	}
	if m.weakenings > weakenings {
		m.Path = m.Conds.And(m.Path, m.Conds.Project(path, m.typeTests())) // the callee could not see these
	}
	if m.Conds.IsTangled(m.Path) {
		m.weaken(path)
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

// bind sets the registers of the parameters and of the captured variables.
func (m *Machine) bind(f *frame, closure *Atom, args []Value) {
	fn := f.fn
	for i := range len(fn.Params) + int(fn.Free) {
		v := Nth(args, i)
		if free := i - len(fn.Params); free >= 0 {
			if v = nil; closure != nil {
				v = Nth(closure.Closure.captured, free)
			}
		}
		if len(v) == 0 {
			v = new(Atom).Value() // it needs an identity of its own
		}
		f.regs[1+i] = m.widen(v, fn, ir.Reg(1+i))
		m.Escape(v, fn.EscapeOf(ir.Reg(1+i)))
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
	active := 0
	for caller := m.top; caller != nil; caller = caller.caller {
		// In a chain of like wrappers or handlers, each has a receiver of its own that was there before.
		isYounger := identity != nil && identity.Cell != nil && identity.Cell.born > caller.born
		if caller.fn == fn && (identity == caller.identity || isYounger) {
			active++
		}
	}
	switch {
	case active >= bound.Recursion || m.top != nil && m.top.depth >= bound.CallDepth:
		return false
	case m.Watcher != nil:
		return *m.helping > 0
	case m.Host.Follows(fn):
		m.helping = nil
		return m.Host.Admits(fn)
	case m.Helpers.heavy[fn] || !m.mayHelp(fn, args):
		return false
	case m.helping == nil && m.Helpers.steps >= bound.AllHelperSteps*m.helperSteps()/bound.HelperSteps && !fn.Streams:
		return false
	case m.helping == nil:
		m.helping = new(m.helperSteps())
	}
	return *m.helping > 0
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
