package interp

import "github.com/zcvet/zcvet/internal/engine/ir"

// Each slice has elements of its own, though append may leave two with one array. After
//
//	a := append(base, f)
//	b := append(base, counted(f))
//
// a may end in the wrapper too. An ordinary run takes it not to. A strict one keeps the slices
// that may share an array in a family, and a store through one makes the others uncertain.

// sharing is what a strict run knows of the array behind a slice.
type sharing struct {
	family   *[]*Cell
	full     bool // it has no room, so append makes a new array
	extended bool // append has written past its end
}

func (h *Heap) append(head, tail Value) Value {
	return h.Map(head, func(a *Atom) Value {
		return h.Map(tail, func(b *Atom) Value {
			first, exact := h.Elements(a)
			second, alsoExact := h.Elements(b)
			if len(first)+len(second) == 0 && a == h.Zero {
				return a.Value()
			}
			longer := h.newSlice(append(first, second...), exact && alsoExact)
			if h.Strict && a != h.Zero {
				h.share(a, longer)
			}
			return longer
		})
	})
}

// share notes that append has made result of a slice.
func (h *Heap) share(of *Atom, result Value) {
	if of.Kind != Pointer || result.Only().Kind != Pointer || of.Cell.escape != ir.Private { // the graph knows its family
		h.escapeAll([]Value{of.Value(), result}, ir.Shared)
		return
	}
	head, longer := of.Cell, result.Only().Cell
	if head.full {
		return
	}
	if head.family == nil {
		head.family = &[]*Cell{head}
	}
	if head.extended {
		// This append overwrites what an earlier one has put after head, which only the longer slices show.
		mayBeLonger := func(other *Cell) bool { return head.length < 0 || other.length < 0 || other.length > head.length }
		h.changeFamily(head, mayBeLonger)
	}
	head.extended, longer.family = true, head.family
	*head.family = append(*head.family, longer)
}

// changeFamily notes a store through the slice c. It makes the elements of each other slice of its family uncertain, if that mayShow it.
func (h *Heap) changeFamily(c *Cell, mayShow func(*Cell) bool) {
	if c.family == nil {
		return
	}
	for _, other := range *c.family {
		h.Spend()
		if other != c && mayShow(other) {
			h.mayStore(other.parts, NewUnknown("it may be replaced through another slice of the same array"))
		}
	}
}

func anySlice(*Cell) bool { return true }
