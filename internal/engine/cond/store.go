package cond

import "math"

// A ref names a node of one store.
type ref int32

const (
	never ref = iota
	always
)

// A node tests its variable and goes on to lo or hi. The newest variable is
// tested first, so a branch adds one node to its path, however long that is.
type node struct {
	variable int32 // negated, so that the least is the newest
	lo, hi   ref
	depth    int32 // of the longest way down
	weight   int32 // the nodes below it, if none were shared

	// A node is listed under the later of its children, which has few parents and
	// was most often just made. A hash table would miss the cache at each lookup.
	parent, sibling ref
}

// A store holds each distinct node once. It grows by pages, so that no node is ever copied.
type store struct {
	pages    []*[pageSize]node
	size     ref
	literals []ref // by variable, from 1: its node, which its negation follows
}

const pageSize = 1 << 7

func (s *store) at(r ref) *node { return &s.pages[uint32(r)/pageSize][uint32(r)%pageSize] }

func (s *store) add(n node) ref {
	if s.size%pageSize == 0 {
		s.pages = append(s.pages, new([pageSize]node))
	}
	*s.at(s.size) = n
	s.size++
	return s.size - 1
}

func (s *store) fresh() ref {
	v := -int32(len(s.literals) + 1)
	literal := s.add(node{variable: v, lo: never, hi: always, depth: 1, weight: 1})
	s.add(node{variable: v, lo: always, hi: never, depth: 1, weight: 1})
	s.literals = append(s.literals, literal)
	return literal
}

func (s *store) make(variable int32, lo, hi ref) ref {
	switch {
	case lo == hi:
		return lo
	case max(lo, hi) == always:
		return s.literals[-variable-1] + lo
	}
	child := s.at(max(lo, hi))
	for r := child.parent; r != never; {
		n := s.at(r)
		if n.variable == variable && n.lo == lo && n.hi == hi {
			return r
		}
		r = n.sibling
	}
	l, h := s.at(lo), s.at(hi)
	child.parent = s.add(node{
		variable: variable, lo: lo, hi: hi,
		depth: 1 + max(l.depth, h.depth), weight: min(1+l.weight+h.weight, math.MaxInt16), sibling: child.parent,
	})
	return child.parent
}

// split returns what n, whose name is self, is when the variable is false and true.
func (n *node) split(self ref, variable int32) (lo, hi ref) {
	if n.variable == variable {
		return n.lo, n.hi
	}
	return self, self
}
