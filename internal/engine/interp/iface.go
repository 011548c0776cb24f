package interp

import (
	"slices"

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

const unseenFileWhy = "it comes from code that zcvet does not follow, and may be a pipe or be open with O_APPEND"

// box returns v as an interface that holds a t.
func (h *Heap) box(v Value, t *ir.Type, at Origin) Value {
	return h.derived(v, func(a *Atom) Value {
		if keepsBox(a, t) || a.Kind != Box && h.isHole(a) {
			return a.Value()
		}
		a = a.Payload()
		kind := known.EndKind(t)
		switch {
		case a.Kind == Zero && t.Class == ir.Pointer: // a nil pointer is no stream; but see convert
			return a.Value()
		case a.Kind == Lazy && h.holds(a, t):
			return a.Value()
		case a.Kind == Endpoint && a.End.Kind == stream.Open && kind.IsSocket(): // its static type says which kind it is
			return NewEnd(kind, a.Origin).Value()
		case a.Kind == Endpoint && t.Std: // and not, say, a type that is defined as os.File
			return a.Value()
		case kind == stream.File && h.Strict && !a.Given:
			return newUnknownEnd(stream.File, unseenFileWhy, at)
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
	isInterned := a.IsConstant() || a.shared || a.isDeclaredFunc() // so each conversion is a box of its own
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
