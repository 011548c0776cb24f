package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Invoke calls a method of an interface.
func (m *Machine) Invoke(site *Site, receiver Value, name string, args []Value) []Value {
	w := m.Watcher
	if w != nil && w.Intercept(site, receiver, name, args) {
		return nil
	}
	return m.Branch(receiver, func(a *Atom) []Value {
		// A WriteTo or ReadFrom of a stream is left to the simulator. That of anything else is plain code.
		isOwnType := a.Kind == Box && !a.Type.Std
		isPlainCode := isOwnType && !a.Type.IsStream() && !m.isHole(a)
		switch {
		case a.Kind == Zero: // it panics
		case name == "WriteTo" && !isPlainCode:
			m.Copy(site, "the WriteTo call", stream.WriteTo, args[0], a.Value())
		case name == "ReadFrom" && !isPlainCode:
			m.Copy(site, "the ReadFrom call", stream.ReadFrom, a.Value(), args[0])
		case name == "SyscallConn" && w != nil:
			w.Descriptor(site, a)
		case name == "Write": // it may send a reply's header
			m.Host.Method(site, a, name, args)
		case name == "Read", name == "ReadAt": // only a Watcher runs these
		default:
			return m.Method(site, a, name, args)
		}
		m.Escape(a.Value(), ir.Shared) // the method has not been run
		return nil
	})
}

// Method runs the method that a's dynamic type has.
func (m *Machine) Method(site *Site, a *Atom, name string, args []Value) []Value {
	if a.Kind != Box || a.Type.Std {
		if results, done := m.Host.Method(site, a, name, args); done {
			return results
		}
		if results, done := m.stdMethod(site, a, name); done {
			return results
		}
	}
	if a.Kind == Lazy {
		return m.callLazy(site, a, name, args)
	}
	hasKnownMethods := a.Kind == Box && (a.Type.Listed || a.Type.Decl.Name != "")
	if !hasKnownMethods {
		return m.unresolved(site, a, name, args)
	}
	if slices.Contains(known.ServingMethods, name) {
		site = m.credited(site, a)
	}
	method := a.Type.Method(name)
	if method == nil {
		if a.Type.Listed || a.Type.Std {
			return nil
		}
		method = &ir.Method{Name: name, Owner: a.Type.Decl} // the summary lists none, so take the type to declare it
	}
	if len(method.Path) > 0 {
		if m.promotions >= bound.CallDepth { // a value may embed itself
			return m.unresolved(site, a, name, args)
		}
		m.promotions++
		defer func() { m.promotions-- }()
	}
	receiver := m.embedded(a, method.Path)
	switch {
	case method.Owner.Name == "": // an embedded interface
		return m.Invoke(site, receiver, name, args)
	case method.Recv != 0: // an embedded standard stream, whose model goes by its type
		return m.Invoke(site, m.box(receiver, a.Type.Unit().Types[method.Recv], Origin{}), name, args)
	case method.Deref:
		receiver = m.deref(receiver, m.load)
	}
	if name == known.ServeHTTP && a.Inner.Kind != Function {
		m.MarkCalled(a)
	}
	return m.call(site, method.Ref(), nil, append([]Value{receiver}, args...))
}

// embedded returns the field of a box's struct that a path of embedded fields leads to. A struct is given by its address.
func (m *Machine) embedded(box *Atom, path []int32) Value {
	v := box.Inner.Value()
	for _, index := range path {
		field := box.Type.Unit().Fields[index]
		v = m.fieldOf(v, field)
		if field.TypeOf().Class != ir.Struct {
			v = m.deref(v, func(c *Cell) Value { return m.readField(c, field) })
		}
	}
	return v
}
