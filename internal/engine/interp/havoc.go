package interp

import (
	"slices"
	"strconv"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// What code that the run does not follow may do to the heap.

// Yield says that any code may run now, as it may before a handler or a callback does.
func (m *Machine) Yield() { m.epoch++ }

func havoc() Value {
	return (&Atom{Mystery: Mystery{Why: "code out of sight may have changed it", role: havocked}}).Value()
}

// Havoc makes the flags and numbers behind v unknown, and with streams set the streams too.
func (m *Machine) Havoc(v Value, streams bool) {
	if m.Strict { // where v escapes
		return
	}
	for _, o := range v {
		if a := o.Payload(); a.Kind == Pointer {
			if c := a.Cell; c.Field == nil && len(c.parts) == 0 && !a.Made.IsValid() && !c.content.Any(isReference) {
				m.store(c, havoc()) // a variable that holds no stream
			}
			m.havocCell(a.Cell, streams && o.Kind == Pointer, 1)
		}
	}
}

// forget is Havoc for a pointer that leaves in an interface, where its methods may be called.
func (m *Machine) forget(v Value) {
	m.Havoc(v, false)
	for _, o := range v {
		if a := o.Payload(); a.Kind == Pointer && m.Watcher == nil {
			for _, p := range a.Cell.parts {
				m.remember(p)
				p.epoch = -1
			}
		}
	}
}

// overwrite adds an unknown value, or else nil, to what each variable or element behind v may hold.
func (m *Machine) overwrite(v Value, clears bool) {
	m.Each(v, func(a *Atom) {
		if a = a.Payload(); a.Kind != Pointer {
			return
		}
		m.Escape(a.Value(), ir.Shared)
		cells := slices.Clone(a.Cell.parts)
		if len(cells) == 0 {
			cells = []*Cell{a.Cell}
		} else if cells[0].Field == nil && a.Cell.length < 0 {
			cells = append(cells, m.part(a.Cell, anyKey+strconv.Itoa(len(cells)), nil))
		}
		other := m.Zero
		if !clears {
			other = NewUnknown("a function of the standard library may have replaced it")
		}
		m.mayStore(cells, other)
		m.changeArray(a.Cell, nil)
	})
}

func (m *Machine) mayStore(cells []*Cell, a *Atom) {
	for _, c := range cells {
		m.store(c, m.Choose(m.Conds.Fresh(), a.Value(), m.load(c)))
	}
}

func (m *Machine) havocCell(c *Cell, streams bool, pointers int) {
	m.Spend()
	if m.Watcher != nil && c.born <= m.floor {
		return // what a method hands to a log or a lock does not change how it treats the bytes
	}
	c.vague = true
	if c.isFinal() && c.isScalar() {
		return
	}
	if c.isScalar() && !c.content.Any(isReference) || streams && c.Field != nil && c.Field.TypeOf().Class == ir.Interface {
		m.store(c, havoc())
		return
	}
	for _, p := range c.parts {
		m.havocCell(p, streams, pointers)
	}
	for _, o := range c.content {
		if o.Kind == Pointer && pointers > 0 && !o.Cell.vague {
			m.havocCell(o.Cell, false, pointers-1)
		}
	}
}

// Age treats the struct behind a as one whose methods may have been called: its flags, and what is
// still zero, may have any value. A number that its maker has set is a setting, and stays.
func (m *Machine) Age(a *Atom) {
	if m.Strict {
		m.Escape(a.Value(), ir.Shared)
		return
	}
	var age func(c *Cell, depth int)
	age = func(c *Cell, depth int) {
		if c.vague || depth == 0 {
			return
		}
		c.vague = true
		if c.isScalar() && !c.content.Any(func(a *Atom) bool { return a.N > 1 || isReference(a) }) {
			c.content = havoc()
		}
		for _, p := range c.parts {
			age(p, depth)
		}
		for _, o := range c.content {
			if o.Payload().Kind == Pointer {
				age(o.Payload().Cell, depth-1)
			}
		}
	}
	if a = a.Payload(); a.Kind == Pointer {
		const depth = 4
		age(a.Cell, depth)
	}
}
