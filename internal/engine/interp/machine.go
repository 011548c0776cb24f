package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A Machine is one run: it executes instructions, and makes calls.
type Machine struct {
	Library
	agenda
	Host Host

	// OnBox, if set, sees each value that is put in an interface.
	OnBox func(fn *ir.Func, in *ir.Instr, v Value)
	// OnSpawn, if set, is called before a strict run starts a goroutine, and its result after that has run.
	OnSpawn func() (after func())
	// OnWeaken, if set, is told when Path is replaced by a plainer condition.
	OnWeaken func(was, now cond.Cond)
	// WeakClears lets a store of nil over a reference happen or not. It is for a heap that is looked at
	// after the run, but stands for some time during it.
	WeakClears bool
	// AssumeSuccess takes errors not to happen even in the methods of wrappers.
	AssumeSuccess bool

	steady       steadyState
	weakenings   int                // how often Path has been replaced by a plainer condition
	initializing bool               // an initializer is being run for one of its variables
	promotions   int                // how many promoted methods are being looked up
	promoted     map[promotion]bool // the calls on lazy values that those have led to
}

// New returns a machine with an empty heap. Its Host must be set before it runs.
func New(w *World) *Machine {
	m := &Machine{promoted: map[promotion]bool{}}
	m.Budget = Budget{World: w, Helpers: new(Helpers)}
	m.initValues(func(v Value) { m.Escape(v, ir.Shared) })
	m.initHeap(m.leaveForLater)
	return m
}

// Aside runs work, which may fail for want of steps, outside the present call. The calls that it makes count too.
// What its Watchers suppose of unknown values holds only until it ends, so that the same work shows the same again.
func (m *Machine) Aside(steps int, work func()) (finished bool) {
	f := m.idleFrame(steps)
	helping, path, outer := m.helping, m.Path, m.aside
	m.helping, m.aside = new(bound.ProbeSteps), f
	supposed := len(m.supposed)
	finished = m.guarded(f, work)
	for _, takeBack := range slices.Backward(m.supposed[supposed:]) {
		takeBack()
	}
	m.supposed = m.supposed[:supposed]
	if m.Watcher == nil {
		m.Steps += (steps - f.steps) / bound.AsideDiscount
	}
	m.top, m.helping, m.Path, m.aside = f.caller, helping, path, outer
	return finished
}

// idleFrame returns a frame that only counts steps, for work that is no call.
func (m *Machine) idleFrame(steps int) *frame {
	return &frame{steps: steps, caller: m.top, fn: new(ir.Func)}
}

// Within runs work, which no function is doing, in a frame of its own, so that it too is bounded.
func (m *Machine) Within(steps int, work func()) (finished bool) {
	top, path := m.top, m.Path
	finished = m.guarded(m.idleFrame(steps), work)
	if !finished {
		m.Path = path
	}
	m.top = top
	return finished
}

// Watch runs body under w, and then undoes what it stored. It must be called from within Aside.
func (m *Machine) Watch(w Watcher, body func()) {
	outer, helping := m.Watcher, m.helping
	m.Watcher, m.helping = w, new(bound.ProbeSteps)
	m.Isolated(body)
	m.Watcher, m.helping = outer, helping
}

// guarded runs work in the frame f, and reports whether it got to the end within the frame's steps.
// [Budget.Spend] ends it with a panic, since steps are spent at every depth, even inside package cond.
func (m *Machine) guarded(f *frame, work func()) (finished bool) {
	watcher, floor, undo, helping, assumed := m.Watcher, m.floor, len(m.undo), m.helping, m.AssumeSuccess
	defer func() {
		if !finished && f.steps < 0 {
			if v := recover(); v != (overrun{}) {
				panic(v)
			}
			m.rollBack(undo)
			m.Watcher, m.floor, m.helping, m.AssumeSuccess = watcher, floor, helping, assumed
		}
	}()
	m.top = f
	work()
	return true
}
