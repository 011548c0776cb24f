package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// What an ordinary run takes code that it does not follow to do to the heap. To havoc a variable is to make it unknown:
//
//	conf := &config{}
//	json.Unmarshal(data, conf)
//	if conf.count { r = &counter{r} } // the flag was zero, and may now be set

// Yield says that any code may run now, as it may before a handler or a callback does.
func (h *Heap) Yield() { h.epoch++ }

func havoc() Value {
	return unknown(Provenance{Why: "code out of sight may have changed it", role: havocked})
}

// Havoc makes the flags and numbers behind v unknown, and with streams set the streams too.
func (h *Heap) Havoc(v Value, streams bool) {
	if h.Strict { // v escapes instead
		return
	}
	for _, o := range v {
		if a := o.Payload(); a.Kind == Pointer {
			c := a.Cell
			isVariable := c.Field == nil && len(c.parts) == 0 && !a.Made.IsValid()
			if isVariable && !c.content.Any(isReference) {
				h.store(c, havoc()) // a variable that holds no stream
			}
			h.havocCell(a.Cell, streams && o.Kind == Pointer, true)
		}
	}
}

func (h *Heap) havocAll(values []Value, streams bool) {
	for _, v := range values {
		h.Havoc(v, streams)
	}
}

// forget is Havoc for a pointer that leaves in an interface, where its methods may be called.
func (h *Heap) forget(v Value) {
	h.Havoc(v, false)
	for _, o := range v {
		if a := o.Payload(); a.Kind == Pointer && h.Watcher == nil {
			for _, p := range a.Cell.parts {
				h.remember(p)
				p.epoch = -1 // stale in every epoch
			}
		}
	}
}

// overwrite adds an unknown value, or else nil, to what each variable or element behind v may hold.
func (h *Heap) overwrite(v Value, clears bool) {
	h.Each(v, func(a *Atom) {
		a = a.Payload()
		if a.Kind != Pointer {
			return
		}
		h.Escape(a.Value(), ir.Shared)
		cells := slices.Clone(a.Cell.parts)
		if len(cells) == 0 {
			cells = []*Cell{a.Cell}
		} else if cells[0].Field == nil && a.Cell.length < 0 { // a map may also gain an element
			cells = append(cells, h.part(a.Cell, a.Cell.nextAnyKey(), nil))
		}
		other := h.Zero
		if !clears {
			other = NewUnknown("a function of the standard library may have replaced it")
		}
		h.mayStore(cells, other)
		h.changeFamily(a.Cell, anySlice)
	})
}

// mayStore adds a to what each of cells may hold.
func (h *Heap) mayStore(cells []*Cell, a *Atom) {
	for _, c := range cells {
		h.store(c, h.Choose(h.Conds.Fresh(), a.Value(), h.load(c)))
	}
}

// havocCell havocs c and its parts. With deep set, it also does the flags and numbers of what those point to.
func (h *Heap) havocCell(c *Cell, streams, deep bool) {
	h.Spend()
	if h.Watcher != nil && c.born <= h.floor {
		return // what a method hands to a log or a lock does not change how it treats the bytes
	}
	c.vague = true
	if c.isFinal() && c.isScalar() {
		return
	}
	isNumber := c.isScalar() && !c.content.Any(isReference)
	isStream := c.Field != nil && c.Field.TypeOf().Class == ir.Interface
	if isNumber || streams && isStream {
		h.store(c, havoc())
		return
	}
	for _, p := range c.parts {
		h.havocCell(p, streams, deep)
	}
	for _, o := range c.content {
		if o.Kind == Pointer && deep && !o.Cell.vague {
			h.havocCell(o.Cell, false, false)
		}
	}
}

// Age treats the struct behind a as one whose methods may have been called: its flags, and what is
// still zero, may have any value. A number that its maker has set is a setting, and stays.
func (h *Heap) Age(a *Atom) {
	if h.Strict {
		h.Escape(a.Value(), ir.Shared)
		return
	}
	if a := a.Payload(); a.Kind == Pointer {
		a.Cell.age()
	}
}

// age is [Heap.Age] for a cell, and all that it leads to.
func (c *Cell) age() {
	if c.vague {
		return
	}
	c.vague = true
	isSetting := func(a *Atom) bool { return a.N > 1 || isReference(a) } // 1 is also true
	if c.isScalar() && !c.content.Any(isSetting) {
		c.content = havoc()
	}
	for _, p := range c.parts {
		p.age()
	}
	for _, o := range c.content {
		if o.Payload().Kind == Pointer {
			o.Payload().Cell.age()
		}
	}
}
