// Package cond represents the conditions under which a path is taken, as
// reduced ordered binary decision diagrams. Equal conditions get equal
// handles, so "can these two happen together" is one comparison.
package cond

import "math"

// A Cond is a Boolean function of the variables of one [Table].
type Cond int32

// The constant conditions, valid in every table.
const (
	Never Cond = iota
	Always
)

// A node tests its variable and goes on to lo or hi. The oldest variable is
// tested first, as the program does, so a switch stays linear in its cases.
type node struct {
	variable int32
	lo, hi   Cond
	newest   int32 // the latest variable at or below it
	depth    int32 // of the longest way down
}

type memo struct{ a, b, c, result Cond }

// A Table owns conditions. The zero Table is ready to use.
type Table struct {
	nodes     []node
	unique    []Cond // open addressing over nodes
	memos     []memo // a lossy cache of If
	variables int32
	steps     int

	// Spend, if set, is called for each unit of work. It may panic to stop a
	// computation; the table stays valid.
	Spend func()
}

// Fresh returns a new variable, independent of all others.
func (t *Table) Fresh() Cond {
	t.variables++
	return t.make(t.variables, Never, Always)
}

// And returns a ∧ b.
func (t *Table) And(a, b Cond) Cond { return t.If(max(a, b), min(a, b), Never) }

// Or returns a ∨ b.
func (t *Table) Or(a, b Cond) Cond { return t.If(max(a, b), Always, min(a, b)) }

// Not returns ¬a.
func (t *Table) Not(a Cond) Cond { return t.If(a, Never, Always) }

// AndNot returns a ∧ ¬b.
func (t *Table) AndNot(a, b Cond) Cond { return t.If(b, Never, a) }

// If returns b where a holds, and c elsewhere.
func (t *Table) If(a, b, c Cond) Cond {
	if b == a {
		b = Always
	}
	if c == a {
		c = Never
	}
	switch {
	case a == Always || b == c:
		return b
	case a == Never:
		return c
	case b == Always && c == Never:
		return a
	}
	if m := t.memos[hash(a, b, c)%uint32(len(t.memos))]; m.a == a && m.b == b && m.c == c {
		return m.result
	}
	t.step()
	top := min(t.nodes[a].variable, t.nodes[b].variable, t.nodes[c].variable)
	a0, a1 := t.split(a, top)
	b0, b1 := t.split(b, top)
	c0, c1 := t.split(c, top)
	result := t.make(top, t.If(a0, b0, c0), t.If(a1, b1, c1))
	t.memos[hash(a, b, c)%uint32(len(t.memos))] = memo{a, b, c, result}
	return result
}

// Given returns a condition that agrees with c wherever known holds, and is most often simpler.
func (t *Table) Given(c, known Cond) Cond {
	switch {
	case c <= Always || known <= Always:
		return c
	case c == known:
		return Always
	}
	const tag = -1 // keeps these memos apart from those of If
	if m := t.memos[hash(c, known, tag)%uint32(len(t.memos))]; m.a == c && m.b == known && m.c == tag {
		return m.result
	}
	t.step()
	top := min(t.nodes[c].variable, t.nodes[known].variable)
	c0, c1 := t.split(c, top)
	k0, k1 := t.split(known, top)
	var result Cond
	switch {
	case k0 == Never:
		result = t.Given(c1, k1)
	case k1 == Never:
		result = t.Given(c0, k0)
	case c0 == c1:
		result = t.Given(c, t.Or(k0, k1))
	default:
		result = t.make(top, t.Given(c0, k0), t.Given(c1, k1))
	}
	t.memos[hash(c, known, tag)%uint32(len(t.memos))] = memo{c, known, tag, result}
	return result
}

func (t *Table) step() {
	const stepsPerUnit = 8
	if t.steps++; t.steps%stepsPerUnit == 0 && t.Spend != nil {
		t.Spend()
	}
}

func (t *Table) split(c Cond, variable int32) (lo, hi Cond) {
	if n := t.nodes[c]; n.variable == variable {
		return n.lo, n.hi
	}
	return c, c
}

func (t *Table) make(variable int32, lo, hi Cond) Cond {
	if lo == hi {
		return lo
	}
	if 2*len(t.nodes) >= len(t.unique) {
		t.grow()
	}
	n := node{variable, lo, hi, max(variable, t.nodes[lo].newest, t.nodes[hi].newest), 1 + max(t.nodes[lo].depth, t.nodes[hi].depth)}
	slot := t.find(n)
	if *slot == Never {
		*slot = Cond(len(t.nodes))
		t.nodes = append(t.nodes, n)
	}
	return *slot
}

func (t *Table) find(n node) *Cond {
	mask := uint32(len(t.unique) - 1)
	i := hash(Cond(n.variable), n.lo, n.hi) & mask
	for t.unique[i] != Never && t.nodes[t.unique[i]] != n {
		i = (i + 1) & mask
	}
	return &t.unique[i]
}

func (t *Table) grow() {
	const minSize, maxMemos = 256, 1 << 14
	size := max(minSize, 2*len(t.unique))
	nodes := make([]node, max(2, len(t.nodes)), size/2) // the first two stand for the constants
	copy(nodes, t.nodes)
	nodes[Never].variable, nodes[Always].variable = math.MaxInt32, math.MaxInt32
	t.nodes, t.unique = nodes, make([]Cond, size)
	for i := 2; i < len(t.nodes); i++ {
		*t.find(t.nodes[i]) = Cond(i)
	}
	if len(t.memos) < maxMemos {
		t.memos = make([]memo, size/2)
	}
}

func hash(a, b, c Cond) uint32 {
	h := uint32(a)*0x9e3779b1 + uint32(b)*0x85ebca77 + uint32(c)*0xc2b2ae3d
	return h ^ h>>15
}

// Depth returns how many variables c tests at most, which bounds the cost of using it from below.
func (t *Table) Depth(c Cond) int {
	if c <= Always {
		return 0
	}
	return int(t.nodes[c].depth)
}

// A Mark is a point in the order in which variables are made.
type Mark int32

// Mark returns the present point.
func (t *Table) Mark() Mark { return Mark(t.variables) }

// IsLiteralAfter reports whether c is just a variable that was made after m, or its negation.
func (t *Table) IsLiteralAfter(c Cond, m Mark) bool {
	return t.DependsOnLater(c, m) && t.nodes[c].lo <= Always && t.nodes[c].hi <= Always
}

// DependsOnLater reports whether c depends on a variable that was made after m.
func (t *Table) DependsOnLater(c Cond, m Mark) bool {
	return c > Always && Mark(t.nodes[c].newest) > m
}
