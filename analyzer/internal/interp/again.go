package interp

import "slices"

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
