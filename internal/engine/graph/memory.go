package graph

import (
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A variable is a Cell: a label that stands for its address, with a node inside for what it holds. So
//
//	p := &r
//	*p = counted(f)
//
// puts the cell of r in the node of p, and adds a rule: for each cell that p has or
// gains, the counter flows to its inside. A container is one cell for all its elements.

func (g *Graph) newCell(at ir.Place) *Label {
	return g.newLabel(Label{Kind: Cell, At: at, inside: new(Node)})
}

// part returns the cell of a field of a standard struct. Those are kept apart
// by the place that makes them: the R of every io.LimitedReader would join everything.
func (g *Graph) part(of *Label, name string) *Label {
	if of.Kind == Top {
		return of
	}
	if of.parts[name] == nil {
		if of.parts == nil {
			of.parts = map[string]*Label{}
		}
		of.parts[name] = g.newCell(ir.Place{})
	}
	return of.parts[name]
}

type fieldKey struct {
	owner ir.Ref
	name  string
}

// field returns the cell of a package variable, or of a field of every struct of its type.
func (g *Graph) field(f *ir.Field) *Label {
	key := fieldKey{f.Owner, f.Name}
	cell := g.fields[key]
	if cell != nil {
		return cell
	}
	cell = g.newCell(ir.Place{})
	cell.field, g.fields[key], g.owners[f.Owner] = f, cell, append(g.owners[f.Owner], cell)
	name := ir.Ref{Pkg: f.Owner.Pkg, Name: f.Name}
	switch v, ok := known.Variables[name]; {
	case ok:
		g.add(cell.inside, g.newLabel(Label{Kind: Variable, Type: known.TypeByID(v.Type), Ref: name}))
	case f.Std:
		g.flow(g.top, cell.inside)
	default:
		g.unsetFields = append(g.unsetFields, cell)
		if f.Owner.Name == "" {
			g.reachInit(g.program.Unit(f.Owner.Pkg))
		}
	}
	return cell
}

// Stores returns the assignments that may change a field of a struct after it is made.
func (g *Graph) Stores(f *ir.Field) []Store {
	if cell := g.fields[fieldKey{f.Owner, f.Name}]; cell != nil {
		return cell.stores
	}
	return nil
}

// Field returns the node of a field, or nil if no code in the graph uses it.
func (g *Graph) Field(f *ir.Field) *Node {
	if cell := g.fields[fieldKey{f.Owner, f.Name}]; cell != nil {
		return cell.inside
	}
	return nil
}

// StoresAt is like Stores, for the variables that an address may point to.
func (g *Graph) StoresAt(address *Node) (all []Store) {
	for _, cell := range g.targets(address) {
		all = append(all, cell.stores...)
	}
	return all
}

// eachTarget calls rule for each label of an address. A pointer to a stream, such as
// an *io.Reader, is in a Box once it has been passed or stored.
func (g *Graph) eachTarget(address *Node, rule func(*Label)) {
	g.each(address, func(l *Label) {
		if l.Kind == Box {
			g.each(g.unboxed(l), rule)
		} else {
			rule(l)
		}
	})
}

// unboxed returns what a Box holds, with any further boxes taken off.
func (g *Graph) unboxed(box *Label) *Node {
	if box.bare == nil {
		box.bare = new(Node)
		g.eachTarget(box.inside, func(l *Label) { g.add(box.bare, l) })
	}
	return box.bare
}

// targets returns the labels that eachTarget has found for an address.
func (g *Graph) targets(address *Node) []*Label {
	all := g.Labels(address)
	for _, l := range all {
		all = append(all, g.Labels(l.bare)...)
	}
	return all
}

// load adds the rule for dst = *address.
func (g *Graph) load(address, dst *Node) {
	if dst == nil {
		return
	}
	g.eachTarget(address, func(l *Label) {
		switch l.Kind {
		case Cell:
			g.flow(l.inside, dst)
		case Top:
			g.flow(g.top, dst)
		}
	})
}

// store adds the rule for *address = v. by is the function, if it has not made the variable itself.
func (g *Graph) store(address, v *Node, by *ir.Func) {
	if v != nil {
		g.eachTarget(address, func(l *Label) { g.storeIn(l, v, by) })
	}
}

func (g *Graph) storeIn(cell *Label, v *Node, by *ir.Func) {
	if cell.Kind != Cell {
		g.noteOverwritten(cell) // in a generic function, only the label has the type
		return
	}
	g.flow(v, cell.inside)
	if by != nil {
		cell.stores = append(cell.stores, Store{by, v})
	}
}

// partOf returns the address of a field in the standard structs of base.
func (g *Graph) partOf(base *Node, name string) *Node {
	address := new(Node)
	g.each(base, func(l *Label) { g.add(address, g.part(l, name)) })
	return address
}

// loaded returns a new node for *address.
func (g *Graph) loaded(address *Node) *Node {
	dst := new(Node)
	g.load(address, dst)
	return dst
}
