package interp

import "slices"

// A change is what a cell was before something that may be undone changed it.
type change struct {
	cell    *Cell
	content Value
	epoch   int
	changed bool
	merged  bool
}

// remember must be called before a change to c, so that [Heap.Isolated] can undo it.
func (h *Heap) remember(c *Cell) {
	if c.born <= h.floor {
		h.undo = append(h.undo, change{c, c.content, c.epoch, c.changed, c.merged})
	}
}

// rollBack undoes all but the first n remembered changes.
func (h *Heap) rollBack(n int) {
	for _, was := range slices.Backward(h.undo[n:]) {
		was.cell.content, was.cell.epoch, was.cell.changed = was.content, was.epoch, was.changed
		was.cell.merged = was.merged
	}
	h.undo = h.undo[:n]
}

// Isolated runs body, and then undoes what it stored.
func (h *Heap) Isolated(body func()) {
	path, floor, oldest, starved := h.Path, h.floor, h.oldestStore, h.starved
	undo, history := len(h.undo), len(h.history)
	h.floor = h.clock
	body()
	h.rollBack(undo)
	for _, fn := range h.history[history:] {
		delete(h.entered, fn)
	}
	h.Path, h.floor, h.oldestStore, h.starved, h.history = path, floor, oldest, starved, h.history[:history]
}

// keepAside makes a Watcher's change to some answers last only as long as the present Aside.
func keepAside[T any](vs *Values, answers *T) {
	if was := *answers; vs.Watcher != nil {
		vs.supposed = append(vs.supposed, func() { *answers = was })
	}
}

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

// record notes a store of v to c in the journal, unless c is new or the store changes nothing.
func (h *Heap) record(c *Cell, v Value) {
	isSame := v.Only() != nil && v.Only() == c.content.Only()
	if c.born <= h.since && !isSame {
		h.writes = append(h.writes, write{c, c.content, v})
	}
}

// recording runs body, and returns what it writes to the cells that are there already.
func (h *Heap) recording(body func()) []write {
	outer, first := h.since, len(h.writes)
	h.since = h.clock
	defer func() {
		h.since = outer
		// An enclosing loop hears only of the cells that are older than itself.
		older := slices.DeleteFunc(h.writes[first:], func(w write) bool { return w.cell.born > outer })
		h.writes = h.writes[:first+len(older)]
	}()
	body()
	return slices.Clone(h.writes[first:])
}
