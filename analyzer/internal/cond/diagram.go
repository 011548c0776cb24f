package cond

import (
	"math"
	"slices"
)

// A ref is an index into a diagram's nodes.
type ref int32

const (
	never ref = iota
	always
)

// A node tests its variable and goes on to lo or hi. The oldest variable is
// tested first, as the program does, so a switch stays linear in its cases.
type node struct {
	variable int32
	lo, hi   ref
	newest   int32 // the latest variable at or below it
	depth    int32 // of the longest way down
}

type memo struct{ a, b, c, result ref }

// A diagram holds each distinct node once.
type diagram struct {
	nodes     []node
	unique    []ref  // open addressing over nodes
	memos     []memo // a lossy cache of results
	variables int32
	steps     int
	spend     func()
}

func (d *diagram) reset(spend func()) {
	const minSize = 64
	constant := node{variable: math.MaxInt32}
	d.nodes, d.variables, d.steps, d.spend = append(d.nodes[:0], constant, constant), 0, 0, spend
	d.unique, d.memos = zeroed(d.unique, minSize), zeroed(d.memos, minSize/2)
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func (d *diagram) fresh() ref {
	d.variables++
	return d.make(d.variables, never, always)
}

// choose returns b where a holds, and c elsewhere.
func (d *diagram) choose(a, b, c ref) ref {
	if b == a {
		b = always
	}
	if c == a {
		c = never
	}
	switch {
	case a == always || b == c:
		return b
	case a == never:
		return c
	case b == always && c == never:
		return a
	}
	if m := *d.memo(a, b, c); m.a == a && m.b == b && m.c == c {
		return m.result
	}
	d.step()
	top := min(d.nodes[a].variable, d.nodes[b].variable, d.nodes[c].variable)
	a0, a1 := d.split(a, top)
	b0, b1 := d.split(b, top)
	c0, c1 := d.split(c, top)
	result := d.make(top, d.choose(a0, b0, c0), d.choose(a1, b1, c1))
	*d.memo(a, b, c) = memo{a, b, c, result}
	return result
}

func (d *diagram) meet(a, b ref) bool {
	if a == never || b == never || a == always || b == always || a == b {
		return a != never && b != never
	}
	a, b = max(a, b), min(a, b)
	if m := *d.memo(a, b, never); m.a == a && m.b == b && m.c == never {
		return m.result != never
	}
	d.step()
	top := min(d.nodes[a].variable, d.nodes[b].variable)
	a0, a1 := d.split(a, top)
	b0, b1 := d.split(b, top)
	if d.meet(a1, b1) || d.meet(a0, b0) {
		return true
	}
	*d.memo(a, b, never) = memo{a, b, never, never}
	return false
}

// restrict is the operator of that name by Coudert and Madre.
func (d *diagram) restrict(c, known ref) ref {
	switch {
	case c <= always || known <= always:
		return c
	case c == known:
		return always
	}
	const tag = -1 // keeps these memos apart from those of choose
	if m := *d.memo(c, known, tag); m.a == c && m.b == known && m.c == tag {
		return m.result
	}
	d.step()
	top := min(d.nodes[c].variable, d.nodes[known].variable)
	c0, c1 := d.split(c, top)
	k0, k1 := d.split(known, top)
	var result ref
	switch {
	case k0 == never:
		result = d.restrict(c1, k1)
	case k1 == never:
		result = d.restrict(c0, k0)
	case c0 == c1:
		result = d.restrict(c, d.choose(k0, always, k1))
	default:
		result = d.make(top, d.restrict(c0, k0), d.restrict(c1, k1))
	}
	*d.memo(c, known, tag) = memo{c, known, tag, result}
	return result
}

func (d *diagram) memo(a, b, c ref) *memo { return &d.memos[hash(a, b, c)&uint32(len(d.memos)-1)] }

func (d *diagram) step() {
	const stepsPerUnit = 8
	if d.steps++; d.steps%stepsPerUnit == 0 && d.spend != nil {
		d.spend()
	}
}

func (d *diagram) split(c ref, variable int32) (lo, hi ref) {
	if n := &d.nodes[c]; n.variable == variable {
		return n.lo, n.hi
	}
	return c, c
}

func (d *diagram) make(variable int32, lo, hi ref) ref {
	if lo == hi {
		return lo
	}
	if 2*len(d.nodes) >= len(d.unique) {
		d.grow()
	}
	slot := d.find(variable, lo, hi)
	if *slot == never {
		l, h := d.nodes[lo], d.nodes[hi]
		*slot = ref(len(d.nodes))
		d.nodes = append(d.nodes, node{variable, lo, hi, max(variable, l.newest, h.newest), 1 + max(l.depth, h.depth)})
	}
	return *slot
}

func (d *diagram) find(variable int32, lo, hi ref) *ref {
	mask := uint32(len(d.unique) - 1)
	for i := hash(ref(variable), lo, hi) & mask; ; i = (i + 1) & mask {
		if n := &d.nodes[d.unique[i]]; d.unique[i] == never || n.variable == variable && n.lo == lo && n.hi == hi {
			return &d.unique[i]
		}
	}
}

func (d *diagram) grow() {
	const maxMemos = 1 << 14
	d.unique = zeroed(d.unique, 4*len(d.unique))
	d.nodes = slices.Grow(d.nodes, len(d.unique)/2-len(d.nodes))
	for i := int(always) + 1; i < len(d.nodes); i++ {
		n := d.nodes[i]
		*d.find(n.variable, n.lo, n.hi) = ref(i)
	}
	if len(d.memos) < maxMemos {
		d.memos = zeroed(d.memos, min(maxMemos, len(d.unique)/2))
	}
}

func hash(a, b, c ref) uint32 {
	h := uint32(a)*0x9e3779b1 + uint32(b)*0x85ebca77 + uint32(c)*0xc2b2ae3d
	return h ^ h>>15
}
