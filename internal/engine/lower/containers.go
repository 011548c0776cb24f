package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// The elements of slices, maps and channels.

// elemOf returns the type of the elements of t, or of what t points to, or nil if that has none.
func elemOf(t types.Type) types.Type {
	if ptr, ok := t.Underlying().(*types.Pointer); ok {
		t = ptr.Elem()
	}
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

// elem computes the address of an element, if the container is of interest.
func (f *function) elem(v, container, key ssa.Value) *draft {
	elem := elemOf(container.Type())
	if f.reg(container) == 0 || elem == nil {
		return nil
	}
	isRegistry := shape.IsAny(elem) && !isSlice(container.Type())
	if !f.Shapes.Carries(elem) && !isRegistry {
		return nil
	}
	d := f.compute(v, ir.Elem, f.reg(container), f.reg(key))
	d.typ = elem
	return d
}

// element lowers v = container[key], or a receive or a step of a range if key is nil.
func (f *function) element(v, container, key ssa.Value) {
	if d := f.elem(nil, container, key); d != nil {
		f.load(v, d.Dst)
	} else if _, tuple := v.Type().(*types.Tuple); !tuple {
		f.opaque(v)
	}
}

// insert lowers container[key] = value, or a send if key is nil.
func (f *function) insert(container, key, value ssa.Value) {
	if isHeader(container) && isNil(value) {
		f.deleteKey(container, key)
	} else if isHeader(container) {
		f.emit(ir.Call, always, f.reg(container), f.reg(key), f.reg(soleElement(value))).Ref = known.HeaderIndex
	} else if d := f.elem(nil, container, key); d != nil {
		d.Flags |= ir.Storing
		f.change(ir.Store, container, d.Dst, f.passed(value))
	}
}

// elementsOf returns the elements of a slice literal, or of the slice that a variadic call makes.
func elementsOf(v ssa.Value) (all []ssa.Value) {
	literal, ok := v.(*ssa.Slice)
	if !ok {
		return nil
	}
	array, ok := literal.X.(*ssa.Alloc)
	if !ok {
		return nil
	}
	for _, use := range *array.Referrers() {
		if address, ok := use.(*ssa.IndexAddr); ok && len(*address.Referrers()) == 1 {
			if store, ok := (*address.Referrers())[0].(*ssa.Store); ok {
				all = append(all, store.Val)
			}
		}
	}
	return all
}

// isCutShort reports whether a slice may end before its array does, so that append writes into that.
func isCutShort(slice ssa.Value, seen map[ssa.Value]bool) bool {
	switch v := slice.(type) {
	case *ssa.Slice:
		return v.High != nil && v.Max == nil
	case *ssa.Phi:
		again := seen[v]
		seen[v] = true
		return !again && slices.ContainsFunc(v.Edges, func(edge ssa.Value) bool { return isCutShort(edge, seen) })
	}
	return false
}

func (f *function) selectStmt(v *ssa.Select) {
	for _, state := range v.States {
		if state.Dir == types.SendOnly {
			f.insert(state.Chan, nil, state.Send)
		}
	}
}

// isSlice reports whether t is a slice, or points to an array. With elements of type any, it holds the arguments of a log.
func isSlice(t types.Type) bool {
	class := classOf(t)
	_, slice := t.Underlying().(*types.Slice)
	return slice || class == ir.Pointer
}

// isCollection reports whether v is a slice or a map. Even if its elements are not followed, it is empty while it is nil.
func isCollection(v ssa.Value) bool {
	switch v.Type().Underlying().(type) {
	case *types.Slice, *types.Map:
		return !shape.IsBytes(v.Type())
	}
	return false
}

// hasNext lowers whether a range over a map goes on. That is unknown, unless the map is nil.
func (f *function) hasNext(v *ssa.Extract, next *ssa.Next) {
	over, ok := next.Iter.(*ssa.Range)
	if !ok || next.IsString || f.reg(over.X) == 0 {
		f.opaque(v)
		return
	}
	length := f.compute(nil, ir.Len, f.reg(over.X)).Dst
	f.traced[length] = false
	f.compute(v, ir.Binary, length, 0).Operator = ir.And // zero if the length is, and else unknown
}
