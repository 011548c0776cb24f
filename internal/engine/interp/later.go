package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A run has no scheduler. A goroutine or a callback runs where it is started, and a closure or a
// handler that nothing has called by the end is then run by itself, on the paths that made it.

// An agenda holds what a run leaves for its end: code that nothing in it called.
type agenda struct {
	uncalled []Option // closures and handlers, with the paths that made them
	called   map[*Atom]bool
	exposed  map[*Atom]bool // given to code that could not be followed
	blocked  []func()       // goroutines that found a channel empty
}

func (m *Machine) leaveForLater(a *Atom) {
	if m.Watcher == nil {
		m.uncalled = append(m.uncalled, Option{m.Path, a})
	}
}

// MarkCalled says that a closure or a handler need not be run by itself.
func (m *Machine) MarkCalled(a *Atom) {
	if m.Watcher != nil {
		return
	}
	if m.called == nil {
		m.called = map[*Atom]bool{}
	}
	m.called[a.Payload()] = true
}

// IsExposed reports whether code out of sight has been given a.
func (m *Machine) IsExposed(a *Atom) bool { return m.exposed[a.Payload()] }

// Spawn runs a goroutine at once. If it receives from a channel that is still
// empty, it runs again at the end. It returns what body writes to the cells that are there already.
func (m *Machine) Spawn(body func()) []write {
	path, starved := m.Path, m.starved
	m.starved = false
	writes := m.recording(body)
	if m.starved && m.Watcher == nil {
		m.blocked = append(m.blocked, func() { m.Path = path; body() })
	}
	m.Path, m.starved = path, starved
	return writes
}

// Resume runs the goroutines that found a channel empty, and then those that this has left waiting in turn.
func (m *Machine) Resume() {
	path := m.Path
	for range bound.Resumes {
		blocked := m.blocked
		m.blocked = nil
		for _, again := range blocked {
			m.Yield()
			m.Spawn(again)
		}
	}
	m.Path = path
}

// Leave adds the closures and handlers in v to those that nothing has called.
func (m *Machine) Leave(v Value) {
	for _, o := range v {
		if o.isCallable() {
			m.uncalled = append(m.uncalled, o)
		}
	}
}

// isCallable reports whether a is a function or a handler.
func (a *Atom) isCallable() bool { return a.Payload().Kind == Function || a.Has(known.ServeHTTP) }

// NextUncalled returns the latest closure or handler that nothing has called.
// Middleware is made after what it wraps, and so gets the first chance to call that.
func (m *Machine) NextUncalled() (Option, bool) {
	for n := len(m.uncalled); n > 0; n-- {
		o := m.uncalled[n-1]
		m.uncalled = m.uncalled[:n-1]
		if !m.called[o.Payload()] {
			return o, true
		}
	}
	return Option{}, false
}

// handOver deals with the arguments of a call that is not followed. Its
// callbacks are taken to run now, and its handlers at the end.
func (m *Machine) handOver(site *Site, args []Value) {
	for _, o := range slices.Concat(args...) {
		a := o.Payload()
		if !o.isCallable() || !m.Conds.Meet(m.Path, o.When) {
			continue
		}
		fn, _ := m.Body(o.Atom)
		takesStreams := fn != nil && slices.ContainsFunc(fn.Params, func(t int32) bool { return t != 0 })
		isCallback := fn != nil && a.Kind == Function && !fn.Handler
		// Other code may pass a callback streams of its own, and then the graph must answer for those.
		if isCallback && (site.Flags&ir.Std != 0 || !takesStreams) {
			atOnce := fn.LoopBody || site.Instr != nil && known.CallsAtOnce(site.Instr.Ref)
			m.callBack(site, a, o.When, atOnce)
			continue
		}
		m.Escape(o.Value(), ir.Shared)
		if m.exposed == nil {
			m.exposed = map[*Atom]bool{}
		}
		m.exposed[a] = true
		if a.isDeclaredFunc() { // a closure has been left for later where it was made
			m.leaveForLater(a)
		}
	}
}

// Maybe runs body on some of the paths on which a value was made, as code out of sight may.
func (m *Machine) Maybe(made cond.Cond, body func()) {
	path := m.Path
	if !m.Narrow(made, path) { // its maker has gone another way since
		m.Path = made
	}
	m.Yield()
	m.Isolated(body)
	m.Path = path
}

// callBack calls a function as code out of sight may: never, once or many times, and unless atOnce at any later time.
func (m *Machine) callBack(site *Site, callback *Atom, when cond.Cond, atOnce bool) {
	if m.Strict {
		m.callBackStrictly(site, callback, when, atOnce)
		return
	}
	run, path := m.Spawn, m.Path
	if atOnce {
		run = m.recording
	}
	var given spread
	for round := 0; ; round++ {
		if m.Watcher == nil { // which asks only what a method may do
			when = m.Conds.And(when, m.Conds.Fresh())
		}
		writes := run(func() {
			m.Path = m.Conds.And(path, when)
			m.callAtom(site, callback, nil)
			m.Path = path
		})
		counts := round == 0 && m.forgetCounters(writes)
		if spreads := given.addWrites(writes); !spreads && !counts {
			return
		}
		if round == bound.Rounds { // give up on what it has captured
			for _, variable := range callback.Closure.captured {
				m.overwrite(variable, false)
			}
			return
		}
	}
}

// spawnStrictly runs a goroutine or a late callback, whose arguments have escaped. The graph
// has the late stores that it may see. If its maker goes on to set its own variables, it runs again.
func (m *Machine) spawnStrictly(body func()) {
	if m.OnSpawn != nil {
		defer m.OnSpawn()()
	}
	m.Spawn(body)
	if m.Watcher != nil {
		return
	}
	path, stores := m.Path, m.earlyStores
	m.blocked = append(m.blocked, func() {
		if m.earlyStores > stores && path != cond.Never {
			m.Path = path
			body()
		}
	})
}
