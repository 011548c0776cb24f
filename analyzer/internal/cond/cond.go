// Package cond represents the conditions under which a path is taken, as
// reduced ordered binary decision diagrams. Equal conditions get equal
// handles, so "can these two happen together" is one comparison.
package cond

import "sync"

// A Cond is a Boolean function of the variables of one [Table]. Any other
// table takes it for a variable of its own, of which it knows nothing more.
type Cond int64

// The constant conditions, which mean the same in every table.
const (
	Never Cond = iota
	Always
)

// A Table owns conditions.
type Table struct {
	*diagram
	id      Cond // the high bits of its conditions
	adopted map[Cond]ref
}

var diagrams = sync.Pool{New: func() any { return new(diagram) }}

// NewTable returns an empty table. Tables whose conditions meet need different
// ids. It calls spend for each unit of work, which may panic to stop a
// computation; the table stays valid.
func NewTable(id int, spend func()) *Table {
	d := diagrams.Get().(*diagram)
	d.reset(spend)
	return &Table{diagram: d, id: Cond(id) << 32}
}

// Release gives up the table's memory. Its conditions may still be used in other tables.
func (t *Table) Release() {
	t.spend = nil
	t.release()
	diagrams.Put(t.diagram)
	t.diagram, t.adopted = nil, nil
}

// Owns reports whether c has its full meaning in this table.
func (t *Table) Owns(c Cond) bool { return c <= Always || c>>32<<32 == t.id }

func (t *Table) in(c Cond) ref {
	if t.Owns(c) {
		return ref(c)
	}
	r, ok := t.adopted[c]
	if !ok {
		if t.adopted == nil {
			t.adopted = map[Cond]ref{}
		}
		r = t.fresh()
		t.adopted[c] = r
	}
	return r
}

func (t *Table) out(r ref) Cond {
	if r <= always {
		return Cond(r)
	}
	return t.id | Cond(r)
}

// Fresh returns a new variable, independent of all others.
func (t *Table) Fresh() Cond { return t.out(t.fresh()) }

// And returns a ∧ b.
func (t *Table) And(a, b Cond) Cond { return t.If(max(a, b), min(a, b), Never) }

// Or returns a ∨ b.
func (t *Table) Or(a, b Cond) Cond { return t.If(max(a, b), Always, min(a, b)) }

// Not returns ¬a.
func (t *Table) Not(a Cond) Cond { return t.If(a, Never, Always) }

// AndNot returns a ∧ ¬b.
func (t *Table) AndNot(a, b Cond) Cond { return t.If(b, Never, a) }

// Split returns a ∧ b and a ∧ ¬b, and makes it cheap to join them again with Or.
func (t *Table) Split(a, b Cond) (yes, no Cond) {
	yes, no = t.And(a, b), t.AndNot(a, b)
	t.remember(ref(max(yes, no)), always, ref(min(yes, no)), t.in(a))
	return yes, no
}

// If returns b where a holds, and c elsewhere.
func (t *Table) If(a, b, c Cond) Cond { return t.out(t.choose(t.in(a), t.in(b), t.in(c))) }

// Meet reports whether a and b can hold together. It is cheaper than And.
func (t *Table) Meet(a, b Cond) bool { return t.meet(t.in(a), t.in(b)) }

// Given returns a condition that agrees with c wherever known holds, and is most often simpler.
func (t *Table) Given(c, known Cond) Cond { return t.out(t.restrict(t.in(c), t.in(known))) }

// Depth returns how many variables c tests at most.
func (t *Table) Depth(c Cond) int { return int(t.node(c).depth) }

func (t *Table) node(c Cond) *node { return t.at(t.in(c)) }

// A Mark is a point in the order in which variables are made.
type Mark int32

// Mark returns the present point.
func (t *Table) Mark() Mark { return Mark(len(t.literals)) }

// DependsOnLater reports whether c depends on a variable that was made after m.
func (t *Table) DependsOnLater(c Cond, m Mark) bool { return Mark(t.node(c).newest) > m }

// IsLiteralAfter reports whether c is just a variable that was made after m, or its negation.
func (t *Table) IsLiteralAfter(c Cond, m Mark) bool { return t.DependsOnLater(c, m) && t.Depth(c) == 1 }
