package interp

import (
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// The loads and stores of instructions. Unlike those of the [Heap], they allow for code outside the run:
//
//	s := &server{l: listener}
//	go s.reload()  // if it is not followed, a new epoch begins
//	accept(s.l)    // so this is the listener, or what any function that the run has not entered stores in a server's l
//
// strict.go has the rules of a strict run.

// fieldOf returns the address of a field of what v points to.
func (m *Machine) fieldOf(v Value, field *ir.Field) Value {
	return m.deref(v, func(c *Cell) Value { return m.part(c, field.Name, field).Address.Value() })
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
		m.refresh(c, m.Graph.Reg(fn, in.Args[0]), traced)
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
	switch {
	case m.Strict && node == nil:
		return m.untracedContent(c)
	case m.Strict:
		m.mergeUnseenStores(c, nil)
	case m.isStale(c):
		m.refresh(c, nil, !node.IsBlank())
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

// refresh brings a stale cell up to date. address is the graph's node for a pointer to it, if there is one.
func (m *Machine) refresh(c *Cell, address *graph.Node, traced bool) {
	m.remember(c)
	c.epoch, c.content = m.epoch, m.withOtherStores(c, address, traced)
}

// withOtherStores returns what c holds, or else what the functions that the run has not seen may have stored there.
func (m *Machine) withOtherStores(c *Cell, address *graph.Node, traced bool) Value {
	var stores []graph.Store
	switch {
	case c.private:
		return c.content
	case c.content.Only() != nil && c.content.Only().IsUnknown(): // the graph's answer will have every store
		return c.content
	case c.Field != nil && !c.Field.Std: // the graph has a standard field by its address, and any other by its name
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

// storeInstr is the store of an instruction.
func (m *Machine) storeInstr(f *frame, in *ir.Instr, c *Cell, v Value) {
	if m.Strict {
		m.writeStrictly(c, v, in)
		return
	}
	// A field that the program has cleared on all its paths stays so, whatever other functions store in their structs.
	clears := v.Only() == m.Zero && c.content.Only() != m.Zero
	if clears && c.path == m.Path {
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
	m.record(c, v)
	m.store(c, v)
}
