package interp

import (
	"strconv"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// Slices, maps and channels are cells whose parts are named by their keys. An
// element whose key is not known gets a name that starts with anyKey.

const anyKey = "?"

func keyName(key *Atom) string {
	switch {
	case !key.IsConstant():
		return anyKey
	case key.Kind == Text:
		return "=" + key.Text
	}
	return strconv.FormatInt(key.N, 10)
}

// elem returns the address of container[key].
func (m *Machine) elem(f *frame, in *ir.Instr, container, key Value) Value {
	return m.Map(container, func(a *Atom) Value {
		c := m.Target(a)
		if c == nil {
			return a.Value()
		}
		return m.Map(key, func(key *Atom) Value {
			name, storing := keyName(key), in.Flags&ir.Storing != 0
			switch {
			case m.Strict:
				return m.elemStrictly(f, in, c, name)
			case len(c.parts) > maxElements:
				return m.tooLong.Value()
			case c.content.Any(func(a *Atom) bool { return a.IsUnknown() }) && !storing:
				element := m.newCell(nil, Origin{})
				if a := c.content.Only(); a != nil && a.Given && f.typ(in).Carries {
					element.content = m.OpenValue(f.typ(in), f.origin(in))
				}
				return m.among(append(m.candidates(c, name), element))
			case name == anyKey && storing:
				return m.part(c, anyKey+strconv.Itoa(len(c.parts)), nil).Address.Value()
			case name != anyKey && (storing || c.length >= 0):
				f.progress++
				return m.part(c, name, nil).Address.Value()
			}
			found := m.candidates(c, name)
			if len(found) == 0 {
				m.starved = true
				none := m.newCell(m.Zero.Value(), Origin{})
				none.epoch = c.epoch // code outside the run may have added one
				return none.Address.Value()
			}
			return m.among(found)
		})
	})
}

// candidates returns the elements of c that the key name may select.
func (m *Machine) candidates(c *Cell, name string) []*Cell {
	for _, o := range c.content { // an array that was copied whole
		if o.Kind == Pointer {
			for _, p := range o.Cell.parts {
				m.part(c, p.name, nil)
			}
		}
	}
	var found []*Cell
	for _, p := range c.parts {
		if name == anyKey || p.name == name || p.name[:1] == anyKey {
			found = append(found, p)
		}
	}
	return found
}

// among returns the address of any one of cells.
func (m *Machine) among(cells []*Cell) Value {
	addresses := make([]*Atom, len(cells))
	for i, c := range cells {
		addresses[i] = &c.Address
	}
	return m.oneOf(addresses)
}

// Elements returns what the slice a holds, and whether that is all of it, in order.
func (m *Machine) Elements(a *Atom) (all []Value, exact bool) {
	a = a.Payload()
	switch {
	case a.Kind == Zero:
		return nil, true
	case a.Kind == Lazy:
		var nodes []*graph.Node
		for _, l := range m.Labels(a) {
			nodes = append(nodes, l.Inside())
		}
		return []Value{NewLazy(nodes...).Value()}, false
	case a.Kind != Pointer || a.Cell.content.Any(func(a *Atom) bool { return a.IsUnknown() }):
		return []Value{nil}, false
	case a.Cell.escape != ir.Private:
		for _, p := range m.candidates(a.Cell, anyKey) {
			all = append(all, m.load(p))
		}
		return append(all, nil), false
	case a.Cell.length < 0:
		for _, p := range m.candidates(a.Cell, anyKey) {
			all = append(all, m.load(p))
		}
		return all, false
	}
	for i := range a.Cell.length {
		all = append(all, m.load(m.part(a.Cell, strconv.Itoa(i), nil)))
	}
	return all, true
}

// newSlice is the reverse of elements.
func (m *Machine) newSlice(all []Value, exact bool) Value {
	if len(all) > maxElements {
		m.escapeAll(all, ir.Shared)
		return m.tooLong.Value()
	}
	c, prefix := m.newCell(m.Zero.Value(), Origin{}), anyKey
	if exact {
		c.length, prefix = len(all), ""
	}
	for i, v := range all {
		m.part(c, prefix+strconv.Itoa(i), nil).content = v
	}
	return c.Address.Value()
}

func (m *Machine) makeContainer(length Value) Value {
	c := m.newCell(m.Zero.Value(), Origin{})
	if n := length.Only(); n != nil && n.IsConstant() && n.N >= 0 && n.N <= maxElements {
		c.length = int(n.N)
	}
	return c.Address.Value()
}

func (m *Machine) slice(in *ir.Instr, of, low, high Value) Value {
	return m.Map(of, func(a *Atom) Value {
		if a.Kind == Bytes {
			return (&Atom{Kind: Bytes, Inexact: a.Inexact || in.Flags&ir.Trims != 0}).Value()
		}
		if a.Kind != Pointer {
			return a.Value()
		}
		if in.N >= 0 && in.N <= maxElements {
			a.Cell.length = int(in.N)
		}
		if low.Only() == m.Zero && in.Flags&ir.Trims == 0 {
			return a.Value()
		}
		if m.Strict { // the graph takes all slices of an array for one
			m.Escape(a.Value(), ir.Shared)
			return nil
		}
		all, exact := m.Elements(a)
		from, to := low.Only(), high.Only()
		if in.Flags&ir.Trims == 0 {
			to = m.Integer(int64(len(all)))
		}
		if exact && from != nil && to != nil && from.IsConstant() && to.IsConstant() && 0 <= from.N && from.N <= to.N && to.N <= int64(len(all)) {
			return m.viewOf(a, m.newSlice(all[from.N:to.N], true), int(to.N) < len(all))
		}
		return m.viewOf(a, m.newSlice(all, false), in.Flags&ir.Trims != 0)
	})
}

func (m *Machine) append(head, tail Value) Value {
	return m.Map(head, func(a *Atom) Value {
		return m.Map(tail, func(b *Atom) Value {
			first, exact := m.Elements(a)
			second, alsoExact := m.Elements(b)
			if len(first)+len(second) == 0 && a == m.Zero {
				return a.Value()
			}
			longer := m.newSlice(append(first, second...), exact && alsoExact)
			if len(second) == 0 {
				return m.viewOf(a, longer, a.Kind == Pointer && a.Cell.view.isCovered())
			}
			return m.extend(a, longer)
		})
	})
}

func (m *Machine) copyElements(dst, src Value) {
	m.escapeAll([]Value{dst, src}, ir.Shared)
	m.Each(dst, func(to *Atom) {
		if to.Kind != Pointer {
			return
		}
		m.Each(src, func(from *Atom) {
			all, exact := m.Elements(from)
			for i, v := range all {
				name := strconv.Itoa(i)
				if !exact || to.Cell.length < 0 {
					name = anyKey + strconv.Itoa(len(to.Cell.parts))
				}
				m.store(m.part(to.Cell, name, nil), v)
			}
		})
		m.changeArray(to.Cell, nil)
	})
}

func (m *Machine) length(of Value) Value {
	return m.derived(of, func(a *Atom) Value {
		switch a = a.Payload(); {
		case a.Kind == Zero:
			return a.Value()
		case a.Kind == Pointer && a.Cell.length >= 0:
			return m.Integer(int64(a.Cell.length)).Value()
		}
		return nil
	})
}

// sharedPut is the Store of a sync.Map or an atomic value.
func (m *Machine) sharedPut(container, key, v Value) {
	m.escapeAll([]Value{key, v}, ir.Shared)
	m.Each(container, func(a *Atom) {
		if c := m.Target(a); c != nil && len(c.parts) < maxElements {
			m.Each(key, func(key *Atom) {
				name := keyName(key.Payload())
				if name == anyKey {
					name += strconv.Itoa(len(c.parts))
				}
				m.store(m.part(c, name, nil), v)
			})
		}
	})
}

// sharedGet is their Load. Other goroutines store there too, so it may give anything.
func (m *Machine) sharedGet(container, key Value) Value {
	return m.Map(container, func(a *Atom) Value {
		if a.Kind != Pointer {
			return nil
		}
		return m.Map(key, func(key *Atom) Value {
			other := m.newCell(nil, Origin{})
			return m.deref(m.among(append(m.candidates(a.Cell, keyName(key.Payload())), other)), m.load)
		})
	})
}

// contextValue looks for key in a context that context.WithValue made.
func (m *Machine) contextValue(site *Site, ctx, key Value) Value {
	return m.Map(ctx, func(a *Atom) Value {
		have, want := m.Get(a, "key").Only(), key.Only()
		switch {
		case have == nil || want == nil || have.Kind != Box || want.Kind != Box || !have.Inner.IsConstant() || !want.Inner.IsConstant():
			return nil
		case have.Type.ID == want.Type.ID && have.Inner == want.Inner:
			return m.Get(a, "value")
		}
		return Nth(m.Invoke(site, m.Get(a, "parent"), "Value", []Value{key}), 0)
	})
}
