package interp

import (
	"slices"
	"strconv"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// The loads and stores of instructions. Unlike those of the [Heap], they allow for code outside the run.

func (m *Machine) fieldOf(v Value, field *ir.Field) Value {
	return m.derived(v, func(a *Atom) Value {
		if c := m.Target(a); c != nil {
			return m.part(c, field.Name, field).Address.Value()
		}
		if a.Payload() == m.Zero {
			return m.Zero.Value()
		}
		return nil
	})
}

// deref loads through a pointer. A nil one gives nil, so that a path that
// would panic adds nothing to the result.
func (m *Machine) deref(v Value, load func(*Cell) Value) Value {
	return m.derived(v, func(a *Atom) Value {
		if c := m.Target(a); c != nil {
			return load(c)
		}
		if a.Payload() == m.Zero {
			return m.Zero.Value()
		}
		return nil
	})
}

// read is the load of an instruction. It brings c up to date with what may have happened outside the run.
func (m *Machine) read(c *Cell, fn *ir.Func, in *ir.Instr) Value {
	if c.Field != nil && c.Field.Std && c.Field.Name == known.ProtoField {
		return m.Integer(1).Value() // no other version has a kernel path to lose
	}
	if m.Strict {
		return m.readStrictly(c, fn, in)
	}
	traced := fn.Traced[in.Dst]
	m.initialize(c)
	isPointer := c.Field != nil && c.Field.TypeOf().Class == ir.Pointer
	if m.isStale(c) && (traced || isPointer) {
		m.remember(c)
		c.epoch, c.content = m.epoch, m.withOtherStores(c, m.Graph.Reg(fn, in.Args[0]), traced)
	}
	if traced && !c.changed {
		c.content = m.widen(c.content, fn, in.Dst) // kept, so that two loads agree
	} else if c.isScalar() && !c.changed && m.orAnything(c.content).Only() == m.Anything {
		m.remember(c)
		c.content = new(Atom).Value() // likewise
	}
	return m.load(c)
}

// readField is like read, for the embedded field that a method is promoted through.
func (m *Machine) readField(c *Cell, field *ir.Field) Value {
	node := m.Graph.Field(field)
	if m.Strict && node == nil {
		return m.untracedContent(c)
	} else if m.Strict {
		m.mergeUnseenStores(c, nil)
	} else if m.isStale(c) {
		m.remember(c)
		c.epoch, c.content = m.epoch, m.withOtherStores(c, nil, !node.IsBlank())
	}
	isTraced := field.TypeOf().Class == ir.Interface || field.TypeOf().Std
	isOpen := len(c.content) == 0 || c.content.Any(needsAnswer)
	if isTraced && isOpen && !c.changed {
		c.content = m.widenTo(c.content, node)
	}
	return m.load(c)
}

// isStale reports whether code outside the run may have stored to c since the run last looked.
func (m *Machine) isStale(c *Cell) bool { return c.epoch != m.epoch && !c.changed }

// withOtherStores returns what c holds, or else what the functions that the run has not seen may have stored there.
func (m *Machine) withOtherStores(c *Cell, address *graph.Node, traced bool) Value {
	var stores []graph.Store
	switch {
	case c.private || c.content.Only() != nil && c.content.Only().IsUnknown():
		return c.content
	case c.Field != nil && !c.Field.Std:
		stores = m.Graph.Stores(c.Field)
	default:
		stores = m.Graph.StoresAt(address)
	}
	var nodes []*graph.Node
	for _, s := range stores {
		if !m.entered[s.Func] && (!traced || !s.Value.IsBlank()) {
			nodes = append(nodes, s.Value)
		}
	}
	switch {
	case len(nodes) == 0:
		return c.content
	case !traced:
		return m.Choose(m.Conds.Fresh(), new(Atom).Value(), c.content)
	}
	return m.Choose(m.Conds.Fresh(), NewLazy(nodes...).Value(), c.content)
}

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
	if f := c.Field; f != nil && c.escape == ir.Shared && !m.isAssignedUnseen(f) {
		return content
	}
	other := new(Atom) // a new one each time, since it may change between two loads
	if a := content.Only(); a != nil && a.IsUnknown() {
		other.inherit(a.Provenance)
	} else if content.Any(isReference) {
		return m.Choose(m.Conds.Fresh(), other.Value(), content)
	}
	return other.Value()
}

// isAssignedUnseen reports whether a field may be assigned in a way that the run does not see.
// Only a function with a summary assigns to one that holds a stream, or that a model reads.
func (m *Machine) isAssignedUnseen(f *ir.Field) bool {
	switch {
	case f.Std:
		return m.blindStores[f.Name]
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
	isWhole := in.Flags&ir.Whole != 0
	if isWhole && v.Any(func(a *Atom) bool { return a.Payload().Kind == Pointer && a.Payload().Cell.escape != ir.Private }) {
		m.Escape(c.Address.Value(), ir.Shared)
	}
	if isGlobal := c.Parent == nil && c.Field != nil; isGlobal && m.Watcher == nil {
		m.Host.Opaque(new(Site), []Value{v})
	}
	isStd := c.Field != nil && c.Field.Std
	if isStd && c.isForeign() {
		m.blindStores[c.name] = true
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

// elem returns the address of container[key].
func (m *Machine) elem(f *frame, in *ir.Instr, container, key Value) Value {
	return m.Map(container, func(a *Atom) Value {
		c := m.Target(a)
		if c == nil {
			return a.Value()
		}
		return m.Map(key, func(key *Atom) Value {
			name, storing := keyName(key), in.Flags&ir.Storing != 0
			switch {
			case m.Strict:
				return m.elemStrictly(f, in, c, name)
			case len(c.parts) > bound.Elements:
				return m.tooLong.Value()
			case c.content.Any(func(a *Atom) bool { return a.IsUnknown() }) && !storing:
				element := m.newCell(nil, Origin{})
				if a := c.content.Only(); a != nil && a.Given && f.typ(in).Carries {
					element.content = m.OpenValue(f.typ(in), f.origin(in))
				}
				return m.among(append(m.candidates(c, name), element))
			case name == anyKey && storing:
				return m.part(c, anyKey+strconv.Itoa(len(c.parts)), nil).Address.Value()
			case name != anyKey && (storing || c.length >= 0):
				f.progress++
				return m.part(c, name, nil).Address.Value()
			}
			found := m.candidates(c, name)
			if len(found) == 0 {
				m.starved = true
				none := m.newCell(m.Zero.Value(), Origin{})
				none.epoch = c.epoch // code outside the run may have added one
				return none.Address.Value()
			}
			return m.among(found)
		})
	})
}

// elemStrictly returns the address of c[name]. A container is followed exactly as long as its keys are constants.
func (m *Machine) elemStrictly(f *frame, in *ir.Instr, c *Cell, name string) Value {
	storing := in.Flags&ir.Storing != 0
	mayWrite := storing || f.typ(in).Class == ir.Struct || f.typ(in).Class == ir.Container
	isExact := name != anyKey && !slices.ContainsFunc(c.parts, func(p *Cell) bool { return p.name[:1] == anyKey })
	if !isExact && mayWrite || len(c.parts) > bound.Elements {
		m.Escape(c.Address.Value(), ir.Shared)
	}
	if isExact && c.length >= 0 {
		f.progress++
	}
	isKnown := c.escape == ir.Private && !c.content.IsVague()
	if isExact && isKnown && (storing || c.length >= 0) {
		return m.part(c, name, nil).Address.Value()
	}
	other := m.newCell(m.Zero.Value(), Origin{}) // a missing key, or an element that was never set
	if !isKnown {
		other.anyElement = true
		other.content, other.escape, other.born = nil, max(c.escape, ir.Shared), beforeRun
		if a := c.content.Only(); a != nil && a.Given && f.typ(in).Carries {
			other.content = m.OpenValue(f.typ(in), f.origin(in))
		}
		return other.Address.Value() // the graph answers for it
	}
	if storing { // under a Watcher, where nothing escapes
		return m.part(c, anyKey, nil).Address.Value()
	}
	return m.Choose(m.Conds.Fresh(), other.Address.Value(), m.amongOrNone(m.candidates(c, name), other))
}

func (m *Machine) amongOrNone(cells []*Cell, none *Cell) Value {
	if len(cells) == 0 {
		return none.Address.Value()
	}
	return m.among(cells)
}

// global returns the cell of a package variable.
func (m *Machine) global(field *ir.Field) *Cell {
	name := ir.Ref{Pkg: field.Owner.Pkg, Name: field.Name}
	c := m.globals[name]
	if c == nil {
		c = m.newCell(m.variable(name), Origin{})
		c.Field, c.born, c.path, m.globals[name] = field, beforeRun, cond.Always, c
		if m.Strict {
			c.escape = ir.Shared
		}
	}
	return c
}

// initialize runs the initializer that alone sets c, if c is a package variable that holds a function or an
// interface. The graph could say which function or type that is, but not what this one value has captured or holds.
func (m *Machine) initialize(c *Cell) {
	f := c.Field
	if f == nil || f.TypeOf().Class != ir.Signature && f.TypeOf().Class != ir.Interface {
		return
	}
	if m.globals[ir.Ref{Pkg: f.Owner.Pkg, Name: f.Name}] != c || !c.content.Any(needsAnswer) {
		return
	}
	stores := m.Graph.Stores(f)
	isSetByInit := len(stores) == 1 && stores[0].Func.IsInit()
	isBusy := m.Watcher != nil || m.initializing
	if !isSetByInit || isBusy || !m.Host.Follows(stores[0].Func) {
		return
	}
	path, uncalled := m.Path, len(m.uncalled)
	m.Path, m.initializing = cond.Always, true
	defer func() { m.Path, m.initializing, m.uncalled = path, false, m.uncalled[:uncalled] }()
	c.setOnce = true
	m.Run(new(Site), stores[0].Func, nil)
	for _, o := range c.content { // any code may have used it since
		m.Age(o.Atom)
	}
	m.Yield()
}

// variable returns what a package variable holds before the run stores to it.
func (m *Machine) variable(name ir.Ref) Value {
	if _, ok := known.Variables[name]; ok {
		return m.Standard(name)
	}
	return (&Atom{Provenance: Provenance{Why: "the variable " + name.Name + " is set out of sight"}}).Value()
}

// A write is a store that an instruction has made.
type write struct {
	cell       *Cell
	was, value Value
}

// storeInstr is the store of an instruction.
func (m *Machine) storeInstr(f *frame, in *ir.Instr, c *Cell, v Value) {
	if m.Strict {
		m.writeStrictly(c, v, in)
		return
	}
	// A field that the program has cleared stays so.
	if v.Only() == m.Zero && c.content.Only() != m.Zero && c.path == m.Path {
		c.private = true
	}
	m.write(c, v)
	if c.widened && v.Any(isReference) {
		delete(m.entered, f.fn) // so the graph supplies this store to the cells that it was meant for
		m.Yield()
	}
}

// write is a store that loops and callbacks keep track of.
func (m *Machine) write(c *Cell, v Value) {
	if m.Watcher != nil {
		m.store(c, v)
		return
	}
	if m.WeakClears && v.Only() == m.Zero && c.content.Any(isReference) {
		v = m.Choose(m.Conds.Fresh(), v, c.content)
	}
	if c.born <= m.since && (v.Only() == nil || v.Only() != c.content.Only()) {
		m.writes = append(m.writes, write{c, c.content, v})
	}
	m.store(c, v)
}
