package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// elem returns the address of container[key].
func (m *Machine) elem(f *frame, in *ir.Instr, container, key Value) Value {
	return m.Map(container, func(a *Atom) Value {
		c := m.Target(a)
		if c == nil {
			return a.Value()
		}
		return m.Map(key, func(key *Atom) Value {
			if m.Strict {
				return m.elemStrictly(f, in, c, keyName(key))
			}
			return m.elemOrdinarily(f, in, c, keyName(key))
		})
	})
}

// elemOrdinarily returns the address of c[name] in an ordinary run. A load with an unknown key may see any element.
// A store with one adds an element, since nothing says which it replaces.
func (m *Machine) elemOrdinarily(f *frame, in *ir.Instr, c *Cell, name string) Value {
	storing := in.Flags&ir.Storing != 0
	switch {
	case len(c.parts) > bound.Elements:
		return m.tooLong.Value()
	case c.content.Any((*Atom).IsUnknown) && !storing: // it was made outside the run, with other elements
		other := m.newCell(m.callersElement(f, in, c), Origin{})
		return m.among(append(m.candidates(c, name), other))
	case name == anyKey && storing:
		return m.part(c, c.nextAnyKey(), nil).Address.Value()
	case name != anyKey && (storing || c.length >= 0):
		f.progress++
		return m.part(c, name, nil).Address.Value()
	}
	if found := m.candidates(c, name); len(found) > 0 {
		return m.among(found)
	}
	m.starved = true // if it is a channel, a later send may fill it
	none := m.newCell(m.Zero.Value(), Origin{})
	none.epoch = c.epoch // code outside the run may have added one
	return none.Address.Value()
}

// elemStrictly returns the address of c[name]. A container is followed exactly as long as its keys are constants.
func (m *Machine) elemStrictly(f *frame, in *ir.Instr, c *Cell, name string) Value {
	storing := in.Flags&ir.Storing != 0
	hasParts := f.typ(in).Class == ir.Struct || f.typ(in).Class == ir.Container // all[i].r = x
	isExact := name != anyKey && !slices.ContainsFunc(c.parts, (*Cell).hasAnyKey)
	mayWriteAnywhere := !isExact && (storing || hasParts)
	if mayWriteAnywhere || len(c.parts) > bound.Elements {
		m.Escape(c.Address.Value(), ir.Shared)
	}
	if isExact && c.length >= 0 {
		f.progress++
	}

	if c.escape != ir.Private || c.content.IsVague() { // the graph answers for the element
		other := m.newCell(m.callersElement(f, in, c), Origin{})
		other.anyElement, other.escape, other.born = true, max(c.escape, ir.Shared), beforeRun
		return other.Address.Value()
	}
	if isExact && (storing || c.length >= 0) {
		return m.part(c, name, nil).Address.Value()
	}
	if storing { // under a Watcher, where nothing escapes
		return m.part(c, anyKey, nil).Address.Value()
	}
	missing := m.newCell(m.Zero.Value(), Origin{}).Address.Value() // a missing key, or an element that was never set
	isMissing, found := m.Conds.Fresh(), m.candidates(c, name)
	if len(found) == 0 {
		return missing
	}
	return m.Choose(isMissing, missing, m.among(found))
}

// callersElement returns what an element most likely is, if a caller out of sight supplies the container c. Otherwise it returns nil.
func (m *Machine) callersElement(f *frame, in *ir.Instr, c *Cell) Value {
	if a := c.content.Only(); a != nil && a.Given && f.typ(in).Carries {
		return m.OpenValue(f.typ(in), f.origin(in))
	}
	return nil
}
