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
	Inexact bool // Text: it only starts so; Integer: it is only a bound; Bytes: it is cut short
	N       int64
	Text    string
	Type    *ir.Type
	Cell    *Cell // Pointer: its target; otherwise its fields, once one is asked for
	Inner   *Atom // Box: what it holds; Info: the file
	Closure *Closure
	End     *End
	Nodes   []*graph.Node // Lazy
	Origin
	Mystery

	// Refused is a package that looked for the atom's ReadFrom or WriteTo in vain.
	Refused string

	boxes      []*Atom   // the boxes around it, so that each is made once
	facts      *selector // unknown: the constants that it may equal; open end: its kind
	assertions []assertion
	self       [1]Option
}

// A Mystery is what can be said of a value that is not known.
type Mystery struct {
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
func (y *Mystery) inherit(from Mystery) {
	y.Why, y.CutShort, y.Dynamic, y.Given, y.Unwrapped = from.Why, from.CutShort, from.Dynamic, from.Given, from.Unwrapped
}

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
func NewUnknown(why string) *Atom { return &Atom{Mystery: Mystery{Why: why, final: true}} }

// A selector gives mutually exclusive conditions, one for each key.
type selector struct {
	keys  []any
	conds []cond.Cond
	taken cond.Cond
}

func (m *Machine) pick(a *Atom, key any) cond.Cond {
	if a.facts == nil {
		a.facts = new(selector)
	}
	s := a.facts
	if i := slices.Index(s.keys, key); i >= 0 {
		return s.conds[i]
	}
	if len(s.keys) >= MaxOptions {
		return m.Conds.Fresh() // a long switch would be quadratic
	}
	c := m.Conds.AndNot(m.Conds.Fresh(), s.taken)
	keepAside(m, s)
	s.keys, s.conds, s.taken = append(s.keys, key), append(s.conds, c), m.Conds.Or(s.taken, c)
	return c
}

// Add appends what v is under when to sum.
func (m *Machine) Add(sum Value, when cond.Cond, v Value) Value {
	for _, o := range m.orAnything(v) {
		if o.When = m.Conds.And(when, o.When); o.When == cond.Never {
			continue
		}
		if len(sum) > MaxOptions {
			m.Escape(v, ir.Shared)
			return sum // it will be widened
		}
		if i := slices.IndexFunc(sum, func(have Option) bool { return have.Atom == o.Atom }); i >= 0 {
			sum[i].When = m.Conds.Or(sum[i].When, o.When)
		} else {
			sum = append(sum, o)
		}
	}
	return sum
}

func (m *Machine) orAnything(v Value) Value {
	if len(v) == 0 {
		return m.Anything.Value()
	}
	return v
}

// settle finishes a sum. A choice that is too large is wholly unknown: cut
// short, it would pass for certain.
func (m *Machine) settle(sum Value) Value {
	pointers := 0
	for _, o := range sum {
		if o.Kind == Pointer {
			pointers++
		}
	}
	if len(sum) > MaxOptions || pointers > maxPointers {
		m.Escape(sum, ir.Shared)
		return m.tooMany.Value()
	}
	// Values of which nothing is known need not be told apart.
	isBlank := func(o Option) bool { return o.Kind == Unknown && o.Cell == nil && o.Type == nil }
	if i := slices.IndexFunc(sum, isBlank); i >= 0 && slices.ContainsFunc(sum[i+1:], isBlank) {
		merged := Option{cond.Never, NewUnknown(sum[i].Why)}
		merged.Dynamic = !slices.ContainsFunc(sum, func(o Option) bool { return isBlank(o) && !o.Dynamic })
		for _, o := range sum {
			if isBlank(o) {
				merged.When, merged.final = m.Conds.Or(merged.When, o.When), merged.final && o.final
				if o.CutShort {
					merged.Why, merged.CutShort = o.Why, true
				}
			}
		}
		sum = append(slices.DeleteFunc(sum, isBlank), merged)
	}
	if len(sum) == 1 {
		return sum[0].Value()
	}
	if slices.ContainsFunc(sum, func(o Option) bool { return m.Conds.IsTangled(o.When) }) {
		m.loosen(sum, m.weakened)
	}
	return slices.Clip(sum)
}

// weakened returns a plainer condition that c implies: the tests that it requires, and what it says of the
// latest type assertions. A type switch that lets several types through requires none of its tests.
func (m *Machine) weakened(c cond.Cond) cond.Cond {
	return m.Conds.And(m.Conds.Hull(c), m.Conds.Project(c, m.typeTests()))
}

// loosen replaces each option's condition by one that it implies, and new variables that tell it from the others.
func (m *Machine) loosen(v Value, implied func(cond.Cond) cond.Cond) {
	for i, o := range slices.Backward(v) {
		loose, mine := implied(o.When), m.Conds.Fresh()
		v[i].When = loose
		for j := i + 1; j < len(v); j++ {
			if m.Conds.Meet(loose, v[j].When) {
				v[i].When, v[j].When = m.Conds.And(loose, mine), m.Conds.AndNot(v[j].When, mine)
			}
		}
	}
}

// WhereMade returns those of the present paths on which a was made. That brings back what loosening a value has
// dropped, such as the type assertions by which a constructor picked a wrapper.
func (m *Machine) WhereMade(a *Atom) cond.Cond {
	made := a.Payload()
	if made.Kind != Pointer {
		return m.Path
	}
	if tests := m.Conds.Hull(made.Cell.path); m.Conds.Meet(m.Path, tests) {
		return m.Conds.And(m.Path, tests)
	}
	return m.Path
}

// simplified returns a call's result without what the present path implies. If its conditions are
// still deep, they stay tied only to the latest type assertions.
func (m *Machine) simplified(v Value) Value {
	isDeep := func(o Option) bool { return m.Conds.Depth(o.When) > maxTestDepth }
	if !slices.ContainsFunc(v, isDeep) {
		return v
	}
	for i := range v {
		v[i].When = m.Conds.Given(v[i].When, m.Path)
	}
	if !slices.ContainsFunc(v, isDeep) {
		return v
	}
	project := func(c cond.Cond) cond.Cond { return m.Conds.Project(c, m.typeTests()) }
	if slices.ContainsFunc(v, func(o Option) bool { return project(o.When) != cond.Always }) {
		m.loosen(v, project)
		return v
	}
	atoms := make([]*Atom, len(v))
	for i, o := range v {
		atoms[i] = o.Atom
	}
	return m.oneOf(atoms)
}

// oneOf returns the value that may be any of atoms.
func (m *Machine) oneOf(atoms []*Atom) Value {
	if len(atoms) > MaxOptions {
		for _, a := range atoms {
			m.Escape(a.Value(), ir.Shared)
		}
		return m.tooMany.Value()
	}
	var sum Value
	rest := cond.Always
	for i, a := range atoms {
		when := rest
		if i < len(atoms)-1 {
			when = m.Conds.And(rest, m.Conds.Fresh())
		}
		sum, rest = append(sum, Option{when, a}), m.Conds.AndNot(rest, when)
	}
	return m.settle(sum)
}

// Choose returns a where when holds, and b elsewhere.
func (m *Machine) Choose(when cond.Cond, a, b Value) Value {
	switch {
	case when == cond.Always || a.Only() != nil && a.Only() == b.Only():
		return a
	case when == cond.Never:
		return b
	}
	return m.settle(m.Add(m.Add(make(Value, 0, len(a)+len(b)), when, a), m.Conds.Not(when), b))
}

// Each calls f for each atom that v can be here, on the paths on which it is that.
func (m *Machine) Each(v Value, f func(*Atom)) {
	path := m.Path
	for _, o := range m.orAnything(v) {
		if m.Path = m.Conds.And(path, o.When); m.Path != cond.Never {
			f(o.Atom)
		}
	}
	m.Path = path
}

// Map returns the choice of what f makes of each atom that v can be here.
func (m *Machine) Map(v Value, f func(*Atom) Value) Value {
	v = m.orAnything(v)
	if a := v.Only(); a != nil {
		return f(a)
	}
	var sum Value
	path := m.Path
	for _, o := range v {
		if m.Path = m.Conds.And(path, o.When); m.Path != cond.Never {
			sum = m.Add(sum, o.When, f(o.Atom))
		}
	}
	m.Path = path
	return m.settle(sum)
}

// derived is like Map, for an f that does not depend on the path.
func (m *Machine) derived(v Value, f func(*Atom) Value) Value {
	v = m.orAnything(v)
	if a := v.Only(); a != nil {
		return f(a)
	}
	var sum Value
	for _, o := range v {
		if m.Conds.Meet(m.Path, o.When) {
			sum = m.Add(sum, o.When, f(o.Atom))
		}
	}
	return m.settle(sum)
}

// Where returns the condition under which test holds of v.
func (m *Machine) Where(v Value, test func(*Atom) cond.Cond) cond.Cond {
	sum := cond.Never
	for _, o := range m.orAnything(v) {
		if len(v) <= 1 || m.Conds.Meet(m.Path, o.When) {
			sum = m.Conds.Or(sum, m.Conds.And(o.When, test(o.Atom)))
		}
	}
	return sum
}
