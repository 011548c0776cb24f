package graph

import (
	"encoding/binary"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Label stands for the values that one place makes.
type Label struct {
	Kind  Kind
	Type  *ir.Type  // its dynamic type, or for Assumed the likeliest; nil if it has none
	At    ir.Place  // where it is made, if that is in sight
	Instr *ir.Instr // for Box and Model

	// For Func: the function, and its receiver or captured variables.
	// For Model: the call that makes it, of which it is this Result.
	// For Variable: its name.
	Ref    ir.Ref
	Args   []Arg
	Result int
	Bound  bool // for Func: Args is a receiver

	Static *ir.Type // for Assumed: the type that the value is known by

	id                int
	wrapper           bool    // see [Label.IsWrapper]
	passes            [2]bool // see [Label.HasTransfer]
	under             []*Node // see [Graph.beneath]; nil until it is asked for
	self              *Node
	parts             map[string]*Label // for a struct of the standard library
	inside            *Node             // what a Cell holds, or a Box
	bare              *Node             // see [Graph.unboxed]; nil until it is asked for
	stores            []Store
	heads, extensions []*Label  // for the Cell of a slice: those that append has made it of, and of it
	cleared           bool      // a late store may set it to nil
	exposed           bool      // to code out of sight
	copy              *Copy     // for a file server
	field             *ir.Field // for the Cell of a field
}

// A Kind is the sort of a Label.
type Kind uint8

// The kinds.
const (
	Top      Kind = iota // anything: the value comes from code out of sight
	Cell                 // the address of a variable, or a container
	Box                  // a value in an interface
	Func                 // a function, a closure or a bound method
	Model                // what a function of the standard library returns
	Reply                // the ResponseWriter of a server in sight
	Variable             // the value of one of known.Variables
	Assumed              // what a caller or a dialer out of sight most likely supplies
)

// An Arg is an operand of the instruction that makes a label.
type Arg struct {
	Node  *Node
	Const *ir.Const
	Label *Label // for a receiver that is known exactly
}

// A Store is an assignment to a variable that was made elsewhere.
type Store struct {
	Func  *ir.Func
	Value *Node // nil if the graph does not follow the variable's type
}

// Inside returns what a Box holds.
func (l *Label) Inside() *Node { return l.inside }

// Part returns the node of a field of a standard struct, or nil if nothing sets it.
func (l *Label) Part(name string) *Node {
	if p := l.parts[name]; p != nil {
		return p.inside
	}
	return nil
}

// IsWrapper reports whether the label is a stream that may lie over another.
func (l *Label) IsWrapper() bool { return l.wrapper }

// HasTransfer reports whether the label is a wrapper with a WriteTo as a source, or a ReadFrom as a destination.
func (l *Label) HasTransfer(side stream.Side) bool { return l.passes[side] }

// AnyOf returns a label, in no node, for every value of a type.
func AnyOf(t *ir.Type) *Label { return classified(Label{Kind: Box, Type: t}) }

func classified(l Label) *Label {
	l.wrapper = l.mayWrap()
	for side := range l.passes {
		l.passes[side] = l.wrapper && l.Type.Method(stream.Side(side).Transfer()) != nil
	}
	return &l
}

func (l *Label) mayWrap() bool {
	switch {
	case l.Type == nil || l.Kind == Reply || l.Kind == Assumed:
		return false
	case l.Type.Std:
		k := known.Types[l.Type.ID]
		return k != nil && (k.Layer != nil || l.Type.ID == known.LimitedReader)
	}
	return l.Type.IsStream()
}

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

// Key returns a string that only the same list of labels has.
func Key(labels []*Label) string {
	var key []byte
	for _, l := range labels {
		key = binary.AppendUvarint(key, uint64(l.id))
	}
	return string(key)
}
