package graph

import (
	"slices"

	"golang.org/x/tools/container/intsets"
)

// A Node is a set of labels. The nil Node is one that is not followed, and is empty.
type Node struct {
	labels intsets.Sparse
	succs  []*Node
	preds  []*Node // also those that it depends on by a rule
	watch  *watch
	proc   *Proc // nil for a variable on the heap
	dirty  bool  // it has labels that its successors or rules have not seen
	kept   bool  // a dependency's package variable leads to it
	wave   int32 // the last that ordered it
}

// A watch holds the rules that add edges for each label of a node.
type watch struct {
	rules []func([]*Label)
	seen  intsets.Sparse
}

// Len returns the number of labels.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	return n.labels.Len()
}

// IsBlank reports whether nothing is known of the node's values.
func (n *Node) IsBlank() bool { return n == nil || n.labels.LowerBound(topID+1) == intsets.MaxInt }

const topID = 0

// A solver propagates labels in waves. Each wave visits the nodes in the order of
// their edges, so a chain of n assignments takes n steps, however many labels it carries.
type solver struct {
	ids    []int // scratch space for list
	labels []*Label
	dirty  []*Node
	late   []func() // rules that were added to a node after some of its labels
	waves  int32
}

// Labels returns the labels of n.
func (s *solver) Labels(n *Node) []*Label {
	if n == nil {
		return nil
	}
	return s.list(&n.labels)
}

func (s *solver) list(set *intsets.Sparse) []*Label {
	s.ids = set.AppendTo(s.ids[:0])
	all := make([]*Label, len(s.ids))
	for i, id := range s.ids {
		all[i] = s.labels[id]
	}
	return all
}

func (s *solver) newLabel(l Label) *Label {
	l.id = len(s.labels)
	s.labels = append(s.labels, classified(l))
	return s.labels[l.id]
}

func (s *solver) touch(n *Node) {
	if !n.dirty {
		n.dirty, s.dirty = true, append(s.dirty, n)
	}
}

func (s *solver) add(n *Node, l *Label) {
	if n != nil && n.labels.Insert(l.id) {
		s.touch(n)
	}
}

// holding returns a node that has only l.
func (s *solver) holding(l *Label) *Node {
	if l.self == nil {
		l.self = new(Node)
		s.add(l.self, l)
	}
	return l.self
}

// flow adds an edge.
func (s *solver) flow(from, to *Node) {
	if from == nil || to == nil || from == to {
		return
	}
	from.succs, to.preds = append(from.succs, to), append(to.preds, from)
	if to.labels.UnionWith(&from.labels) {
		s.touch(to)
	}
}

// batches calls rule with the labels that n has, and with those that it gains.
func (s *solver) batches(n *Node, rule func([]*Label)) {
	if n == nil {
		return
	}
	if n.watch == nil {
		n.watch = new(watch)
		s.touch(n)
	} else if had := s.list(&n.watch.seen); len(had) > 0 {
		s.late = append(s.late, func() { rule(had) })
	}
	n.watch.rules = append(n.watch.rules, rule)
}

// each calls rule for each label that n has or gains.
func (s *solver) each(n *Node, rule func(*Label)) {
	s.batches(n, func(labels []*Label) {
		for _, l := range labels {
			rule(l)
		}
	})
}

// wave passes on what has changed, then applies the rules. It reports whether there was anything to do.
func (s *solver) wave() bool {
	if len(s.dirty)+len(s.late) == 0 {
		return false
	}
	order := s.postorder()
	var watched []*Node
	for _, n := range slices.Backward(order) {
		if !n.dirty {
			continue
		}
		n.dirty = false
		for _, succ := range n.succs {
			if succ.labels.UnionWith(&n.labels) {
				s.touch(succ)
			}
		}
		if n.watch != nil {
			watched = append(watched, n)
		}
	}
	for _, n := range watched {
		var gained intsets.Sparse
		if gained.Difference(&n.labels, &n.watch.seen); gained.IsEmpty() {
			continue
		}
		n.watch.seen.UnionWith(&gained)
		labels := s.list(&gained)
		for _, rule := range n.watch.rules {
			rule(labels)
		}
	}
	late := s.late
	s.late = nil
	for _, apply := range late {
		apply()
	}
	return true
}

// postorder returns the dirty nodes and those that they may change, each after its successors.
func (s *solver) postorder() (order []*Node) {
	s.waves++
	var visit func(*Node)
	visit = func(n *Node) {
		n.wave = s.waves
		for _, succ := range n.succs {
			if succ.wave != s.waves {
				visit(succ)
			}
		}
		order = append(order, n)
	}
	for _, n := range s.dirty {
		if n.dirty && n.wave != s.waves {
			visit(n)
		}
	}
	s.dirty = s.dirty[:0]
	return order
}
