package interp

import (
	"slices"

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
func (h *Heap) Escape(v Value, degree ir.Escape) {
	if !h.Strict || h.Watcher != nil || degree == ir.Private {
		return
	}
	for _, o := range v {
		h.escapeAtom(o.Payload(), degree)
	}
}

func (h *Heap) escapeAll(values []Value, degree ir.Escape) {
	for _, v := range values {
		h.Escape(v, degree)
	}
}

// escapeAtom lets all that a leads to escape.
func (h *Heap) escapeAtom(a *Atom, degree ir.Escape) {
	switch {
	case a.Kind == Token:
		h.OnEscape(a)
	case a.Kind == Function:
		degree = ir.Shared
		if fn, _ := h.Body(a); fn != nil && h.mayStoreArguments(fn) {
			degree = ir.Reflected
		}
		h.escapeAll(a.Closure.captured, degree)
		h.Escape(a.Closure.receiver, ir.Shared)
	case a.Kind == Endpoint:
		h.Escape(a.End.Conn, ir.Shared)
	case a.Cell != nil:
		h.escapeCell(a.Cell, degree)
	}
}

// mayStoreArguments reports whether a closure may leave a stream in its variables that the graph knows nothing of.
func (h *Heap) mayStoreArguments(fn *ir.Func) bool {
	return fn.Streams && !fn.Handler && h.Graph.IsExposed(fn)
}

func (h *Heap) escapeCell(c *Cell, degree ir.Escape) {
	// A router's context is only for the handlers of its request. One that is not run puts the reply in doubt.
	if c.escape >= degree || c.private && degree == ir.Shared {
		return
	}
	h.Spend()
	c.escape, c.merged = degree, false
	h.oldestEscape = min(h.oldestEscape, c.born)
	h.Escape(c.content, degree)
	for _, p := range c.parts {
		h.escapeCell(p, degreeOfPart(p.Field, degree))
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
	if c.Parent == nil {
		return c.anyElement
	}
	return c.Field == nil || c.Parent.isElement()
}

// mayChangeUnseen reports whether a store that the run does not see may change c.
func (c *Cell) mayChangeUnseen() bool {
	return c.escape == ir.Unsafe || c.escape != ir.Private && !c.isFinal()
}

// isFinal reports whether no code changes c once it has its first value.
func (c *Cell) isFinal() bool {
	isFinalField := c.Field != nil && c.Field.Mutability == ir.Final && !c.isElement()
	return c.setOnce || isFinalField
}

const changedWhy = "code that zcvet does not follow may replace it"

// readPart is the load of a model, which has no register that the graph could answer for.
func (h *Heap) readPart(c *Cell) Value {
	mayHaveOtherName := c.escape == ir.Shared && h.foreignStores[c.name]
	if c.escape >= ir.Reflected || mayHaveOtherName {
		return h.orChanged(c)
	}
	return h.load(c)
}

// orChanged returns what c holds, or else an unknown value.
func (h *Heap) orChanged(c *Cell) Value {
	return h.Choose(h.Conds.Fresh(), NewUnknown(changedWhy).Value(), h.load(c))
}

// isForeign reports whether the run has not made c, so that it may be another name for any escaped cell.
func (c *Cell) isForeign() bool { return c.born == beforeRun }

// beforeRun is the time on the clock of the cells that a run has not made.
const beforeRun = 1

// Reaches reports whether code that is given v can get at an atom that matches, through the cells of the run.
// match is also told the field that holds the atom, if any does.
func (h *Heap) Reaches(v Value, match func(*Atom, *ir.Field) bool) bool {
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
		h.Spend()
		return inValue(c.content, c.Field) || slices.ContainsFunc(c.parts, inCell)
	}
	return inValue(v, nil)
}

// noteStore does for a strict run what any store of v to c calls for, be it an instruction's or a model's.
func (h *Heap) noteStore(c *Cell, v Value) {
	h.Escape(v, c.escape)
	c.merged = c.merged && len(v) > 1 // a single value has replaced what was merged
	h.record(c, v)
}

// escapeUnused lets those arguments of a function with no instructions escape that its summary marks.
func (h *Heap) escapeUnused(fn *ir.Func, closure *Atom, args []Value) {
	for i := range fn.Params {
		h.Escape(Nth(args, i), fn.EscapeOf(ir.Reg(1+i)))
	}
	if closure != nil {
		for i, v := range closure.Closure.captured {
			h.Escape(v, fn.EscapeOf(ir.Reg(1+len(fn.Params)+i)))
		}
	}
}

// escapeOpaque lets the arguments of a function with no summary escape. Its callbacks are run by themselves.
func (h *Heap) escapeOpaque(callee ir.Ref, args []Value) {
	if !h.Strict || known.IsOnce(callee) || known.KeepsFraming(callee) {
		return
	}
	for _, o := range slices.Concat(args...) {
		if o.Kind != Function {
			h.Escape(o.Value(), ir.Shared)
		}
	}
}

// escapeToSummary lets the arguments of a call escape that may be any code. What is passed
// in an interface, and is no stream, may be on its way to reflection.
func (h *Heap) escapeToSummary(args []Value) {
	if !h.Strict {
		return
	}
	for _, o := range slices.Concat(args...) {
		if fn, _ := h.Body(o.Atom); fn != nil && fn.LoopBody {
			continue // the language lets no iterator keep it
		}
		degree := ir.Shared
		if o.Kind == Box && !o.Type.Streams {
			degree = ir.Reflected
		}
		h.Escape(o.Value(), degree)
	}
}
