package flow

import (
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// What a package stores in its fields and variables, found by running the
// entry points that reach the stores.

type fieldKey struct {
	owner ir.Ref
	name  string
}

// A stored is what one cell of a field held when a run ended.
type stored struct {
	cell     *cell
	content  value
	instance *cell // the struct, if the run allocated it
}

func (r *run) noteStore(c *cell) {
	key := fieldKey{c.field.Owner, c.field.Name}
	if len(r.stores[key]) <= maxOptions && !slices.ContainsFunc(r.stores[key], func(s stored) bool { return s.cell == c }) {
		s := stored{cell: c}
		if !c.unseen && c.born > r.start {
			s.instance = c.parent
		}
		r.stores[key] = append(r.stores[key], s)
	}
}

// keepStores notes the final content of the cells stored to, before it is rolled back.
func (r *run) keepStores() {
	for _, stores := range r.stores {
		for i := range stores {
			stores[i].content = stores[i].cell.content
		}
	}
}

// isBorrowed reports whether a is a wrapper that a lookup took from another run.
func (r *run) isBorrowed(a *atom) bool {
	return a.kind == box && a.inner.cell != nil && a.inner.cell.maker != r && (a.has("Write") || a.has("Read"))
}

// overstacks reports whether a should not lie beneath the borrowed wrappers in
// stack. A field that wraps itself in several places would give them in every order.
func (r *run) overstacks(stack []*atom, a *atom) bool {
	if !r.isBorrowed(a) {
		return false
	}
	borrowed := 0
	for _, above := range stack {
		if r.isBorrowed(above) && above.inner.cell.maker != a.inner.cell.maker {
			if borrowed++; above.typ.ID == a.typ.ID || borrowed >= maxBorrowed {
				return true
			}
		}
	}
	return false
}

// A standIn identifies the conditions of a value within some scope.
type standIn struct {
	scope any
	conds [maxOptions]cond.Cond
}

// unguarded returns v with simple conditions that are tied to nothing else.
// Within one scope, values that had the same conditions get the same new ones.
func (r *run) unguarded(v value, scope any) value {
	if len(v) < 2 {
		return v
	}
	key := standIn{scope: scope}
	for i, o := range v {
		key.conds[i] = o.when
	}
	s := r.standIns[key]
	if s == nil {
		s = new(selector)
		r.standIns[key] = s
	}
	simple, rest := slices.Clone(v), cond.Always
	for i := range simple {
		if simple[i].when = rest; i < len(v)-1 {
			simple[i].when = r.pick(s, i)
		}
		rest = r.conds.AndNot(rest, simple[i].when)
	}
	return simple
}

// storesOf returns the stores to a field by its own package, and which bound hides others, if any.
func (r *run) storesOf(field *ir.Field) (all []stored, cut string) {
	unit := r.program.Unit(field.Owner.Pkg)
	if unit == nil {
		return nil, ""
	}
	key, graph := fieldKey{field.Owner, field.Name}, r.graphOf(unit)
	storers := graph.storers[key]
	switch {
	case len(storers) > maxOptions:
		return nil, storersWhy
	case r.nesting >= maxNesting:
		return nil, nestingWhy
	}
	var runs []*run
	include := func(fn *ir.Func, open bool) {
		if other := r.runOf(fn, open, r.nesting+1); !slices.Contains(runs, other) {
			runs = append(runs, other)
		}
	}
	for _, storer := range storers {
		roots, whole := graph.roots(storer, unit == r.own)
		if !whole {
			cut = storersWhy
		}
		for _, root := range roots {
			include(root, true)
		}
		if !slices.ContainsFunc(runs, func(other *run) bool { return other.reached[storer] || !other.done }) {
			include(storer, graph.isAddressed(storer))
		}
	}
	for _, other := range runs {
		if !other.done {
			other.keepStores()
		}
		all = append(all, other.stores[key]...)
	}
	return all, cut
}
