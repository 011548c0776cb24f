package flow

import (
	"strconv"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// Slices, maps and channels are cells whose parts are named by their keys. An
// element whose key is not known gets a name that starts with anyKey.

const anyKey = "?"

func keyName(key *atom) string {
	switch {
	case !key.isConstant():
		return anyKey
	case key.kind == text:
		return "=" + key.text
	}
	return strconv.FormatInt(key.n, 10)
}

// elem returns the address of container[key].
func (r *run) elem(f *frame, in *ir.Instr, container, key value) value {
	return r.mapped(container, func(a *atom) value {
		c := r.target(a)
		if c == nil {
			return a.value()
		}
		return r.mapped(key, func(key *atom) value {
			name, storing := keyName(key), in.Flags&ir.Storing != 0
			switch {
			case len(c.parts) > maxElements:
				return r.tooLong.value()
			case c.content.any(func(a *atom) bool { return a.isUnknown() || a.kind == pending }) && !storing:
				element := r.newCell(nil, origin{})
				if a := c.content.only(); a != nil && a.open {
					element.content = r.openValue(f.typ(in), f.origin(in))
				}
				return r.among(append(r.candidates(c, name), element))
			case name == anyKey && storing:
				return r.part(c, anyKey+strconv.Itoa(len(c.parts)), nil).address.value()
			case name != anyKey && (storing || c.length >= 0):
				f.progress++
				return r.part(c, name, nil).address.value()
			}
			found := r.candidates(c, name)
			if len(found) == 0 {
				r.starved = true
				return r.newCell(r.zero.value(), origin{}).address.value()
			}
			return r.among(found)
		})
	})
}

// candidates returns the elements of c that the key name may select.
func (r *run) candidates(c *cell, name string) []*cell {
	for _, o := range c.content { // an array that was copied whole
		if o.kind == pointer {
			for _, p := range o.cell.parts {
				r.part(c, p.name, nil)
			}
		}
	}
	var found []*cell
	for _, p := range c.parts {
		if name == anyKey || p.name == name || p.name[:1] == anyKey {
			found = append(found, p)
		}
	}
	return found
}

// among returns the address of any one of cells.
func (r *run) among(cells []*cell) value {
	var sum value
	rest := cond.Always
	for i, c := range cells {
		when := rest
		if i < len(cells)-1 {
			when = r.conds.And(rest, r.conds.Fresh())
		}
		sum, rest = append(sum, option{when, &c.address}), r.conds.AndNot(rest, when)
	}
	return r.settle(sum)
}

// elements returns what the slice a holds, and whether that is all of it, in order.
func (r *run) elements(a *atom) (all []value, exact bool) {
	a = a.payload()
	switch {
	case a.kind == zero:
		return nil, true
	case a.kind != pointer || a.cell.content.any(func(a *atom) bool { return a.isUnknown() || a.kind == pending }):
		return []value{nil}, false
	case a.cell.length < 0:
		for _, p := range r.candidates(a.cell, anyKey) {
			all = append(all, r.load(p))
		}
		return all, false
	}
	for i := range a.cell.length {
		all = append(all, r.load(r.part(a.cell, strconv.Itoa(i), nil)))
	}
	return all, true
}

// newSlice is the reverse of elements.
func (r *run) newSlice(all []value, exact bool) value {
	if len(all) > maxElements {
		return r.tooLong.value()
	}
	c, prefix := r.newCell(r.zero.value(), origin{}), anyKey
	if exact {
		c.length, prefix = len(all), ""
	}
	for i, v := range all {
		r.part(c, prefix+strconv.Itoa(i), nil).content = v
	}
	return c.address.value()
}

func (r *run) makeContainer(length value) value {
	c := r.newCell(r.zero.value(), origin{})
	if n := length.only(); n != nil && n.isConstant() && n.n >= 0 && n.n <= maxElements {
		c.length = int(n.n)
	}
	return c.address.value()
}

func (r *run) slice(in *ir.Instr, of, low, high value) value {
	return r.mapped(of, func(a *atom) value {
		if a.kind == bytes {
			return (&atom{kind: bytes, flag: a.flag || in.Flags&ir.Trims != 0}).value()
		}
		if a.kind != pointer {
			return a.value()
		}
		if in.N >= 0 && in.N <= maxElements {
			a.cell.length = int(in.N)
		}
		if low.only() == r.zero && in.Flags&ir.Trims == 0 {
			return a.value()
		}
		all, exact := r.elements(a)
		from, to := low.only(), high.only()
		if in.Flags&ir.Trims == 0 {
			to = r.integer(int64(len(all)))
		}
		if exact && from != nil && to != nil && from.isConstant() && to.isConstant() && 0 <= from.n && from.n <= to.n && to.n <= int64(len(all)) {
			return r.newSlice(all[from.n:to.n], true)
		}
		return r.newSlice(all, false)
	})
}

func (r *run) append(head, tail value) value {
	return r.mapped(head, func(a *atom) value {
		return r.mapped(tail, func(b *atom) value {
			first, exact := r.elements(a)
			second, alsoExact := r.elements(b)
			return r.newSlice(append(first, second...), exact && alsoExact)
		})
	})
}

func (r *run) copyElements(dst, src value) {
	r.each(dst, func(to *atom) {
		if to.kind != pointer {
			return
		}
		r.each(src, func(from *atom) {
			all, exact := r.elements(from)
			for i, v := range all {
				name := strconv.Itoa(i)
				if !exact || to.cell.length < 0 {
					name = anyKey + strconv.Itoa(len(to.cell.parts))
				}
				r.store(r.part(to.cell, name, nil), v)
			}
		})
	})
}

func (r *run) length(of value) value {
	return r.derived(of, func(a *atom) value {
		switch a = a.payload(); {
		case a.kind == zero:
			return a.value()
		case a.kind == pointer && a.cell.length >= 0:
			return r.integer(int64(a.cell.length)).value()
		}
		return nil
	})
}

// sharedPut is the Store of a sync.Map or an atomic value.
func (r *run) sharedPut(container, key, v value) {
	r.each(container, func(a *atom) {
		if c := r.target(a); c != nil && len(c.parts) < maxElements {
			r.each(key, func(key *atom) {
				name := keyName(key.payload())
				if name == anyKey {
					name += strconv.Itoa(len(c.parts))
				}
				r.store(r.part(c, name, nil), v)
			})
		}
	})
}

// sharedGet is their Load. Other goroutines store there too, so it may give anything.
func (r *run) sharedGet(container, key value) value {
	return r.mapped(container, func(a *atom) value {
		if a.kind != pointer {
			return nil
		}
		return r.mapped(key, func(key *atom) value {
			other := r.newCell(nil, origin{})
			return r.deref(r.among(append(r.candidates(a.cell, keyName(key.payload())), other)))
		})
	})
}

// contextValue looks for key in a context that context.WithValue made.
func (r *run) contextValue(site *callSite, ctx, key value) value {
	return r.mapped(ctx, func(a *atom) value {
		have, want := r.get(a, "key").only(), key.only()
		switch {
		case have == nil || want == nil || have.kind != box || want.kind != box || !have.inner.isConstant() || !want.inner.isConstant():
			return nil
		case have.typ.ID == want.typ.ID && have.inner == want.inner:
			return r.get(a, "value")
		}
		return nth(r.invoke(site, r.get(a, "parent"), "Value", []value{key}), 0)
	})
}
