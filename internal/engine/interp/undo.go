package interp

import "slices"

// A change is what a cell was before something that may be undone changed it.
type change struct {
	cell    *Cell
	content Value
	pending Value
	epoch   int
	changed bool
	merged  bool
}

func (m *Machine) remember(c *Cell) {
	if c.born <= m.floor {
		m.undo = append(m.undo, change{c, c.content, c.pending, c.epoch, c.changed, c.merged})
	}
}

// rollBack undoes all but the first n remembered changes.
func (m *Machine) rollBack(n int) {
	for _, was := range slices.Backward(m.undo[n:]) {
		was.cell.content, was.cell.pending, was.cell.epoch, was.cell.changed = was.content, was.pending, was.epoch, was.changed
		was.cell.merged = was.merged
	}
	m.undo = m.undo[:n]
}

// Isolated runs body, and then undoes what it stored.
func (m *Machine) Isolated(body func()) {
	path, floor, oldest, starved, undo, history := m.Path, m.floor, m.oldestStore, m.starved, len(m.undo), len(m.history)
	m.floor = m.clock
	body()
	m.rollBack(undo)
	for _, fn := range m.history[history:] {
		delete(m.entered, fn)
	}
	m.Path, m.floor, m.oldestStore, m.starved, m.history = path, floor, oldest, starved, m.history[:history]
}

// keepAside makes a Watcher's change to some answers last only as long as the present Aside.
func keepAside[T any](m *Machine, answers *T) {
	if was := *answers; m.Watcher != nil {
		m.supposed = append(m.supposed, func() { *answers = was })
	}
}
