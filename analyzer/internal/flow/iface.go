package flow

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// stdTypes holds the types that models make. Nothing changes it.
var stdTypes = func() map[string]*ir.Type {
	all := map[string]*ir.Type{}
	for id, k := range known.Types {
		name, isPointer := strings.CutPrefix(id, "*")
		dot := strings.LastIndexByte(name, '.')
		t := &ir.Type{ID: id, Name: k.Name, Decl: ir.Ref{Pkg: name[:dot], Name: name[dot+1:]}, Std: true, Carries: true, Streams: true, Listed: true}
		if isPointer {
			t.Class = ir.Pointer
		}
		for _, method := range slices.Sorted(strings.FieldsSeq(k.Methods)) {
			t.Methods = append(t.Methods, ir.Method{Name: method, Owner: t.Decl})
		}
		all[id] = t
	}
	return all
}()

// box returns v as an interface that holds a t.
func (r *run) box(v value, t *ir.Type, at origin) value {
	return r.derived(v, func(a *atom) value {
		if a.kind == box && a.typ.ID == t.ID {
			return a.value()
		}
		if r.probe != nil && r.probe.holes[a] != nil && a.kind != box {
			return a.value()
		}
		a = a.payload()
		kind := endKind(t)
		switch {
		case a.kind == zero && t.Class == ir.Pointer:
			return a.value()
		case a.kind == endpoint && a.end.kind == stream.Open && kind.IsSocket():
			return r.newEnd(kind, a.origin).value()
		case a.kind == endpoint:
			return a.value()
		case kind != stream.Unknown:
			return r.newEnd(kind, at).value()
		}
		return r.boxAtom(a, t, at).value()
	})
}

func (r *run) boxAtom(a *atom, t *ir.Type, at origin) *atom {
	for _, b := range a.boxes {
		if b.typ.ID == t.ID && b.typ.Listed == t.Listed {
			return b
		}
	}
	b := &atom{kind: box, typ: t, inner: a, origin: at}
	if a.made.isValid() {
		b.origin = a.origin
	}
	if !a.isConstant() && !a.shared() && (a.kind != function || a.made.isValid()) {
		a.boxes = append(a.boxes, b)
	}
	if b.has("ServeHTTP") && a.kind != unknown {
		r.leaveForLater(b)
	}
	return b
}

// newStd returns a value of a type in known.Types, with the given parts.
func (r *run) newStd(id string, at origin, parts map[string]value) value {
	return r.boxAtom(&r.object(at, parts).address, stdTypes[id], at).value()
}

// inMemory returns a stream of an unknown type that is no file or socket.
func (r *run) inMemory(name string, at origin) value {
	return (&atom{kind: box, typ: &ir.Type{ID: name, Name: name, Std: true}, inner: r.anything, origin: at}).value()
}

// assert returns v as a t, and the condition under which it is one.
func (r *run) assert(f *frame, v value, t *ir.Type) (value, cond.Cond) {
	holds := cond.Never
	result := r.mapped(v, func(a *atom) value {
		as, c := r.assertAtom(a, t)
		if r.probe != nil {
			as, c = r.probe.assert(r, a, t, as, c)
		} else if c == cond.Never && a.kind == box && (t.Method("ReadFrom") != nil || t.Method("WriteTo") != nil) {
			a.refused = f.fn.Unit().Path
		}
		holds = r.conds.Or(holds, r.conds.And(r.path, c))
		return r.choose(c, as, r.zero.value())
	})
	if holds == r.path {
		holds = cond.Always
	}
	return result, holds
}

func (r *run) assertAtom(a *atom, t *ir.Type) (value, cond.Cond) {
	is := func(dynamic *ir.Type) bool {
		if t.Class == ir.Interface {
			return dynamic.Implements(t)
		}
		return dynamic.ID == t.ID
	}
	switch {
	case a.kind == zero:
		return nil, cond.Never
	case a.kind == endpoint && a.end.kind == stream.Open:
		c := cond.Never
		for _, kind := range a.end.kinds {
			if is(stdTypes[known.TypeOf(kind)]) {
				c = r.conds.Or(c, r.pick(a.selector(), kind))
			}
		}
		switch {
		case t.ID == a.typ.ID && t.ID == known.File && !a.open:
			return a.value(), cond.Always
		case c != cond.Never && t.Class != ir.Interface:
			return r.newEnd(endKind(t), a.origin).value(), c
		case c != cond.Never:
			return a.value(), c
		}
		// The caller may have passed any other type, too.
		return r.assertedUnknown(a, t), r.pick(a.selector(), t.ID+t.Name)
	case a.kind == box && a.typ.ID == known.NopCloser && t.Method("WriteTo") != nil && is(a.typ):
		return a.value(), r.where(r.get(a, innerPart), func(inner *atom) cond.Cond {
			_, c := r.assertAtom(inner, writerTo)
			return c
		})
	case (a.kind == box || a.kind == endpoint) && (a.typ.Listed || t.Class != ir.Interface && a.typ.ID != ""):
		return a.value(), certain(is(a.typ))
	case a.kind == box:
		return a.value(), r.answer(a, comparison{t.ID, r.zero})
	case t.Class == ir.Interface:
		if t.ID == "" {
			return a.value(), r.conds.Fresh()
		}
		return a.value(), r.answer(a, comparison{t.ID, r.zero})
	}
	return r.assertedUnknown(a, t), r.answer(a, comparison{t.ID, r.zero})
}

var writerTo = &ir.Type{ID: "io.WriterTo", Class: ir.Interface, Methods: []ir.Method{{Name: "WriteTo"}}}

func (r *run) assertedUnknown(a *atom, t *ir.Type) value {
	if a.kind == unknown && !a.shared() {
		return a.value()
	}
	return (&atom{open: a.open && t.Class != ir.Interface}).value()
}
