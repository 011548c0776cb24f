package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// The loads and stores of a strict run. A private cell holds just what the run has stored there.
// One that has escaped (see escape.go) may also hold what other code stores. The graph
// lists those values if it traces their type, and otherwise the cell may hold anything.

// readStrictly is the load of an instruction in a strict run.
func (m *Machine) readStrictly(c *Cell, fn *ir.Func, in *ir.Instr) Value {
	traced := fn.Traced[in.Dst]
	m.initialize(c)
	switch {
	case in.Flags&ir.Whole != 0 && c.escape != ir.Private:
		copied := m.clone(c)
		m.escapeCell(copied, ir.Shared) // its parts may have been changed before it was made
		return copied.Address.Value()
	case !traced && c.mayChangeUnseen():
		return m.untracedContent(c)
	case !traced || c.changed:
		return m.load(c)
	}
	m.mergeUnseenStores(c, m.Graph.Reg(fn, in.Args[0]))
	c.content = m.widen(c.content, fn, in.Dst) // kept, so that two loads agree
	return c.content
}

// untracedContent returns what an escaped cell holds, if the graph does not follow values of its type.
func (m *Machine) untracedContent(c *Cell) Value {
	if m.holdSteady(c) {
		return m.load(c)
	}
	return m.anyContent(c)
}

// anyContent returns what such a cell may hold after code that the run does not see.
func (m *Machine) anyContent(c *Cell) Value {
	content := m.load(c)
	if c.Field != nil && c.escape == ir.Shared && !m.isAssignedUnseen(c.Field) {
		return content
	}
	other := new(Atom) // a new one each time, since it may change between two loads
	if a := content.Only(); a != nil && a.IsUnknown() {
		other.inherit(a.Provenance)
	} else if content.Any(isReference) { // a store through it must still reach the run's own cells
		return m.Choose(m.Conds.Fresh(), other.Value(), content)
	}
	return other.Value()
}

// isAssignedUnseen reports whether a field may be assigned in a way that the run does not see.
// Only a function with a summary assigns to one that holds a stream, or that a model reads.
func (m *Machine) isAssignedUnseen(f *ir.Field) bool {
	switch {
	case f.Std:
		return m.foreignStores[f.Name]
	case f.TypeOf().Carries && f.Mutability != ir.Replaced:
		return m.Graph.IsAssigned(f)
	}
	return true
}

// mergeUnseenStores adds to an escaped cell what the graph says may be stored there.
func (m *Machine) mergeUnseenStores(c *Cell, address *graph.Node) {
	if c.merged || !c.mayChangeUnseen() {
		return
	}
	unseen := m.Graph.UnseenStores(c.Field, address, c.isElement())
	var atoms []*Atom
	if slices.ContainsFunc(unseen.Values, func(n *graph.Node) bool { return n.Len() > 0 }) {
		atoms = append(atoms, NewLazy(unseen.Values...))
	}
	if unseen.Nil {
		atoms = append(atoms, m.Zero)
	}
	if unseen.Unknown || c.escape >= ir.Reflected {
		atoms = append(atoms, NewUnknown(changedWhy))
	}
	// This is not undone with the stores of a Watcher, so that all methods of a wrapper see the same choice.
	c.merged = true
	for _, a := range atoms {
		c.content = m.Choose(m.Conds.Fresh(), a.Value(), c.content)
	}
}

// writeStrictly is the store of an instruction in a strict run.
func (m *Machine) writeStrictly(c *Cell, v Value, in *ir.Instr) {
	// A struct is a pointer to its original, so the copy of one that has escaped may change with it.
	if in.Flags&ir.Whole != 0 && v.Any(pointsToEscaped) {
		m.Escape(c.Address.Value(), ir.Shared)
	}
	// Any code may get at a reply that is left in a package variable.
	if isGlobal := c.Parent == nil && c.Field != nil; isGlobal && m.Watcher == nil {
		m.Host.Opaque(new(Site), []Value{v})
	}
	isStd := c.Field != nil && c.Field.Std
	if isStd && c.isForeign() {
		m.foreignStores[c.name] = true
	}
	if c.escape != ir.Private && in.Flags&ir.Late == 0 {
		m.earlyStores++
	}
	// Other code may have run before this store, or may run at the same time, and so the old value stays possible.
	isFirst := c.content.Only() == m.Zero && !c.changed
	isSetting := isStd && c.isScalar()
	isStrong := isFirst || isSetting || m.Watcher != nil
	if c.mayChangeUnseen() && !isStrong {
		v = m.Choose(m.Conds.Fresh(), v, m.load(c))
	}
	if c.mayChangeUnseen() && c.isScalar() {
		m.holdSteady(c) // for the paths that do not make this store
	}
	m.store(c, v)
	for whole := c.Parent; whole != nil; whole = whole.Parent {
		m.changeFamily(whole, anySlice)
	}
}

func pointsToEscaped(a *Atom) bool {
	return a.Payload().Kind == Pointer && a.Payload().Cell.escape != ir.Private
}
