package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A run makes a store once or twice where the program may make it any number of
// times: in a loop, or in a callback. This file makes up for the other times.

// A write is a store that an instruction has made.
type write struct {
	cell       *Cell
	was, value Value
}

// A journal lists the writes to cells that are older than the loop or callback that is running.
type journal struct {
	writes []write
	since  int // on the clock
}

// write is the store of an instruction.
func (m *Machine) write(c *Cell, v Value) {
	if m.Watcher != nil {
		m.store(c, v)
		return
	}
	if m.WeakClears && v.Only() == m.Zero && c.content.Any(isReference) {
		v = m.Choose(m.Conds.Fresh(), v, c.content)
	}
	if c.born <= m.since && (v.Only() == nil || v.Only() != c.content.Only()) {
		m.writes = append(m.writes, write{c, c.content, v})
	}
	if c.pending != nil && m.spawns < c.pendingBelow {
		v = m.Choose(m.Conds.Fresh(), c.pending, v)
	}
	m.store(c, v)
}

// recording runs body, and returns what it writes to the cells that are there already.
func (m *Machine) recording(body func()) []write {
	outer, first := m.since, len(m.writes)
	m.since = m.clock
	defer func() {
		m.since = outer
		m.writes = m.writes[:first+len(slices.DeleteFunc(m.writes[first:], func(w write) bool { return w.cell.born > outer }))]
	}()
	body()
	return slices.Clone(m.writes[first:])
}

// forgetCounters makes the numbers and flags unknown that a round of a loop has set, and reports whether there were any.
func (m *Machine) forgetCounters(writes []write) (found bool) {
	for _, w := range writes {
		isNumber := w.cell.isScalar() || w.value.Any(func(a *Atom) bool { return a.Kind == Integer })
		if c := w.cell; isNumber && w.was.Any((*Atom).IsConstant) && !c.content.Any(isReference) {
			m.remember(c)
			c.content, found = havoc(), true
		}
	}
	return found
}

// keepPending notes that a goroutine or a callback may make its writes later, and so undo those of its maker.
func (m *Machine) keepPending(writes []write) {
	for _, w := range writes {
		if w.value.Any(func(a *Atom) bool { return a.Kind == Box || a.Kind == Integer }) {
			m.remember(w.cell)
			w.cell.pending, w.cell.pendingBelow = w.value, m.spawns+1
		}
	}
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
		if round == maxRounds {
			for _, variable := range callback.Closure.captured {
				m.overwrite(variable, false)
			}
			return
		}
	}
}

// doOnce is sync.Once.Do. The first call in a run runs body: if one before the run did, that left the same state.
// A later one may run it too, because a run does not see a Once being replaced.
// A Watcher must see that a second Read or Write skips what the first did.
func (m *Machine) doOnce(site *Site, once *Atom, body Value) {
	const done = "done"
	m.Each(m.Get(once, done), func(was *Atom) {
		mayBeDone := was.Kind == Integer || m.Strict && (was.Kind != Zero || once.Kind == Pointer && once.Cell.escape != ir.Private)
		if m.Watcher == nil && mayBeDone {
			m.Path = m.Conds.And(m.Path, m.Conds.Fresh())
		} else if was.Kind == Integer {
			return
		}
		m.Each(body, func(a *Atom) {
			if fn, _ := m.Body(a); fn != nil {
				m.callAtom(site, a.Payload(), nil)
			}
		})
	})
	m.Set(once, done, m.Integer(1).Value())
}

// A spread holds which sorts of value each variable has been given by the rounds of a loop or a callback.
// In "a, b, c = b, c, wrap(f)" the wrapper takes three rounds to get to a.
type spread map[arrived]bool

type arrived struct {
	variable any // a cell, or a φ register
	t        *ir.Type
	made     ir.Place
}

// add notes that variable now holds v, and reports whether that has a reference of a new sort.
func (s *spread) add(variable any, was, v Value) (grown bool) {
	for _, o := range v {
		key, isMade := arrived{variable, o.Type, o.Made}, o.Kind == Box || o.Kind == Pointer || o.Kind == Function
		if !isMade || (*s)[key] || was.Any(func(a *Atom) bool { return a == o.Atom }) {
			continue
		}
		if *s == nil {
			*s = spread{}
		}
		(*s)[key], grown = true, true
	}
	return grown
}

// addWrites is add for each write.
func (s *spread) addWrites(writes []write) (grown bool) {
	for _, w := range writes {
		grown = s.add(w.cell, w.was, w.value) || grown
	}
	return grown
}
