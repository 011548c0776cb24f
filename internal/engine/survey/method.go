package survey

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Owner implements [remedy.Source]. If a layer gets its Read or Write from an embedded type in sight, it is that type.
func (x *Program) Owner(side stream.Side, layer *stream.Layer) (pkg, name string, ok bool) {
	p := x.pkgs[layer.Package]
	if p == nil || layer.TypeName == "" {
		return "", "", false
	}
	pkg, name = layer.Package, layer.TypeName
	if obj, ok := p.Scope().Lookup(name).(*types.TypeName); ok && !p.local[name] {
		_, fields := promotion(obj.Type(), side.Basic())
		for _, field := range fields {
			if t := namedOf(field.Type()); t != nil && x.pkgOf(t.Obj()) != nil && !types.IsInterface(t) {
				pkg, name = t.Obj().Pkg().Path(), t.Obj().Name()
			}
		}
	}
	return pkg, name, true
}

// AddMethod implements [remedy.Source]. The method hands a copy to the stream beneath, and does the work of the type's Read or Write.
func (x *Program) AddMethod(slot remedy.Slot, passages []remedy.Passage) (*remedy.Remedy, *remedy.Refusal) {
	p := x.pkgs[slot.Package]
	name, _ := p.Scope().Lookup(slot.Type).(*types.TypeName)
	def, declared := x.defs[name]
	switch {
	case !declared || name.IsAlias() || p.local[slot.Type]:
		return nil, remedy.Unnamed.Of(slot.Type)
	case !x.isEditable(x.fileAt(name.Pos())):
		return nil, remedy.Uneditable.Refuse()
	case !x.isBuiltIn(name.Pos(), "int", "int64", "error", "nil"):
		return nil, remedy.NameTaken.Refuse()
	}
	m := &remedy.Method{Slot: slot, HasMin: x.hasMin(name.Pos())}
	r := &remedy.Remedy{Title: fmt.Sprintf("add a %s method to %s", slot.Name(), slot.Type), Method: m}
	read := x.readForTransfer
	if slot.Descriptor {
		read = x.readForDescriptor
	}
	b, no := read(r, name, passages)
	if no != nil {
		return nil, no
	}
	for _, through := range passages {
		if through.Side == slot.Side && !x.isBeneath(b.innerType, through.Layer.Inner) {
			return nil, remedy.Opaque.Of(slot.Type + "." + slot.Side.Basic())
		}
	}
	risks, no := x.mayGain(name, slot)
	if no != nil {
		return nil, no
	}
	r.Risks |= risks
	if x.hasUnseenCopy(name, slot.Side) {
		r.Risks |= remedy.WrapsErrors
	}
	if len(b.innerPath) > 0 && x.mayHoldBypass(b.innerPath[len(b.innerPath)-1], slot) {
		r.Risks |= remedy.GoesRound
	}

	m.Self, m.Receiver, m.Inner = b.self, b.receiver, b.inner
	for _, f := range append(b.files, x.fileAt(name.Pos())) {
		if !f.isPortable() {
			m.Needs = append(m.Needs, f.Tok.Name())
		}
	}
	if b.decl != nil {
		m.Anchors = append(m.Anchors, spanOf(b.decl))
	}
	m.Anchors = append(m.Anchors, spanOf(x.lastDecl(name, topOf(def).Node())))
	if !slices.ContainsFunc(m.Anchors, func(at span) bool { return m.FitsIn(x.fileAt(at.Pos).Tok.Name()) }) {
		return nil, remedy.Uneditable.Refuse()
	}
	return r, nil
}

// byPointer reports whether no copy has a value of the type itself.
func byPointer(passages []remedy.Passage) bool {
	return !slices.ContainsFunc(passages, func(through remedy.Passage) bool { return !strings.HasPrefix(through.Layer.Name, "*") })
}

// readForTransfer fills in a WriteTo or ReadFrom: one that forwards the whole copy if that is proven safe, or else one in slices.
func (x *Program) readForTransfer(r *remedy.Remedy, name *types.TypeName, passages []remedy.Passage) (*body, *remedy.Refusal) {
	m := r.Method
	// A reply's first bytes settle its status and framing, so they must take the old way.
	m.Head = m.Side == stream.Destination && (hasMethod(types.NewPointer(name.Type()), "WriteHeader") ||
		slices.ContainsFunc(passages, func(through remedy.Passage) bool { return through.Layer.HTTP() != nil }))
	b, understood := x.readBody(name, m.Side, byPointer(passages))
	if confined := understood && b.isConfined(name); confined || understood && b.decl == nil {
		if m.Head = m.Head || b.latches; len(b.counters) > 0 {
			m.After = b.books
		}
		if !confined {
			m.Sliced, r.Risks = true, remedy.Branches // its inner stream may be replaced
		}
		oddEnd := func(through remedy.Passage) bool { return !isBare(through.Layer.Inner) }
		if m.Side == stream.Source && (slices.ContainsFunc(b.counters, x.isOffset) || b.countsOnSuccess && slices.ContainsFunc(passages, oddEnd)) {
			r.Risks |= remedy.Undercounts
		}
		return b, nil
	}
	w, ok := x.readWork(name, m.Side)
	switch subject := m.Type + "." + m.Side.Basic(); {
	case w.held > 0 || b.held > 0 && !ok:
		return nil, remedy.LockHeld.Of(subject)
	case !ok:
		return nil, remedy.Opaque.Of(subject)
	}
	if w.recipe(m); m.Sliced {
		r.Risks |= remedy.Lags
	}
	if len(w.guards) > 0 || !m.Sliced {
		r.Risks |= remedy.Branches
	}
	m.Sliced = m.Sliced || len(w.guards) == 0
	return w.body, nil
}

// readForDescriptor fills in a SyscallConn. A copy on either side may use it to go round the wrapper, which must thus do nothing.
func (x *Program) readForDescriptor(r *remedy.Remedy, name *types.TypeName, passages []remedy.Passage) (*body, *remedy.Refusal) {
	var own *body
	for _, side := range []stream.Side{r.Method.Side, r.Method.Side.Other()} {
		if own != nil && !hasMethod(types.NewPointer(name.Type()), side.Basic()) {
			break
		}
		b, understood := x.readBody(name, side, byPointer(passages))
		if !understood || b.latches || len(b.books) > 0 || own != nil && !slices.Equal(own.innerPath, b.innerPath) {
			if r.Method.Side == stream.Source {
				return nil, remedy.CountsUnderLimit.Of(name.Name() + "." + side.Basic())
			}
			return nil, remedy.NoGain.Refuse()
		}
		own = cmp.Or(own, b)
	}
	_, isParam := own.innerType.(*types.TypeParam)
	if r.Method.Assert = !hasMethod(own.innerType, "SyscallConn"); r.Method.Assert && (isParam || !types.IsInterface(own.innerType)) {
		return nil, remedy.NoGain.Refuse()
	}
	if !own.isConfined(name) {
		r.Risks |= remedy.Branches
	}
	return own, nil
}

// hasUnseenCopy reports whether a value of a type may get to some call of io.Copy whose error is looked into.
func (x *Program) hasUnseenCopy(name *types.TypeName, side stream.Side) bool {
	return slices.ContainsFunc(x.valuesOf(name).ends, func(c cursor) bool {
		kind, i := c.ParentEdge()
		return kind == edge.CallExpr_Args && i == int(side.Other()) && strings.HasPrefix(x.callee(c.Parent().Node()), "io.Copy") && x.mindsError(c.Parent())
	})
}

// mayHoldBypass reports whether a field may get a value with a Read or Write of its own, and a promoted method that goes round it.
func (x *Program) mayHoldBypass(field types.Object, slot remedy.Slot) bool {
	for name := range x.literals {
		own, through := promotion(name.Type(), slot.Side.Basic())
		if own == nil || len(through) > 0 || !x.isDeclared(name) || !x.together(x.pkgOf(name), cmp.Or(x.pkgOf(field), x.pkgOf(name))) {
			continue
		}
		for _, method := range []string{slot.Side.Transfer(), "SyscallConn"} {
			if _, through := promotion(name.Type(), method); len(through) > 0 && x.valuesOf(name).passes(field) {
				return true
			}
		}
	}
	return false
}

func (x *Program) isDeclared(obj types.Object) bool { return x.defs[obj].Valid() }

// isBare reports whether s is a file or socket with at most limits on it. Its
// Read never returns bytes along with an error, or neither.
func isBare(s *stream.Stream) bool {
	for s.Kind == stream.Limit {
		s = s.Inner
	}
	return s.Kind.IsFile() || s.Kind.IsSocket() || s.Kind == stream.Open && s.IsConn
}

// isOffset reports whether a counter is given to a Seek.
func (x *Program) isOffset(counter types.Object) bool {
	return slices.ContainsFunc(x.uses[counter], func(use cursor) bool {
		for call := range use.Enclosing((*ast.CallExpr)(nil)) {
			if _, fn := x.asCall(call.Node()); fn != nil && fn.Name() == "Seek" {
				return true
			}
		}
		return false
	})
}

// lastDecl returns the last of a type's declaration and the methods that follow it in its file.
func (x *Program) lastDecl(name *types.TypeName, last ast.Node) ast.Node {
	for fn := range name.Type().(*types.Named).Methods() {
		if _, decl := x.declOf(fn); decl != nil && x.fileAt(decl.Pos()) == x.fileAt(last.Pos()) && decl.Pos() > last.Pos() {
			last = decl
		}
	}
	return last
}

// isBeneath reports whether a value of type t can be the stream s, so that the simulator judges the right thing.
func (x *Program) isBeneath(t types.Type, s *stream.Stream) bool {
	named := namedOf(t)
	switch {
	case types.IsInterface(t) || s.Inner == nil && (s.Kind == stream.Unknown || s.Kind == stream.Memory):
		return true
	case named == nil:
		return false
	case s.Layer != nil:
		return s.Layer.TypeName == named.Obj().Name()
	}
	return isStd(named.Obj(), "os", "File") || isStd(named.Obj(), "net", "TCPConn", "UnixConn") || isStd(named.Obj(), "io", "LimitedReader")
}
