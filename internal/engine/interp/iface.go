package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// convert is box for a strict run, in which an interface that holds a nil pointer is not nil.
func (h *Heap) convert(v Value, t *ir.Type, at Origin) Value {
	return h.derived(h.box(v, t, at), func(a *Atom) Value {
		if a == h.Zero {
			return h.BoxAtom(a, t, at).Value()
		}
		return a.Value()
	})
}

// box returns v as an interface that holds a t.
func (h *Heap) box(v Value, t *ir.Type, at Origin) Value {
	return h.derived(v, func(a *Atom) Value {
		if keepsBox(a, t) || a.Kind != Box && h.isHole(a) {
			return a.Value()
		}
		a = a.Payload()
		kind := known.EndKind(t)
		switch {
		case a.Kind == Zero && t.Class == ir.Pointer:
			return a.Value()
		case a.Kind == Lazy && h.holds(a, t):
			return a.Value()
		case a.Kind == Endpoint && a.End.Kind == stream.Open && kind.IsSocket():
			return NewEnd(kind, a.Origin).Value()
		case a.Kind == Endpoint && t.Std: // and not, say, a type that is defined as os.File
			return a.Value()
		case kind == stream.File && h.Strict && !a.Given:
			return newUnknownEnd(stream.File, "it comes from code that zcvet does not follow, and may be a pipe or be open with O_APPEND", at)
		case kind != stream.Unknown:
			return endOf(a, kind, at).Value()
		}
		return h.BoxAtom(a, t, at).Value()
	})
}

// keepsBox reports whether a is a t already, or a packet socket, which its static type would hide.
func keepsBox(a *Atom, t *ir.Type) bool {
	return a.Kind == Box && slices.Contains([]string{t.ID, known.PacketSocket, known.PacketListener}, a.Type.ID)
}

// endOf returns the file or socket that an unknown pointer to one stands for. Each use of the pointer gets the same.
func endOf(pointer *Atom, kind stream.Kind, at Origin) *Atom {
	for _, b := range pointer.boxes {
		if b.Kind == Endpoint && b.End.Kind == kind {
			return b
		}
	}
	end := NewEnd(kind, at)
	if pointer.IsUnknown() && !pointer.shared {
		pointer.boxes = append(pointer.boxes, end)
	}
	return end
}

// holds reports whether a lazy atom has labels for streams of type t, which know more than the type does.
func (h *Heap) holds(a *Atom, t *ir.Type) bool {
	for i := 0; t.IsStream() && i < len(a.Nodes); i++ {
		for _, l := range h.Graph.Labels(a.Nodes[i]) {
			if l.Type != nil && l.Type.ID == t.ID && l.Kind != graph.Assumed {
				return true
			}
		}
	}
	return false
}

// BoxAtom returns a as an interface that holds a t.
func (h *Heap) BoxAtom(a *Atom, t *ir.Type, at Origin) *Atom {
	for _, b := range a.boxes {
		if b.Type.ID == t.ID && b.Type.Listed == t.Listed {
			return b
		}
	}
	b := &Atom{Kind: Box, Type: t, Inner: a, Origin: at}
	if a.Made.IsValid() {
		b.Origin = a.Origin
	} else if allocs := h.Graph.Allocs(t); a.IsUnknown() && len(allocs) > 0 && t.IsStream() {
		b.Origin = Origin{Made: allocs[0]} // it was made outside the run
	}
	isDeclaredFunc := a.Kind == Function && !a.Made.IsValid()
	isInterned := a.IsConstant() || a.shared || isDeclaredFunc // so each conversion is a box of its own
	if !isInterned {
		a.boxes = append(a.boxes, b)
	}
	if b.Has(known.ServeHTTP) && !a.IsUnknown() {
		h.onHandler(b)
	}
	return b
}

// NewStd returns a value of a type in known.Types, with the given parts.
func (h *Heap) NewStd(id string, at Origin, parts Parts) Value {
	return h.BoxAtom(&h.NewObject(at, parts).Address, known.TypeByID(id), at).Value()
}

// InMemory returns a stream of an unknown type that is no file or socket.
func (h *Heap) InMemory(name string, at Origin) Value {
	return (&Atom{Kind: Box, Type: &ir.Type{ID: name, Name: name, Std: true}, Inner: h.Anything, Origin: at}).Value()
}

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
	same := h.answer(a, comparison{t.ID, h.Zero})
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
	case a.Type.ID == known.NopCloser && t.Method("WriteTo") != nil && a.Type.Satisfies(t): // it has one if what it wraps has
		return h.Where(h.Get(a, known.Inner), func(inner *Atom) cond.Cond {
			_, c := h.assertAtom(inner, known.WriterTo)
			return c
		}), true
	case h.Strict && isConcrete && isNamesake:
		return h.Conds.Fresh(), true
	}
	return cond.Certain(a.Type.Satisfies(t)), a.Type.Listed || isConcrete && a.Type.ID != ""
}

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
