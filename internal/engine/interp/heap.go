package interp

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A Cell is a variable, a field or an element. The parts of a struct or container get cells of
// their own when they are first used, and take their first value from the content of the whole. After
//
//	var s session  // a cell whose content is Zero
//	s.conn = c     // it gets the part "conn", and is marked as changed
//	t := s         // the content of t points to a clone of s, which no later store changes
//
// a load of t.conn makes that part of t, from the one of the clone.
type Cell struct {
	Address Atom // the pointer to it
	Parent  *Cell
	Field   *ir.Field
	State   any // what a model keeps about it

	content Value
	parts   []*Cell
	name    string

	born    int       // on the machine's clock
	epoch   int       // in which content was last up to date
	path    cond.Cond // on which it is made
	changed bool      // a part has been stored to since content was
	vague   bool      // code out of sight may have changed its flags and numbers
	widened bool      // it stands for cells that the run has made, and has lost track of
	private bool      // no code outside the run stores to it
	length  int       // of a slice, or -1

	// For a strict run:
	sharing
	escape     ir.Escape
	anyElement bool // it stands for an element of a container that the run does not know
	setOnce    bool // see [ir.SetOnce]
	merged     bool // content has what code outside the run may store
}

// A Heap is the memory of one run: its cells, the containers and interfaces made of them, and what has escaped.
type Heap struct {
	Values
	journal

	// OnStore, if set, sees each value that is put in memory.
	OnStore func(Value)
	// OnEscape sees each Token that escapes in a strict run.
	OnEscape  func(*Atom)
	onHandler func(*Atom) // sees each handler that is put in an interface

	clock       int // counts the cells that have been made
	floor       int // on the clock: changes to older cells can be undone
	undo        []change
	oldestStore int  // on the clock: the oldest cell that the present round has stored a reference in
	private     bool // so are the cells that are being made
	starved     bool // the running goroutine has found a channel empty
	globals     map[ir.Ref]*Cell

	// For a strict run:
	oldestEscape  int             // on the clock: the oldest cell that has escaped in the present round
	earlyStores   int             // counts the stores to an escaped cell by the function that has made it
	foreignStores map[string]bool // the standard fields that it has stored to, in a struct that it has not made

	// An epoch ends when code that the run has not seen may have run.
	epoch   int
	entered map[*ir.Func]bool // the functions whose stores the heap shows
	history []*ir.Func        // those, in order
}

func (h *Heap) initHeap(onHandler func(*Atom)) {
	h.clock, h.OnEscape, h.onHandler = beforeRun, func(*Atom) {}, onHandler
	h.entered, h.globals, h.foreignStores = map[*ir.Func]bool{}, map[ir.Ref]*Cell{}, map[string]bool{}
}

func (h *Heap) newCell(content Value, at Origin) *Cell {
	h.clock++
	c := &Cell{content: content, born: h.clock, epoch: h.epoch, path: h.Path, private: h.private, length: -1}
	c.Address = Atom{Kind: Pointer, Cell: c, Origin: at}
	return c
}

// Target returns the cell that a points to, or nil if there is none to follow.
func (h *Heap) Target(a *Atom) *Cell {
	a = a.Payload()
	switch {
	case a.Cell != nil:
		return a.Cell
	case !a.IsUnknown():
		return nil
	}
	target := new(Atom)
	target.inherit(a.Provenance)
	target.Unwrapped = slices.ContainsFunc(a.assertions, func(test assertion) bool { return isTypeTest(test.Type) })
	c := h.newCell(target.Value(), Origin{})
	if h.Strict {
		c.escape, c.born = ir.Shared, beforeRun
	}
	c.path, c.widened = cond.Always, a.CutShort
	if !a.shared { // each use of the pointer gets the same cell
		a.Cell, c.born = c, beforeRun // it is as old as a, which may be older than what can be undone
	}
	return c
}

// part returns the cell of a field or element of c.
func (h *Heap) part(c *Cell, name string, field *ir.Field) *Cell {
	for _, p := range c.parts {
		if p.name == name {
			p.Field = cmp.Or(p.Field, field) // a model knows only its name
			return p
		}
	}
	p := &Cell{
		Parent: c, name: name, Field: field, length: -1, escape: degreeOfPart(field, c.escape),
		born: c.born, epoch: c.epoch, path: c.path, vague: c.vague, private: c.private, widened: c.widened,
	}
	p.Address = Atom{Kind: Pointer, Cell: p}
	p.content = h.project(c.content, p)
	if c.vague && p.isScalar() && !p.isFinal() {
		p.content = havoc()
	}
	c.parts = append(c.parts, p)
	return p
}

// isScalar reports whether c is a field that can hold no stream, as a number or a flag.
func (c *Cell) isScalar() bool { return c.Field != nil && c.Field.Type == 0 }

// project returns what the part p holds when its parent holds whole.
func (h *Heap) project(whole Value, p *Cell) Value {
	var sum Value
	for _, o := range h.orAnything(whole) {
		var v Value
		switch a := o.Payload(); {
		case a.Kind == Zero:
			v = a.Value()
		case a.Kind == Pointer:
			v = h.load(h.part(a.Cell, p.name, p.Field))
		case a.IsUnknown():
			v = h.unseenPart(p.Field, a)
		}
		if len(whole) <= 1 {
			return v
		}
		sum = h.Add(sum, o.When, v)
	}
	return h.settle(sum)
}

// unseenPart returns the content of a field of a struct that the run has not made.
func (h *Heap) unseenPart(field *ir.Field, of *Atom) Value {
	switch {
	case field == nil:
		return nil
	case field.Std && field.Name == known.BodyField:
		return h.NewStd(known.Body, Origin{}, nil)
	}
	why := of.Why
	if !of.CutShort {
		why = "the field " + field.Name + " is set out of sight"
	}
	return unknown(Provenance{Why: why, CutShort: of.CutShort, Given: of.Given && !field.Std, Unwrapped: of.Unwrapped})
}

// load returns what c holds.
func (h *Heap) load(c *Cell) Value {
	if !c.changed {
		return c.content
	}
	return h.clone(c).Address.Value() // so that later stores do not show in the copy
}

func (h *Heap) clone(c *Cell) *Cell {
	at := c.Address.Origin
	if a := c.content.Only(); a != nil && a.Payload().Kind == Pointer {
		at = a.Payload().Origin
	}
	clone := h.newCell(c.content, at)
	clone.vague, clone.length, clone.changed = c.vague, c.length, len(c.parts) > 0
	for _, p := range c.parts {
		h.Spend()
		copied := h.part(clone, p.name, p.Field)
		copied.content, copied.epoch = h.load(p), p.epoch
	}
	return clone
}

// store makes c hold v on the present paths, and leaves it as it is on the others.
func (h *Heap) store(c *Cell, v Value) {
	if h.Strict {
		h.noteStore(c, v)
	}
	h.remember(c)
	for _, p := range c.parts {
		h.store(p, h.project(v, p))
	}
	switch {
	case c.path == h.Path: // there are no others
		c.content, c.changed, c.epoch = v, false, h.epoch
	case h.Watcher == nil && !h.Strict && isVagueScalar(c, v):
		c.content = havoc() // to keep each case apart would cost much, and tell nothing
	default:
		c.content = h.Choose(h.Path, v, c.content)
		if c.content.Only() == h.tooMany {
			c.content = h.Choose(h.Path, v, c.content) // only the older values are lost
		}
	}
	for p := c.Parent; p != nil && !p.changed; p = p.Parent {
		h.remember(p)
		p.changed = true
	}
	if v.Any(isReference) {
		h.oldestStore = min(h.oldestStore, c.born)
		h.stored(v)
	}
}

// isVagueScalar reports whether c is a number or a flag that is not known before a store of v, or not after it.
func isVagueScalar(c *Cell, v Value) bool {
	isVague := v.IsVague() || c.content.IsVague()
	return c.isScalar() && isVague && !v.Any(isReference)
}

func (h *Heap) stored(v Value) {
	if h.OnStore != nil && h.Watcher == nil {
		h.OnStore(v)
	}
}

// isReference reports whether a is more than a number, a string or nothing.
func isReference(a *Atom) bool { return a.Kind > Text }
