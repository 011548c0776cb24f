package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// later holds what a run leaves for its end: code that nothing in it called.
type later struct {
	uncalled []Option // closures and handlers, with the paths that made them
	called   map[*Atom]bool
	exposed  map[*Atom]bool // given to code that could not be followed
	blocked  []func()       // goroutines that found a channel empty
	starved  bool           // the present goroutine did
	spawns   int            // how many goroutines and callbacks are running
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
// empty, it runs again at the end.
// It returns what body writes to the cells that are there already.
func (m *Machine) Spawn(body func()) []write {
	path, starved := m.Path, m.starved
	m.starved = false
	writes := m.recording(func() {
		m.spawns++
		defer func() { m.spawns-- }()
		body()
	})
	if !m.Strict {
		m.keepPending(writes)
	}
	if m.starved && m.Watcher == nil {
		m.blocked = append(m.blocked, func() { m.Path = path; body() })
	}
	m.Path, m.starved = path, starved
	return writes
}

// Resume runs the goroutines that found a channel empty.
func (m *Machine) Resume() {
	path := m.Path
	for range 2 {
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
		if o.Payload().Kind == Function || o.Has(known.ServeHTTP) {
			m.uncalled = append(m.uncalled, o)
		}
	}
}

// NextUncalled returns the latest closure or handler that nothing has called.
// Middleware is made after what it wraps, and so gets the first chance to call that.
func (m *Machine) NextUncalled() (Option, bool) {
	for n := len(m.uncalled); n > 0; n-- {
		o := m.uncalled[n-1]
		if m.uncalled = m.uncalled[:n-1]; !m.called[o.Payload()] {
			return o, true
		}
	}
	return Option{}, false
}

// Body returns the function that runs when a closure is called or a handler is served, and
// how many of its parameters the value supplies. The function is nil if there is no summary.
func (m *Machine) Body(a *Atom) (fn *ir.Func, bound int) {
	switch payload := a.Payload(); {
	case payload.Kind == Function && payload.Closure.bound:
		return ir.Lookup(m.Program, payload.Closure.Ref), 1
	case payload.Kind == Function:
		return ir.Lookup(m.Program, payload.Closure.Ref), 0
	case a.Has(known.ServeHTTP):
		return ir.Lookup(m.Program, a.Type.Method(known.ServeHTTP).Ref()), 1
	}
	return nil, 0
}

// handOver deals with the arguments of a call that is not followed. Its
// callbacks are taken to run now, and its handlers at the end.
func (m *Machine) handOver(site *Site, args []Value) {
	for _, o := range slices.Concat(args...) {
		a := o.Payload()
		if a.Kind != Function && !o.Has(known.ServeHTTP) || !m.Conds.Meet(m.Path, o.When) {
			continue
		}
		fn, _ := m.Body(o.Atom)
		takesStreams := fn != nil && slices.ContainsFunc(fn.Params, func(t int32) bool { return t != 0 })
		if fn != nil && a.Kind == Function && !fn.Handler && (site.Flags&ir.Std != 0 || !takesStreams) {
			m.callBack(site, a, o.When, fn.LoopBody || site.Instr != nil && known.CallsAtOnce(site.Instr.Ref))
			continue
		}
		m.Escape(o.Value(), ir.Shared)
		if m.exposed == nil {
			m.exposed = map[*Atom]bool{}
		}
		if m.exposed[a] = true; a.Kind == Function && !a.Made.IsValid() {
			m.leaveForLater(a)
		}
	}
}

// Maybe runs body on some of the paths on which a value was made, as code out of sight may.
func (m *Machine) Maybe(made cond.Cond, body func()) {
	path := m.Path
	if m.Path = m.Conds.And(made, path); m.Path == cond.Never {
		m.Path = made
	}
	m.Yield()
	m.Isolated(body)
	m.Path = path
}
