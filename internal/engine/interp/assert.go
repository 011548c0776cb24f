package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// assert returns v as a t, and the condition under which it is one.
func (h *Heap) assert(f *frame, v Value, t *ir.Type) (Value, cond.Cond) {
	answers := map[*Atom]cond.Cond{}
	result := h.Map(v, func(a *Atom) Value {
		as, c := h.assertAtom(a, t)
		if h.Watcher != nil {
			as, c = h.Watcher.Assert(a, t, as, c)
		} else if c != cond.Always && asksForTransfer(a, t) {
			a.Refused = f.fn.Unit().Path
		}
		answers[a] = c
		return h.Choose(c, as, h.Zero.Value())
	})
	// The answer is not tied to the present path, which may be widened later.
	holds := h.Where(v, func(a *Atom) cond.Cond { return answers[a] })
	if h.Conds.Implies(h.Path, holds) {
		holds = cond.Always
	}
	return result, holds
}

// asksForTransfer reports whether the assertion of a to t looks for the ReadFrom or WriteTo of what may be a wrapper.
func asksForTransfer(a *Atom, t *ir.Type) bool {
	mayWrap := a.Kind == Box || a.Kind == Lazy
	return mayWrap && (t.Method("ReadFrom") != nil || t.Method("WriteTo") != nil)
}

// assertAtom is assert for one atom.
func (h *Heap) assertAtom(a *Atom, t *ir.Type) (Value, cond.Cond) {
	isInterface := t.Class == ir.Interface
	switch {
	case a.Kind == Zero:
		return nil, cond.Never
	case a.Kind == Lazy:
		holdsStreams := t.Streams && t.Class != ir.Signature
		if isInterface || t.IsStream() || holdsStreams {
			return a.Value(), h.assertLazy(a, t)
		}
		return nil, h.assertLazy(a, t) // the graph answers for the result's own register
	case a.Kind == Endpoint && a.End.Kind == stream.Open:
		return h.assertOpen(a, t)
	case a.Kind == Box || a.Kind == Endpoint:
		if holds, ok := h.assertType(a, t); ok {
			return a.Value(), holds
		}
	}
	if isInterface && t.ID == "" && a.Kind != Box { // nothing names the question, to ask it again by
		return a.Value(), h.Conds.Fresh()
	}
	same := h.answer(question{kind: hasType, of: a, other: h.Zero, typeID: t.ID})
	hasIdentity := a.Kind == Unknown && !a.shared
	if a.Kind == Box || isInterface || hasIdentity {
		return a.Value(), same
	}
	return nil, same
}

// assertType answers an assertion by the dynamic type of a, if that says enough.
func (h *Heap) assertType(a *Atom, t *ir.Type) (holds cond.Cond, ok bool) {
	isConcrete := t.Class != ir.Interface
	isNamesake := a.Type != t && a.Type.ID == t.ID && t.Inexact // box[int] and box[string]
	switch {
	case a.Type.ID == known.NopCloser && t.Method("WriteTo") != nil && a.Type.Satisfies(t): // only if what it wraps has one
		return h.Where(h.Get(a, known.Inner), func(inner *Atom) cond.Cond {
			_, c := h.assertAtom(inner, known.WriterTo)
			return c
		}), true
	case h.Strict && isConcrete && isNamesake:
		return h.Conds.Fresh(), true
	}
	return cond.Certain(a.Type.Satisfies(t)), a.Type.Listed || isConcrete && a.Type.ID != ""
}

// assertOpen is assert for an end whose kind is not known. The answer picks among its kinds.
func (h *Heap) assertOpen(a *Atom, t *ir.Type) (Value, cond.Cond) {
	c := cond.Never
	for _, kind := range a.End.Kinds {
		if known.TypeByID(known.TypeOf(kind)).Satisfies(t) {
			c = h.Conds.Or(c, h.pick(a, kind))
		}
	}
	switch {
	case t.ID == a.Type.ID && t.ID == known.File && !a.Given:
		return a.Value(), cond.Always
	case c != cond.Never && t.Class != ir.Interface:
		return NewEnd(known.EndKind(t), a.Origin).Value(), c
	case c != cond.Never:
		return a.Value(), c
	}
	// The caller may have passed any other type, too.
	other := NewUnknown("")
	other.Given = a.Given && t.Class != ir.Interface
	return other.Value(), h.pick(a, t.ID+t.Name)
}
