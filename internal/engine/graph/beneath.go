package graph

import (
	"math"
	"slices"

	"golang.org/x/tools/container/intsets"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// What may lie beneath a wrapper, by its fields alone. Only a run of its Read or Write shows which of those it uses.

// AtAnyDepth returns the labels of n, and all that may lie beneath its wrappers. It gives up if there are more than most.
func (g *Graph) AtAnyDepth(n *Node, most int) (all []*Label, complete bool) {
	var have intsets.Sparse
	for work := []*Node{n}; len(work) > 0; work = work[1:] {
		if work[0].Len() > most || len(all) > most {
			return nil, false
		}
		for _, l := range g.Labels(work[0]) {
			if have.Insert(l.id) {
				all, work = append(all, l), append(work, g.beneath(l)...)
			}
		}
	}
	return all, len(all) <= most
}

// Innermost returns the streams of n, and those beneath its wrappers, that lie over no other.
func (g *Graph) Innermost(n *Node) []*Label {
	isEnd := func(l *Label) bool { return l.Type != nil && l.Type.IsStream() && len(g.beneath(l)) == 0 }
	all, _ := g.streams([]*Node{n}, map[*Node]bool{}, math.MaxInt)
	return slices.DeleteFunc(all, func(l *Label) bool { return !isEnd(l) })
}

// Stack returns a label, and all that may lie beneath it.
func (g *Graph) Stack(l *Label) []*Label {
	all, _ := g.streams(slices.Clone(g.beneath(l)), map[*Node]bool{}, math.MaxInt)
	return append(all, l)
}

// streams returns the labels of some nodes and those beneath each wrapper among
// them, with the nodes that hold them all. It looks into no more than most nodes.
func (g *Graph) streams(nodes []*Node, seen map[*Node]bool, most int) (all []*Label, _ []*Node) {
	var have intsets.Sparse
	for i := 0; i < len(nodes); i++ {
		if nodes[i] == nil || nodes[i].labels.SubsetOf(&have) {
			continue
		}
		var added intsets.Sparse
		added.Difference(&nodes[i].labels, &have)
		have.UnionWith(&added)
		for _, l := range g.list(&added) {
			all = append(all, l)
			for _, inner := range g.beneath(l) {
				if len(seen) < most && !seen[inner] {
					seen[inner], nodes = true, append(nodes, inner)
				}
			}
		}
	}
	return all, nodes
}

// beneath returns the nodes of the streams that l may wrap, in a solved graph.
func (g *Graph) beneath(l *Label) []*Node {
	if l.under == nil {
		l.under = append([]*Node{}, g.findBeneath(l)...)
	}
	return l.under
}

func (g *Graph) findBeneath(l *Label) (nodes []*Node) {
	for _, name := range []string{known.Inner, known.ReaderPart, known.WriterPart} {
		if n := l.Part(name); n != nil {
			nodes = append(nodes, n)
		}
	}
	if l.Kind != Box || !l.IsWrapper() || l.Type.Std {
		return nodes
	}
	// The program's own wrapper may wrap what any of its fields holds, or a field of a struct in one. Of the
	// structs that are no streams themselves only the first is looked into, or a server would bring in all it has.
	owners := []ir.Ref{l.Type.Decl}
	add := func(cell *Label) {
		t := cell.field.TypeOf()
		mayHoldInner := t.Carries && (t.Streams || len(owners) == 1)
		if t.Std || t.Class == ir.Interface || t.Class == ir.Container {
			nodes = append(nodes, cell.inside)
		} else if mayHoldInner && !slices.Contains(owners, t.Decl) {
			owners = append(owners, t.Decl)
		}
	}
	for _, name := range []string{"Read", "Write"} { // the embedded fields that these are promoted through come first
		if m := l.Type.Method(name); m != nil {
			for _, i := range m.Path {
				f := l.Type.Unit().Fields[i]
				if cell := g.fields[fieldKey{f.Owner, f.Name}]; cell != nil {
					add(cell)
				}
			}
		}
	}
	for i := 0; i < len(owners); i++ {
		for _, cell := range g.owners[owners[i]] {
			if cell.field.TypeOf().Carries {
				add(cell)
			}
		}
	}
	return nodes
}
