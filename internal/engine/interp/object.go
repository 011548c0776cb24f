package interp

import (
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// How models use the heap. They name the parts of their objects, and have no instruction or register.

// Parts are the fields of an object that a model makes.
type Parts map[string]Value

// NewObject returns a new variable with the given parts, for the models to keep their state in.
func (h *Heap) NewObject(at Origin, parts Parts) *Cell {
	c := h.newCell(h.Zero.Value(), at)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		h.part(c, name, nil).content = parts[name]
		h.stored(parts[name])
	}
	return c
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

// Clone returns a pointer to a copy of the struct that a points to.
func (h *Heap) Clone(a *Atom) *Atom {
	if c := h.Target(a); c != nil {
		return &h.clone(c).Address
	}
	return a
}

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

// settingField stands for each field that [Heap.Setting] reads: a standard one that holds no stream.
var settingField = func() *ir.Field {
	u := &ir.Unit{Types: []*ir.Type{{}}, Fields: []*ir.Field{{Name: "of a request", Std: true}}}
	u.Link()
	return u.Fields[0]
}()
