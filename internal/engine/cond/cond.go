// Package cond represents the conditions under which a path is taken, as
// reduced ordered binary decision diagrams. Equal conditions get equal
// handles, so "can these two happen together" is one comparison.
package cond

import (
	"math"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
)

// A Cond is a Boolean function of the variables of one [Table].
type Cond ref

// The constant conditions, which mean the same in every table.
const (
	Never Cond = iota
	Always
)

// Certain returns Always if b is true, or else Never.
func Certain(b bool) Cond {
	if b {
		return Always
	}
	return Never
}

// A Table owns conditions.
type Table struct{ diagram }

// NewTable returns an empty table. It calls spend for each unit of work, which
// may panic to stop a computation; the table stays valid.
func NewTable(spend func()) *Table {
	t := &Table{diagram{spend: spend, memos: make([]memo, minMemos)}}
	t.add(node{variable: math.MaxInt32})
	t.add(node{variable: math.MaxInt32})
	return t
}

// Fresh returns a new variable, independent of all others.
func (t *Table) Fresh() Cond { return Cond(t.fresh()) }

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
	t.remember(ref(max(yes, no)), always, ref(min(yes, no)), ref(a))
	return yes, no
}

// If returns b where a holds, and c elsewhere.
func (t *Table) If(a, b, c Cond) Cond { return Cond(t.choose(ref(a), ref(b), ref(c))) }

// Meet reports whether a and b can hold together. It is cheaper than And.
func (t *Table) Meet(a, b Cond) bool { return t.meet(ref(a), ref(b)) }

// Given returns a condition that agrees with c wherever known holds, and is most often simpler.
func (t *Table) Given(c, known Cond) Cond { return Cond(t.restrict(ref(c), ref(known))) }

// Depth returns how many variables c tests at most.
func (t *Table) Depth(c Cond) int { return int(t.node(c).depth) }

func (t *Table) node(c Cond) *node { return t.at(ref(c)) }

// A Mark is a point in the order in which variables are made.
type Mark int32

// Mark returns the present point.
func (t *Table) Mark() Mark { return Mark(len(t.literals)) }

// DependsOnLater reports whether c depends on a variable that was made after m.
func (t *Table) DependsOnLater(c Cond, m Mark) bool { return Mark(-t.node(c).variable) > m }

// Before returns what c says of the variables that were made before m: it holds wherever the later ones can make c hold.
func (t *Table) Before(c Cond, m Mark) Cond {
	sum, seen := Never, map[Cond]bool{}
	var visit func(Cond)
	visit = func(c Cond) { // later variables lie above earlier ones
		switch {
		case seen[c]:
		case t.DependsOnLater(c, m):
			seen[c] = true
			visit(Cond(t.node(c).lo))
			visit(Cond(t.node(c).hi))
		default:
			sum = t.Or(sum, c)
		}
	}
	visit(c)
	return sum
}

// IsLiteralAfter reports whether c is just a variable that was made after m, or its negation.
func (t *Table) IsLiteralAfter(c Cond, m Mark) bool { return t.DependsOnLater(c, m) && t.Depth(c) == 1 }

// Implies reports whether b holds wherever a does.
func (t *Table) Implies(a, b Cond) bool { return !t.Meet(a, t.Not(b)) }

// IsTangled reports whether c is far from a plain conjunction, so that working with it is costly.
func (t *Table) IsTangled(c Cond) bool {
	n := t.node(c)
	return n.weight > 2*n.depth+bound.TangleSlack
}

// Project returns what c says of some variables alone: it holds wherever the others can make c hold.
func (t *Table) Project(c Cond, variables []Cond) Cond {
	kept := make([]int32, len(variables))
	for i, v := range variables {
		kept[i] = t.node(v).variable
	}
	slices.Sort(kept)
	return Cond(t.project(ref(c), kept, map[ref]ref{}))
}

// Hull returns the conjunction of the variables and negations that c implies.
func (t *Table) Hull(c Cond) Cond { return Cond(t.hull(ref(c))) }
