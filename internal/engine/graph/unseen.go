package graph

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// What any code of the program may do to a variable, for a run that does not follow all of it.

// Unseen is what may be stored in a variable once it has been made.
type Unseen struct {
	Values  []*Node
	Nil     bool
	Unknown bool // a function that the graph has not reached may store there
}

// UnseenStores returns what may be stored in a field or, if that is nil or a standard one, at an
// address. If the variable may be moved, as a sort moves an element, that is all it is ever given.
func (g *Graph) UnseenStores(f *ir.Field, address *Node, moved bool) (all Unseen) {
	cells := g.targets(address)
	if f != nil && (!f.Std || f.IsVariable()) {
		cells = []*Label{g.fields[fieldKey{f.Owner, f.Name}]}
		moved = moved || f.Mutability == ir.Replaced
		all.Unknown = g.hasUnreachedSetter(f)
	} else if f == nil {
		all.Values = slices.Clone(g.blindStores)
	}
	for _, cell := range cells {
		if cell == nil || cell.Kind != Cell {
			continue
		}
		all.Nil = all.Nil || cell.cleared || moved
		if moved {
			all.Values = append(all.Values, cell.inside)
			for _, other := range cell.sameArray() {
				all.Values = append(all.Values, other.inside)
			}
		}
		for _, store := range cell.stores {
			all.Values = append(all.Values, store.Value)
		}
	}
	return all
}

// IsAssigned reports whether any function may change a field that carries a stream, once its struct is made.
func (g *Graph) IsAssigned(f *ir.Field) bool {
	cell := g.fields[fieldKey{f.Owner, f.Name}]
	if cell == nil { // the graph knows nothing of it
		return true
	}
	return cell.cleared || len(cell.stores) > 0 || g.hasUnreachedSetter(f)
}

// hasUnreachedSetter reports whether a field is assigned by a function that the graph lacks, and that
// may be called all the same, as a Close is: the graph follows no call without a stream in its type.
func (g *Graph) hasUnreachedSetter(f *ir.Field) bool {
	if f.Owner.Pkg == g.own.Path { // the graph has all its functions
		return false
	}
	return slices.ContainsFunc(g.setters(f), func(fn *ir.Func) bool { return g.procs[fn] == nil && fn.Plain })
}

// AnyStray reports whether match holds of a function that a call which is not followed may lead to.
func (g *Graph) AnyStray(match func(*ir.Func) bool) bool {
	return slices.ContainsFunc(g.order, func(p *Proc) bool { return match(p.Func) && p.isCalledUnseen(nil, map[*Proc]bool{}) })
}

// shareArray notes that append makes longer of head, and may leave both with one array.
func shareArray(head, longer *Label) {
	if head.Kind == Cell && head != longer {
		head.extensions, longer.heads = append(head.extensions, longer), append(longer.heads, head)
	}
}

// sameArray returns the other slices that may have the array of l.
func (l *Label) sameArray() []*Label {
	all := []*Label{l}
	for i := 0; i < len(all); i++ {
		for _, other := range slices.Concat(all[i].heads, all[i].extensions) {
			if !slices.Contains(all, other) {
				all = append(all, other)
			}
		}
	}
	return all[1:]
}
