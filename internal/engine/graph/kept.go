package graph

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A dependency's package variable needs no argument to get at it. So in
//
//	lib.SetOutput(f)
//	lib.EnableColor()
//	io.Copy(lib.Output(), r)
//
// the second call may wrap the stream, though it is left out for having none in its type.

// Kept returns where those streams are made that get to the copies through a dependency's package variable.
func (s *Slice) Kept() (made []ir.Place) {
	for _, l := range s.graph.list(&s.kept) {
		if l.Type != nil && l.Type.IsStream() {
			made = append(made, l.At)
		}
	}
	return made
}

// markKept marks the nodes that the package variables of dependencies lead to, in a solved graph.
func (g *Graph) markKept() {
	var work []*Node
	mark := func(n *Node) {
		if n != nil && !n.kept {
			n.kept, work = true, append(work, n)
		}
	}
	seen := map[ir.Ref]bool{}
	var markFields func(owner ir.Ref)
	markFields = func(owner ir.Ref) {
		if header := g.program.Header(owner.Pkg); seen[owner] || header == nil || header.IsNear(g.header) {
			return
		}
		seen[owner] = true
		for _, cell := range g.owners[owner] {
			mark(cell.inside)
			markFields(cell.field.TypeOf().Struct)
		}
	}
	for owner := range g.owners {
		if owner.Name == "" { // the variables of a package
			markFields(owner)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, l := range g.Labels(work[i]) {
			switch {
			case l.Kind == Cell:
				mark(l.inside)
			case l.Kind == Box && !l.Type.IsStream(): // the fields of a stream stand for those of all its type
				mark(l.inside)
				markFields(l.Type.Struct)
			}
		}
	}
	// No edge leads from its variable to a settled load.
	isKept := func(l *Label) bool { return l.Kind == Cell && l.inside.kept }
	for _, load := range g.settled {
		load.dst.kept = load.dst.kept || slices.ContainsFunc(g.targets(load.address), isKept)
	}
}
