package interp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A Cell is a variable, a field or an element. The parts of a struct or
// container get cells of their own when they are first used.
type Cell struct {
	Address Atom // the pointer to it
	Parent  *Cell
	Field   *ir.Field
	State   any // what a model keeps about it

	content Value
	parts   []*Cell
	name    string

	born    int       // on the machine's clock
	epoch   int       // in which content was last up to date
	path    cond.Cond // on which it is made
	changed bool      // a part has been stored to since content was
	vague   bool      // code out of sight may have changed its flags and numbers
	widened bool      // it stands for cells that the run has made, and has lost track of
	private bool      // no code outside the run stores to it
	length  int       // of a slice, or -1
	view    *view     // of a slice that may share its array

	// For a strict run:
	escape  ir.Escape
	setOnce bool // see [ir.SetOnce]
	merged  bool // content has what code outside the run may store

	// What a goroutine or a callback may store at any time, and how deep in those it began.
	pending      Value
	pendingBelow int
}

// A heap is a machine's memory.
type heap struct {
	clock       int
	floor       int // on the clock: changes to older cells can be undone
	undo        []change
	oldestStore int
	private     bool // so are the cells that are being made
	globals     map[ir.Ref]*Cell

	// For a strict run:
	oldestEscape int
	earlyStores  int             // counts the stores to an escaped cell by the function that has made it
	blindStores  map[string]bool // the standard fields that it has stored to, in a struct that it has not made

	// An epoch ends when code that the run has not seen may have run.
	epoch   int
	entered map[*ir.Func]bool // the functions whose stores the heap shows
	history []*ir.Func        // those, in order
}

// Parts are the fields of an object that a model makes.
type Parts map[string]Value

func (m *Machine) newCell(content Value, at Origin) *Cell {
	m.clock++
	c := &Cell{content: content, born: m.clock, epoch: m.epoch, path: m.Path, private: m.private, length: -1}
	c.Address = Atom{Kind: Pointer, Cell: c, Origin: at}
	return c
}

// NewObject returns a new variable with the given parts, for the models to keep their state in.
func (m *Machine) NewObject(at Origin, parts Parts) *Cell {
	c := m.newCell(m.Zero.Value(), at)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		m.part(c, name, nil).content = parts[name]
		m.stored(parts[name])
	}
	return c
}

// Target returns the cell that a points to, or nil if there is none to follow.
func (m *Machine) Target(a *Atom) *Cell {
	switch a = a.Payload(); {
	case a.Cell != nil:
		return a.Cell
	case !a.IsUnknown():
		return nil
	}
	target := new(Atom)
	target.inherit(a.Mystery)
	target.Unwrapped = slices.ContainsFunc(a.assertions, func(test assertion) bool { return isTypeTest(test.Type) })
	c := m.newCell(target.Value(), Origin{})
	if m.Strict {
		c.escape, c.born = ir.Shared, beforeRun
	}
	if c.path, c.widened = cond.Always, a.CutShort; !a.shared {
		a.Cell, c.born = c, beforeRun // it is as old as a, which may be older than what can be undone
	}
	return c
}

// part returns the cell of a field or element of c.
func (m *Machine) part(c *Cell, name string, field *ir.Field) *Cell {
	for _, p := range c.parts {
		if p.name == name {
			p.Field = cmp.Or(p.Field, field) // a model knows only its name
			return p
		}
	}
	p := &Cell{Parent: c, name: name, Field: field, born: c.born, epoch: c.epoch, path: c.path, vague: c.vague, private: c.private, widened: c.widened, length: -1}
	p.Address, p.escape = Atom{Kind: Pointer, Cell: p}, degreeOfPart(field, c.escape)
	if p.content = m.project(c.content, p); c.vague && p.isScalar() && !p.isFinal() {
		p.content = havoc()
	}
	c.parts = append(c.parts, p)
	return p
}

func (c *Cell) isScalar() bool { return c.Field != nil && c.Field.Type == 0 }

// project returns what the part p holds when its parent holds whole.
func (m *Machine) project(whole Value, p *Cell) Value {
	var sum Value
	for _, o := range m.orAnything(whole) {
		var v Value
		switch a := o.Payload(); {
		case a.Kind == Zero:
			v = a.Value()
		case a.Kind == Pointer:
			v = m.load(m.part(a.Cell, p.name, p.Field))
		case a.IsUnknown():
			v = m.unseenPart(p.Field, a)
		}
		if len(whole) <= 1 {
			return v
		}
		sum = m.Add(sum, o.When, v)
	}
	return m.settle(sum)
}

// unseenPart returns the content of a field of a struct that the run has not made.
func (m *Machine) unseenPart(field *ir.Field, of *Atom) Value {
	switch {
	case field == nil:
		return nil
	case field.Std && field.Name == known.BodyField:
		return m.NewStd(known.Body, Origin{}, nil)
	}
	part := &Atom{Mystery: Mystery{Why: "the field " + field.Name + " is set out of sight", CutShort: of.CutShort, Given: of.Given && !field.Std, Unwrapped: of.Unwrapped}}
	if of.CutShort {
		part.Why = of.Why
	}
	return part.Value()
}

// Get returns the named part of what a points to.
func (m *Machine) Get(a *Atom, name string) Value {
	if a.Kind == Lazy {
		var nodes []*graph.Node
		for _, l := range m.Labels(a) {
			nodes = append(nodes, l.Part(name))
		}
		if c := a.Cell; c == nil || !slices.ContainsFunc(c.parts, func(p *Cell) bool { return p.name == name }) {
			return NewLazy(nodes...).Value()
		}
	}
	if c := m.Target(a); c != nil {
		return m.readPart(m.part(c, name, nil))
	}
	return a.Payload().Value()
}

// Set stores to the named part of what a points to.
func (m *Machine) Set(a *Atom, name string, v Value) {
	if c := m.Target(a); c != nil {
		m.store(m.part(c, name, nil), v)
	}
}

// Setting returns a field of a standard struct that the run has made, which code out of sight may also set.
func (m *Machine) Setting(a *Atom, name string) Value {
	if a.Payload().Kind != Pointer {
		return m.Zero.Value()
	}
	return m.load(m.part(a.Payload().Cell, name, settingField))
}

var settingField = func() *ir.Field {
	u := &ir.Unit{Types: []*ir.Type{{}}, Fields: []*ir.Field{{Name: "of a request", Std: true}}}
	u.Link()
	return u.Fields[0]
}()

// Clone returns a pointer to a copy of the struct that a points to.
func (m *Machine) Clone(a *Atom) *Atom {
	if c := m.Target(a); c != nil {
		return &m.clone(c).Address
	}
	return a
}

func (m *Machine) load(c *Cell) Value {
	if !c.changed {
		return c.content
	}
	return m.clone(c).Address.Value() // so that later stores do not show in the copy
}

func (m *Machine) clone(c *Cell) *Cell {
	at := c.Address.Origin
	if a := c.content.Only(); a != nil && a.Payload().Kind == Pointer {
		at = a.Payload().Origin
	}
	clone := m.newCell(c.content, at)
	clone.vague, clone.length, clone.changed = c.vague, c.length, len(c.parts) > 0
	for _, p := range c.parts {
		m.Spend()
		copied := m.part(clone, p.name, p.Field)
		copied.content, copied.epoch = m.load(p), p.epoch
	}
	return clone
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
	if c.epoch != m.epoch && !c.changed && (traced || c.Field != nil && c.Field.TypeOf().Class == ir.Pointer) {
		m.remember(c)
		c.epoch, c.content = m.epoch, m.withOtherStores(c, m.Graph.Reg(fn, in.Args[0]), traced)
	}
	if traced && !c.changed {
		c.content = m.widen(c.content, fn, in.Dst) // kept, so that two loads agree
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
	} else if c.epoch != m.epoch && !c.changed {
		m.remember(c)
		c.epoch, c.content = m.epoch, m.withOtherStores(c, nil, !node.IsBlank())
	}
	if (field.TypeOf().Class == ir.Interface || field.TypeOf().Std) && !c.changed && (len(c.content) == 0 || c.content.Any(needsAnswer)) {
		c.content = m.widenTo(c.content, node)
	}
	return m.load(c)
}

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

func (m *Machine) store(c *Cell, v Value) {
	if m.Strict {
		m.noteStore(c, v)
	}
	m.remember(c)
	for _, p := range c.parts {
		m.store(p, m.project(v, p))
	}
	switch {
	case c.path == m.Path:
		c.content, c.changed, c.epoch = v, false, m.epoch
	case c.isScalar() && m.Watcher == nil && !m.Strict && (v.IsVague() || c.content.IsVague()) && !v.Any(isReference):
		c.content = havoc() // to keep each case apart would cost much, and tell nothing
	default:
		if c.content = m.Choose(m.Path, v, c.content); c.content.Only() == m.tooMany {
			c.content = m.Choose(m.Path, v, c.content) // only the older values are lost
		}
	}
	for p := c.Parent; p != nil && !p.changed; p = p.Parent {
		m.remember(p)
		p.changed = true
	}
	if v.Any(isReference) {
		m.oldestStore = min(m.oldestStore, c.born)
		m.stored(v)
	}
}

func (m *Machine) stored(v Value) {
	if m.OnStore != nil && m.Watcher == nil {
		m.OnStore(v)
	}
}

// isReference reports whether a is more than a number, a string or nothing.
func isReference(a *Atom) bool { return a.Kind > Text }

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
	if len(stores) != 1 || m.Watcher != nil || m.initializing || !stores[0].Func.IsInit() || !m.Host.Follows(stores[0].Func) {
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
	return (&Atom{Mystery: Mystery{Why: "the variable " + name.Name + " is set out of sight"}}).Value()
}

// Privately runs body, whose objects no code outside the run will store to.
func (m *Machine) Privately(body func()) {
	outer := m.private
	m.private = true
	body()
	m.private = outer
}

// Address returns the address of the named field of what a points to.
func (m *Machine) Address(a *Atom, name string) Value {
	return m.part(m.Target(a), name, nil).Address.Value()
}
