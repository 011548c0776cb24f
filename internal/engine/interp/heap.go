package interp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A Cell is a variable, a field or an element. The parts of a struct or
// container get cells of their own when they are first used.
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

	clock       int
	floor       int // on the clock: changes to older cells can be undone
	undo        []change
	oldestStore int
	private     bool // so are the cells that are being made
	starved     bool // the running goroutine has found a channel empty
	globals     map[ir.Ref]*Cell

	// For a strict run:
	oldestEscape int
	earlyStores  int             // counts the stores to an escaped cell by the function that has made it
	blindStores  map[string]bool // the standard fields that it has stored to, in a struct that it has not made

	// An epoch ends when code that the run has not seen may have run.
	epoch   int
	entered map[*ir.Func]bool // the functions whose stores the heap shows
	history []*ir.Func        // those, in order
}

func (h *Heap) initHeap(onHandler func(*Atom)) {
	h.clock, h.OnEscape, h.onHandler = beforeRun, func(*Atom) {}, onHandler
	h.entered, h.globals, h.blindStores = map[*ir.Func]bool{}, map[ir.Ref]*Cell{}, map[string]bool{}
}

// Parts are the fields of an object that a model makes.
type Parts map[string]Value

func (h *Heap) newCell(content Value, at Origin) *Cell {
	h.clock++
	c := &Cell{content: content, born: h.clock, epoch: h.epoch, path: h.Path, private: h.private, length: -1}
	c.Address = Atom{Kind: Pointer, Cell: c, Origin: at}
	return c
}

// NewObject returns a new variable with the given parts, for the models to keep their state in.
func (h *Heap) NewObject(at Origin, parts Parts) *Cell {
	c := h.newCell(h.Zero.Value(), at)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		h.part(c, name, nil).content = parts[name]
		h.stored(parts[name])
	}
	return c
}

// Target returns the cell that a points to, or nil if there is none to follow.
func (h *Heap) Target(a *Atom) *Cell {
	switch a = a.Payload(); {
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
	if c.path, c.widened = cond.Always, a.CutShort; !a.shared {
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
	p := &Cell{Parent: c, name: name, Field: field, born: c.born, epoch: c.epoch, path: c.path, vague: c.vague, private: c.private, widened: c.widened, length: -1}
	p.Address, p.escape = Atom{Kind: Pointer, Cell: p}, degreeOfPart(field, c.escape)
	if p.content = h.project(c.content, p); c.vague && p.isScalar() && !p.isFinal() {
		p.content = havoc()
	}
	c.parts = append(c.parts, p)
	return p
}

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
	part := &Atom{Provenance: Provenance{Why: "the field " + field.Name + " is set out of sight", CutShort: of.CutShort, Given: of.Given && !field.Std, Unwrapped: of.Unwrapped}}
	if of.CutShort {
		part.Why = of.Why
	}
	return part.Value()
}

// Get returns the named part of what a points to.
func (h *Heap) Get(a *Atom, name string) Value {
	if a.Kind == Lazy {
		var nodes []*graph.Node
		for _, l := range h.Labels(a) {
			nodes = append(nodes, l.Part(name))
		}
		if c := a.Cell; c == nil || !slices.ContainsFunc(c.parts, func(p *Cell) bool { return p.name == name }) {
			return NewLazy(nodes...).Value()
		}
	}
	if c := h.Target(a); c != nil {
		return h.readPart(h.part(c, name, nil))
	}
	return a.Payload().Value()
}

// Set stores to the named part of what a points to.
func (h *Heap) Set(a *Atom, name string, v Value) {
	if c := h.Target(a); c != nil {
		h.store(h.part(c, name, nil), v)
	}
}

// Setting returns a field of a standard struct that the run has made, which code out of sight may also set.
func (h *Heap) Setting(a *Atom, name string) Value {
	if a.Payload().Kind != Pointer {
		return h.Zero.Value()
	}
	c := h.part(a.Payload().Cell, name, settingField)
	if a.Payload().Cell.escape >= ir.Reflected {
		return h.orChanged(c)
	}
	return h.load(c)
}

var settingField = func() *ir.Field {
	u := &ir.Unit{Types: []*ir.Type{{}}, Fields: []*ir.Field{{Name: "of a request", Std: true}}}
	u.Link()
	return u.Fields[0]
}()

// Clone returns a pointer to a copy of the struct that a points to.
func (h *Heap) Clone(a *Atom) *Atom {
	if c := h.Target(a); c != nil {
		return &h.clone(c).Address
	}
	return a
}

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

func (h *Heap) store(c *Cell, v Value) {
	if h.Strict {
		h.noteStore(c, v)
	}
	h.remember(c)
	for _, p := range c.parts {
		h.store(p, h.project(v, p))
	}
	switch {
	case c.path == h.Path:
		c.content, c.changed, c.epoch = v, false, h.epoch
	case h.Watcher == nil && !h.Strict && isVagueScalar(c, v):
		c.content = havoc() // to keep each case apart would cost much, and tell nothing
	default:
		if c.content = h.Choose(h.Path, v, c.content); c.content.Only() == h.tooMany {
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

// Privately runs body, whose objects no code outside the run will store to.
func (h *Heap) Privately(body func()) {
	outer := h.private
	h.private = true
	body()
	h.private = outer
}

// Address returns the address of the named field of what a points to.
func (h *Heap) Address(a *Atom, name string) Value {
	return h.part(h.Target(a), name, nil).Address.Value()
}
