package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// In a strict run a cell is private, and the run sees every store to it, or else it has escaped.
// An escaped cell may hold all that the run has ever put there, and all that the graph says any
// code puts there. Its numbers and flags are unknown. In
//
//	s := &session{conn: conn}
//	queue.PushBack(s)
//	io.Copy(s.conn, f)
//
// s escapes, so the copy is the kernel's only if no function assigns a wrapper to a session's
// conn. What the queue does is never asked. A cell escapes when it can be reached from:
//
//   - a register that the summary marks, because it has left out a use of it;
//   - an argument of a call that is not run, or of a goroutine, or a handler that is served;
//   - a value that the run loses track of, as at a bound;
//   - a package variable, or any other cell that the run has not made.

// Escape says that code which the run does not follow may have v, and all that v leads to.
func (m *Machine) Escape(v Value, degree ir.Escape) {
	if !m.Strict || m.Watcher != nil || degree == ir.Private {
		return
	}
	for _, o := range v {
		m.escapeAtom(o.Payload(), degree)
	}
}

func (m *Machine) escapeAll(values []Value, degree ir.Escape) {
	for _, v := range values {
		m.Escape(v, degree)
	}
}

func (m *Machine) escapeAtom(a *Atom, degree ir.Escape) {
	switch {
	case a.Kind == Token:
		m.OnEscape(a)
	case a.Kind == Function:
		m.escapeAll(a.Closure.captured, ir.Shared)
		m.Escape(a.Closure.receiver, ir.Shared)
	case a.Kind == Endpoint:
		m.Escape(a.End.Conn, ir.Shared)
	case a.Cell != nil:
		m.escapeCell(a.Cell, degree)
	}
}

func (m *Machine) escapeCell(c *Cell, degree ir.Escape) {
	// A router's context is only for the handlers of its request. One that is not run puts the reply in doubt.
	if c.escape >= degree || c.private && degree == ir.Shared {
		return
	}
	m.Spend()
	c.escape, c.merged = degree, false
	m.oldestEscape = min(m.oldestEscape, c.born)
	m.Escape(c.content, degree)
	for _, p := range c.parts {
		m.escapeCell(p, degreeOfPart(p.Field, degree))
	}
}

// degreeOfPart returns how far a field or element escapes with its whole. Reflection cannot set an unexported field.
func degreeOfPart(field *ir.Field, whole ir.Escape) ir.Escape {
	if field != nil && !field.Exported && whole != ir.Unsafe {
		return min(whole, ir.Shared)
	}
	return whole
}

// isElement reports whether c is, or lies in, an element of a container.
func (c *Cell) isElement() bool {
	return c.Parent != nil && (c.Field == nil || c.Parent.isElement())
}

// mayChangeUnseen reports whether a store that the run does not see may change c.
func (c *Cell) mayChangeUnseen() bool {
	return c.escape == ir.Unsafe || c.escape != ir.Private && !c.isFinal()
}

// isFinal reports whether no code changes c once it has its first value.
func (c *Cell) isFinal() bool {
	return c.setOnce || c.Field != nil && c.Field.Mutability == ir.Final && !c.isElement()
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
	content := m.load(c)
	if f := c.Field; f != nil && c.escape == ir.Shared && !m.isAssignedUnseen(f) {
		return content
	}
	other := new(Atom) // a new one each time, since it may change between two loads
	if a := content.Only(); a != nil && a.IsUnknown() {
		other.inherit(a.Mystery)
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

const changedWhy = "code that zcvet does not follow may replace it"

// readPart is the load of a model, which has no register that the graph could answer for.
func (m *Machine) readPart(c *Cell) Value {
	if c.escape >= ir.Reflected || c.escape == ir.Shared && m.blindStores[c.name] {
		return m.Choose(m.Conds.Fresh(), NewUnknown(changedWhy).Value(), m.load(c))
	}
	return m.load(c)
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
	if c.mayChangeUnseen() && m.Watcher == nil && !isFirst && !isSetting {
		v = m.Choose(m.Conds.Fresh(), v, m.load(c))
	}
	m.store(c, v)
	for whole := c.Parent; whole != nil; whole = whole.Parent {
		m.changeArray(whole, nil)
	}
}

// isForeign reports whether the run has not made c, so that it may be another name for any escaped cell.
func (c *Cell) isForeign() bool { return c.born == beforeRun }

// beforeRun is the time on the clock of the cells that a run has not made.
const beforeRun = 1

// elemStrictly returns the address of c[name]. A container is followed exactly as long as its keys are constants.
func (m *Machine) elemStrictly(f *frame, in *ir.Instr, c *Cell, name string) Value {
	storing := in.Flags&ir.Storing != 0
	mayWrite := storing || f.typ(in).Class == ir.Struct || f.typ(in).Class == ir.Container
	isExact := name != anyKey && !slices.ContainsFunc(c.parts, func(p *Cell) bool { return p.name[:1] == anyKey })
	if !isExact && mayWrite || len(c.parts) > maxElements {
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

// spawnStrictly runs a goroutine or a late callback, whose arguments have escaped. The graph
// has the late stores that it may see. If its maker goes on to set its own variables, it runs again.
func (m *Machine) spawnStrictly(body func()) {
	m.Spawn(body)
	if m.Watcher != nil {
		return
	}
	path, stores := m.Path, m.earlyStores
	m.blocked = append(m.blocked, func() {
		if m.earlyStores > stores && path != cond.Never {
			m.Path = path
			body()
		}
	})
}

// Reaches reports whether code that is given v can get at an atom that matches, through the cells of the run.
// match is also told the field that holds the atom, if any does.
func (m *Machine) Reaches(v Value, match func(*Atom, *ir.Field) bool) bool {
	seen := map[*Cell]bool{}
	var inValue func(Value, *ir.Field) bool
	var inCell func(*Cell) bool
	inValue = func(v Value, field *ir.Field) bool {
		return v.Any(func(a *Atom) bool {
			payload := a.Payload()
			if payload.Kind == Function {
				captures := func(v Value) bool { return inValue(v, nil) }
				return captures(payload.Closure.receiver) || slices.ContainsFunc(payload.Closure.captured, captures)
			}
			return match(a, field) || payload.Cell != nil && inCell(payload.Cell)
		})
	}
	inCell = func(c *Cell) bool {
		if seen[c] {
			return false
		}
		seen[c] = true
		m.Spend()
		return inValue(c.content, c.Field) || slices.ContainsFunc(c.parts, inCell)
	}
	return inValue(v, nil)
}

// noteStore does for a strict run what any store of v to c calls for, be it an instruction's or a model's.
func (m *Machine) noteStore(c *Cell, v Value) {
	m.Escape(v, c.escape)
	c.merged = c.merged && len(v) > 1
	if isSame := v.Only() != nil && v.Only() == c.content.Only(); c.born <= m.since && !isSame {
		m.writes = append(m.writes, write{c, c.content, v})
	}
}

// escapeUnused lets those arguments of a function with no instructions escape that its summary marks.
func (m *Machine) escapeUnused(fn *ir.Func, closure *Atom, args []Value) {
	for i := range fn.Params {
		m.Escape(Nth(args, i), fn.EscapeOf(ir.Reg(1+i)))
	}
	if closure != nil {
		for i, v := range closure.Closure.captured {
			m.Escape(v, fn.EscapeOf(ir.Reg(1+len(fn.Params)+i)))
		}
	}
}

// escapeOpaque lets the arguments of a function with no summary escape. Its callbacks are run by themselves.
func (m *Machine) escapeOpaque(callee ir.Ref, args []Value) {
	if !m.Strict || known.IsOnce(callee) || known.KeepsFraming(callee) {
		return
	}
	for _, o := range slices.Concat(args...) {
		if o.Kind != Function {
			m.Escape(o.Value(), ir.Shared)
		}
	}
}

// escapeToSummary lets the arguments of a call escape that may be any code. What is passed
// in an interface, and is no stream, may be on its way to reflection.
func (m *Machine) escapeToSummary(args []Value) {
	if !m.Strict {
		return
	}
	for _, o := range slices.Concat(args...) {
		if fn, _ := m.Body(o.Atom); fn != nil && fn.LoopBody {
			continue // the language lets no iterator keep it
		}
		degree := ir.Shared
		if o.Kind == Box && !o.Type.Streams {
			degree = ir.Reflected
		}
		m.Escape(o.Value(), degree)
	}
}
