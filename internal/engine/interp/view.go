package interp

// Each slice has elements of its own, though several may share an array. A store
// through one of those makes the elements of the others uncertain.

// A view is a slice that may share its array.
type view struct {
	array   *[]*Cell // all the slices of the array
	covered bool     // another may go on past its end, where append writes
	roomy   bool     // it may have room to grow
}

func (v *view) isCovered() bool { return v != nil && v.covered }

// viewOf returns part, a new slice, as one of the array behind whole.
func (h *Heap) viewOf(whole *Atom, part Value, covered bool) Value {
	if whole.Kind != Pointer || part.Only().Kind != Pointer {
		return part
	}
	from, c := whole.Cell, part.Only().Cell
	if from.view == nil {
		from.view = &view{array: &[]*Cell{from}}
	}
	*from.view.array = append(*from.view.array, c)
	c.view = &view{from.view.array, covered || from.view.covered, covered || from.view.roomy}
	return part
}

// extend returns longer, which append has made of head.
func (h *Heap) extend(head *Atom, longer Value) Value {
	a := longer.Only()
	if a.Kind != Pointer {
		return longer
	}
	if head.Kind != Pointer || head.Cell.view == nil || !head.Cell.view.roomy {
		a.Cell.view = &view{array: &[]*Cell{a.Cell}, roomy: true}
		return longer
	}
	c := head.Cell
	if c.view.covered {
		h.changeArray(c, func(other *Cell) bool { return c.length < 0 || other.length < 0 || other.length > c.length })
	}
	h.viewOf(head, longer, false)
	c.view.covered = true
	return longer
}

// changeArray notes a store through the slice c, which the others that reach accepts may show. A nil reach accepts all.
func (h *Heap) changeArray(c *Cell, reach func(*Cell) bool) {
	if c == nil || c.view == nil {
		return
	}
	for _, other := range *c.view.array {
		if h.Spend(); other != c && (reach == nil || reach(other)) {
			h.mayStore(other.parts, NewUnknown("it may be replaced through another slice of the same array"))
		}
	}
}
