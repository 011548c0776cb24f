package interp

import (
	"strconv"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// Slices, maps and channels are cells whose parts are named by their keys. An
// element whose key is not known gets a name that starts with anyKey.

const anyKey = "?"

// keyName returns the name of the part that a key selects.
func keyName(key *Atom) string {
	switch {
	case !key.IsConstant():
		return anyKey
	case key.Kind == Text:
		return "=" + key.Text
	}
	return strconv.FormatInt(key.N, 10)
}

// hasAnyKey reports whether c is an element whose key is not known.
func (c *Cell) hasAnyKey() bool { return strings.HasPrefix(c.name, anyKey) }

// nextAnyKey returns the name for a new element of c whose key is not known.
func (c *Cell) nextAnyKey() string { return anyKey + strconv.Itoa(len(c.parts)) }

// candidates returns the elements of c that the key name may select.
func (h *Heap) candidates(c *Cell, name string) []*Cell {
	for _, o := range c.content { // an array that was copied whole
		if o.Kind == Pointer {
			for _, p := range o.Cell.parts {
				h.part(c, p.name, nil)
			}
		}
	}
	var found []*Cell
	for _, p := range c.parts {
		if name == anyKey || p.name == name || p.hasAnyKey() {
			found = append(found, p)
		}
	}
	return found
}

// among returns the address of any one of cells.
func (h *Heap) among(cells []*Cell) Value {
	addresses := make([]*Atom, len(cells))
	for i, c := range cells {
		addresses[i] = &c.Address
	}
	return h.oneOf(addresses)
}

// Elements returns what the slice a holds, and whether that is all of it, in order.
func (h *Heap) Elements(a *Atom) (all []Value, exact bool) {
	a = a.Payload()
	switch {
	case a.Kind == Zero:
		return nil, true
	case a.Kind == Lazy:
		var nodes []*graph.Node
		for _, l := range h.Labels(a) {
			nodes = append(nodes, l.Inside())
		}
		return []Value{NewLazy(nodes...).Value()}, false
	case a.Kind != Pointer || a.Cell.content.Any((*Atom).IsUnknown):
		return []Value{nil}, false
	case a.Cell.escape != ir.Private || a.Cell.length < 0:
		for _, p := range h.candidates(a.Cell, anyKey) {
			all = append(all, h.load(p))
		}
		if a.Cell.escape != ir.Private {
			all = append(all, nil) // for those that other code adds
		}
		return all, false
	}
	for i := range a.Cell.length {
		all = append(all, h.load(h.part(a.Cell, strconv.Itoa(i), nil)))
	}
	return all, true
}

// newSlice is the reverse of [Heap.Elements].
func (h *Heap) newSlice(all []Value, exact bool) Value {
	if len(all) > bound.Elements {
		h.escapeAll(all, ir.Shared)
		return h.tooLong.Value()
	}
	c, prefix := h.newCell(h.Zero.Value(), Origin{}), anyKey
	if exact {
		c.length, prefix = len(all), ""
	}
	for i, v := range all {
		h.part(c, prefix+strconv.Itoa(i), nil).content = v
	}
	return c.Address.Value()
}

// makeContainer returns an empty map or channel, or a slice of some length.
func (h *Heap) makeContainer(length Value) Value {
	c := h.newCell(h.Zero.Value(), Origin{})
	if n, ok := length.number(); ok && n >= 0 && n <= bound.Elements {
		c.length = int(n)
	}
	return c.Address.Value()
}

// slice returns of[low:high]. In an ordinary run a part of a slice has elements of its own.
func (h *Heap) slice(in *ir.Instr, of, low, high Value) Value {
	return h.Map(of, func(a *Atom) Value {
		if a.Kind == Bytes {
			return (&Atom{Kind: Bytes, Inexact: a.Inexact || in.Flags&ir.Trims != 0}).Value()
		}
		if a.Kind != Pointer {
			return a.Value()
		}
		if in.N >= 0 && in.N <= bound.Elements {
			a.Cell.length, a.Cell.full = int(in.N), true
		}
		if low.Only() == h.Zero && in.Flags&ir.Trims == 0 {
			return a.Value()
		}
		if h.Strict { // the graph takes all slices of an array for one
			h.Escape(a.Value(), ir.Shared)
			return nil
		}
		all, exact := h.Elements(a)
		from, hasFrom := low.number()
		to, hasTo := high.number()
		if in.Flags&ir.Trims == 0 {
			to, hasTo = int64(len(all)), true
		}
		isKnown := exact && hasFrom && hasTo
		isInRange := 0 <= from && from <= to && to <= int64(len(all))
		if isKnown && isInRange {
			return h.newSlice(all[from:to], true)
		}
		return h.newSlice(all, false)
	})
}

// copyElements is the built-in function copy.
func (h *Heap) copyElements(dst, src Value) {
	h.escapeAll([]Value{dst, src}, ir.Shared)
	h.Each(dst, func(to *Atom) {
		if to.Kind != Pointer {
			return
		}
		h.Each(src, func(from *Atom) {
			all, exact := h.Elements(from)
			for i, v := range all {
				name := strconv.Itoa(i)
				if !exact || to.Cell.length < 0 {
					name = to.Cell.nextAnyKey()
				}
				h.store(h.part(to.Cell, name, nil), v)
			}
		})
		h.changeFamily(to.Cell, anySlice)
	})
}

func (h *Heap) length(of Value) Value {
	return h.derived(of, func(a *Atom) Value {
		a = a.Payload()
		switch {
		case a.Kind == Zero:
			return a.Value()
		case a.Kind == Pointer && a.Cell.length >= 0:
			return h.Integer(int64(a.Cell.length)).Value()
		}
		return nil
	})
}
