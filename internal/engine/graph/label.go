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
	wrapper           bool              // see [Label.IsWrapper]
	passes            [2]bool           // see [Label.HasTransfer]
	under             []*Node           // see [Graph.beneath]; nil until it is asked for
	self              *Node             // see [solver.holding]
	parts             map[string]*Label // for a struct of the standard library
	inside            *Node             // what a Cell holds, or a Box
	bare              *Node             // see [Graph.unboxed]; nil until it is asked for
	stores            []Store           // for a Cell
	heads, extensions []*Label          // for the Cell of a slice: those that append has made it of, and of it
	cleared           bool              // a late store may set it to nil
	exposed           bool              // to code out of sight
	copy              *Copy             // for a file server
	field             *ir.Field         // for the Cell of a field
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

// classified returns l with the answers that are asked of it most.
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

// Key returns a string that only the same list of labels has.
func Key(labels []*Label) string {
	var key []byte
	for _, l := range labels {
		key = binary.AppendUvarint(key, uint64(l.id))
	}
	return string(key)
}
