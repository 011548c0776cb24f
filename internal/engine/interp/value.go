package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A Value is what a register or variable holds: one of several atoms, each
// under its own condition. The nil Value is one that is not followed.
type Value []Option

// An Option is one atom of a Value.
type Option struct {
	When cond.Cond
	*Atom
}

// An Atom is one thing that a value can be. Atoms are compared by address.
type Atom struct {
	Kind    Kind
	Inexact bool          // Text: it only starts so; Integer: it is only a bound; Bytes: it is cut short
	N       int64         // Integer
	Text    string        // Text
	Type    *ir.Type      // Box, Endpoint: the dynamic type; Unknown: the static one, if a caller supplies it
	Cell    *Cell         // Pointer: its target; otherwise its fields, once one is asked for
	Inner   *Atom         // Box: what it holds; Info: the file
	Closure *Closure      // Function
	End     *End          // Endpoint
	Nodes   []*graph.Node // Lazy
	Origin
	Provenance

	// Refused is a package that looked for the atom's ReadFrom or WriteTo in vain.
	Refused string

	boxes      []*Atom     // the boxes around it, so that each is made once
	cases      *selector   // unknown: the constants that it may equal; open end: its kind
	unscaled   *Atom       // unknown: the number that it is a positive multiple of
	assertions []assertion // lazy: those that have been made of it
	self       [1]Option   // backs [Atom.Value], to spare an allocation
}

// A Provenance is what can be said of a value that is not known.
type Provenance struct {
	Why      string // for people
	CutShort bool   // a bound was reached
	Dynamic  bool   // an interface's method returns it
	Given    bool   // a caller out of sight supplies it

	// Unwrapped says that the program took it out of a wrapper which the graph supplied, after a type assertion.
	Unwrapped bool

	role   role
	shared bool // it stands for many different values
	final  bool // it comes from out of sight, so the graph knows no more
}

// inherit takes over what also holds of a value that is derived from another.
func (y *Provenance) inherit(from Provenance) {
	y.Why, y.CutShort, y.Dynamic, y.Given, y.Unwrapped = from.Why, from.CutShort, from.Dynamic, from.Given, from.Unwrapped
}

// A role is what is known of a number or a pointer whose value is not.
type role uint8

const (
	_           role = iota
	fileSize         // it is the size of a file
	readAhead        // it is how many bytes a bufio.Reader holds
	constructed      // it is not nil
	printed          // it is text that package fmt has made of a number, most likely
	havocked         // it was known, and code that was not run may have changed it
)

// A Kind is the sort of an Atom.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota
	Zero         // nil, false, 0, "" or a struct of those
	Integer      // also true, as 1
	Text
	Pointer  // to a Cell. A struct or a slice is a pointer to a cell that no one else changes.
	Box      // an interface that holds Inner as Type
	Function // a Closure
	Endpoint // a file, a socket or a ResponseWriter of the standard library
	Lazy     // whatever the graph has in Nodes
	Bytes    // the slice that a Read or Write under a Watcher is given
	Token    // means something only to the Host
	Info     // the FileInfo or FileMode of a file
)

// Value returns the value that is always a.
func (a *Atom) Value() Value {
	a.self[0] = Option{cond.Always, a}
	return a.self[:]
}

// Payload sees through a box.
func (a *Atom) Payload() *Atom {
	if a.Kind == Box {
		return a.Inner
	}
	return a
}

// IsUnknown reports whether the run does not know which value a is.
func (a *Atom) IsUnknown() bool { return a.Kind == Unknown || a.Kind == Lazy }

// isDeclaredFunc reports whether a is a function that is named, and not made by a literal or a method value.
func (a *Atom) isDeclaredFunc() bool { return a.Kind == Function && !a.Made.IsValid() }

// IsShared reports whether a stands for many different unknown values.
func (a *Atom) IsShared() bool { return a.shared }

// IsHavocked reports whether code that was not run may have set a.
func (a *Atom) IsHavocked() bool { return a.role == havocked }

// IsFormatted reports whether a is the result of formatting a value, as a length is.
func (a *Atom) IsFormatted() bool { return a.role == constructed || a.role == printed }

// Has reports whether the atom's dynamic type is known to have a method.
func (a *Atom) Has(method string) bool {
	return (a.Kind == Box || a.Kind == Endpoint) && a.Type.Method(method) != nil
}

// Only returns the one atom that v can be, or nil.
func (v Value) Only() *Atom {
	if len(v) == 1 {
		return v[0].Atom
	}
	return nil
}

// Any reports whether some atom of v matches.
func (v Value) Any(match func(*Atom) bool) bool {
	return slices.ContainsFunc(v, func(o Option) bool { return match(o.Atom) })
}

// IsVague reports whether v may be a value that the run does not know.
func (v Value) IsVague() bool { return len(v) == 0 || v.Any((*Atom).IsUnknown) }

// Nth returns a value of a list, or one that is not followed.
func Nth(values []Value, i int) Value {
	if i < len(values) {
		return values[i]
	}
	return nil
}

// NewUnknown returns a value that comes from out of sight.
func NewUnknown(why string) *Atom { return &Atom{Provenance: Provenance{Why: why, final: true}} }

// unknown returns a new unknown value, of which the graph may know more unless p is final.
func unknown(p Provenance) Value { return (&Atom{Provenance: p}).Value() }
