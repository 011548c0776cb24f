package cond

import (
	"math"
	"sync"
)

// A ref names a node of one store.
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

	// A node is listed under the later of its children, which has few parents and
	// was most often just made. A hash table would miss the cache at each lookup.
	parent, sibling ref
}

// A store holds each distinct node once.
type store struct {
	pages    []*page
	size     ref
	literals []ref // by variable, from 1: its node, which its negation follows
}

// Pages are shared, so that no store keeps the memory of its largest run.
type page [pageSize]node

const pageSize = 1 << 10

var pages = sync.Pool{New: func() any { return new(page) }}

func (s *store) reset() {
	s.size, s.literals = 0, s.literals[:0]
	s.add(node{variable: math.MaxInt32})
	s.add(node{variable: math.MaxInt32})
}

func (s *store) release() {
	for _, p := range s.pages {
		pages.Put(p)
	}
	clear(s.pages)
	s.pages = s.pages[:0]
}

func (s *store) at(r ref) *node { return &s.pages[uint32(r)/pageSize][uint32(r)%pageSize] }

func (s *store) add(n node) ref {
	if s.size%pageSize == 0 {
		s.pages = append(s.pages, pages.Get().(*page))
	}
	*s.at(s.size) = n
	s.size++
	return s.size - 1
}

func (s *store) fresh() ref {
	v := int32(len(s.literals) + 1)
	literal := s.add(node{variable: v, lo: never, hi: always, newest: v, depth: 1})
	s.add(node{variable: v, lo: always, hi: never, newest: v, depth: 1})
	s.literals = append(s.literals, literal)
	return literal
}

func (s *store) make(variable int32, lo, hi ref) ref {
	switch {
	case lo == hi:
		return lo
	case max(lo, hi) == always:
		return s.literals[variable-1] + lo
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
		newest: max(l.newest, h.newest), depth: 1 + max(l.depth, h.depth), sibling: child.parent,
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
