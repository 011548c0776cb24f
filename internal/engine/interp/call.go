package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Closure is a function value.
type Closure struct {
	Ref      ir.Ref // with no Pkg, a method to look up in receiver
	captured []Value
	receiver Value
	bound    bool

	// Native is the body of one that a model makes.
	Native func(site *Site, args []Value) []Value
}

func (m *Machine) newClosure(c *Closure, at Origin) Value {
	a := &Atom{Kind: Function, Closure: c, Origin: at}
	m.leaveForLater(a)
	return a.Value()
}

func (m *Machine) siteOf(f *frame, in *ir.Instr) *Site {
	site := &Site{Origin: f.origin(in), Instr: in, Flags: in.Flags, Required: f.required}
	if in.Flags&ir.Required != 0 {
		site.Required = &Requirement{ir.Place{Func: f.fn, Span: in.Type}, f.trail, f.required}
	}
	return site
}

func (m *Machine) callInstr(f *frame, in *ir.Instr) []Value {
	args := m.operands(f, in)
	switch {
	case in.Flags&ir.Defer != 0:
		f.defers = append(f.defers, deferred{m.Path, in, args})
	case in.Flags&ir.Go != 0 && m.Strict:
		m.escapeAll(args, ir.Shared)
		m.spawnStrictly(func() { m.perform(f, in, args) })
	case in.Flags&ir.Go != 0:
		m.Spawn(func() { m.perform(f, in, args) })
	default:
		return m.perform(f, in, args)
	}
	return nil
}

func (m *Machine) runDefers(f *frame) {
	path := m.Path
	for _, d := range slices.Backward(f.defers) {
		if m.Path = m.Conds.And(path, d.path); m.Path != cond.Never {
			m.perform(f, d.in, d.args)
		}
	}
	m.Path = path
}

func (m *Machine) perform(f *frame, in *ir.Instr, args []Value) []Value {
	site := m.siteOf(f, in)
	switch in.Op {
	case ir.Dynamic:
		return m.Call(site, args[0], args[1:])
	case ir.Invoke:
		return m.Invoke(site, args[0], in.Ref.Name, args[1:])
	case ir.Opaque:
		m.opaque(site, in.Ref, args)
	case ir.Pump:
		src := args[1]
		if in.Flags&ir.Trims != 0 {
			src = m.ImplicitLimit(src, nil)
		}
		m.Copy(site, LoopName, stream.Loop, args[0], src)
	default:
		return m.call(site, in.Ref, nil, args)
	}
	return nil
}

// LoopName is what messages call a copy by hand.
const LoopName = "the loop"

// Copy tells the watcher or the host of a copy.
func (m *Machine) Copy(site *Site, name string, op stream.Op, dst, src Value) {
	if m.Watcher != nil {
		m.Watcher.Copy(site, op, dst, src)
	} else {
		m.Host.Copy(site, name, op, dst, src)
		m.escapeAll([]Value{dst, src}, ir.Shared) // to their own methods
	}
}

// Branch makes a call for each atom that v can be, and joins the results.
func (m *Machine) Branch(v Value, call func(*Atom) []Value) []Value {
	v = m.orAnything(v)
	if a := v.Only(); a != nil {
		return call(a)
	}
	type outcome struct {
		Option
		results []Value
	}
	var outcomes []outcome
	path, after, width := m.Path, cond.Never, 0
	for _, o := range v {
		if m.Path = m.Conds.And(path, o.When); m.Path != cond.Never {
			results := call(o.Atom)
			outcomes = append(outcomes, outcome{o, results})
			after, width = m.Conds.Or(after, m.Path), max(width, len(results))
		}
	}
	if m.Path = after; len(outcomes) == 0 {
		m.Path = path
	}
	joined := make([]Value, width)
	for i := range joined {
		for _, o := range outcomes {
			result := Nth(o.results, i)
			if o.Kind == Zero {
				result = m.Zero.Value()
			}
			joined[i] = m.Add(joined[i], o.When, result)
		}
		joined[i] = m.simplified(m.settle(joined[i]))
	}
	return joined
}

// Call calls a function value.
func (m *Machine) Call(site *Site, callee Value, args []Value) []Value {
	return m.Branch(callee, func(a *Atom) []Value { return m.callAtom(site, a.Payload(), args) })
}

func (m *Machine) callAtom(site *Site, a *Atom, args []Value) []Value {
	switch {
	case a.Kind == Zero:
		return nil
	case a.Kind == Lazy:
		return m.callLazy(site, a, "", args)
	case a.Kind != Function:
		return m.unresolved(site, a, "", args)
	}
	c := a.Closure
	site = m.credited(site, a)
	switch {
	case c.Native != nil:
		m.MarkCalled(a)
		return c.Native(site, args)
	case c.bound && c.Ref.Pkg == "":
		m.MarkCalled(a)
		return m.Invoke(site, c.receiver, c.Ref.Name, args)
	case c.bound:
		args = append([]Value{c.receiver}, args...)
	}
	return m.call(site, c.Ref, a, args)
}

// call calls a declared function or, with its closure, a literal.
func (m *Machine) call(site *Site, ref ir.Ref, closure *Atom, args []Value) []Value {
	if model, ok := known.Lookup(ref.Pkg, ref.Name); ok {
		return m.model(site, ref, model, args)
	}
	if fn := ir.Lookup(m.Program, ref); fn != nil {
		return m.enter(site, fn, closure, args)
	}
	opaque := *site
	if m.Program.Header(ref.Pkg) == nil {
		opaque.Flags |= ir.Std
	} else {
		opaque.Flags &^= ir.Handed | ir.Joins // it would have a summary if it took a stream out of an argument
	}
	for i := 0; i < len(args) && opaque.Flags&ir.Std == 0; i++ {
		m.Havoc(args[i], false)
	}
	m.opaque(&opaque, ref, args)
	return nil
}

// CallRef calls a declared function.
func (m *Machine) CallRef(site *Site, ref ir.Ref, args ...Value) []Value {
	return m.call(site, ref, nil, args)
}

// Invoke calls a method of an interface.
func (m *Machine) Invoke(site *Site, receiver Value, name string, args []Value) []Value {
	w := m.Watcher
	if w != nil && w.Intercept(site, receiver, name, args) {
		return nil
	}
	return m.Branch(receiver, func(a *Atom) []Value {
		// A WriteTo or ReadFrom of a stream is left to the simulator. That of anything else is plain code.
		isOwnType := a.Kind == Box && !a.Type.Std
		plain := isOwnType && !a.Type.IsStream() && !m.isHole(a)
		switch {
		case a.Kind == Zero:
		case name == "WriteTo" && !plain:
			m.Copy(site, "the WriteTo call", stream.WriteTo, args[0], a.Value())
		case name == "ReadFrom" && !plain:
			m.Copy(site, "the ReadFrom call", stream.ReadFrom, a.Value(), args[0])
		case name == "SyscallConn" && w != nil:
			w.Descriptor(site, a)
		case name == "Write":
			m.Host.Method(site, a, name, args)
		case name != "Read" && name != "ReadAt":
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
	switch {
	case a.Kind == Lazy:
		return m.callLazy(site, a, name, args)
	case a.Kind != Box || a.Type.Decl.Name == "" && !a.Type.Listed:
		return m.unresolved(site, a, name, args)
	case slices.Contains(known.ServingMethods, name):
		site = m.credited(site, a)
	}
	method := a.Type.Method(name)
	if method == nil {
		if a.Type.Listed || a.Type.Std {
			return nil
		}
		method = &ir.Method{Name: name, Owner: a.Type.Decl}
	}
	if len(method.Path) > 0 {
		// A value may embed itself.
		if m.promotions++; m.promotions > bound.CallDepth {
			m.promotions--
			return m.unresolved(site, a, name, args)
		}
		defer func() { m.promotions-- }()
	}
	receiver := a.Inner.Value()
	for _, index := range method.Path {
		field := a.Type.Unit().Fields[index]
		if receiver = m.fieldOf(receiver, field); field.TypeOf().Class != ir.Struct {
			receiver = m.deref(receiver, func(c *Cell) Value { return m.readField(c, field) })
		}
	}
	switch {
	case method.Owner.Name == "":
		return m.Invoke(site, receiver, name, args)
	case method.Recv != 0:
		return m.Invoke(site, m.box(receiver, a.Type.Unit().Types[method.Recv], Origin{}), name, args)
	case method.Deref:
		receiver = m.deref(receiver, m.load)
	}
	if name == known.ServeHTTP && a.Inner.Kind != Function {
		m.MarkCalled(a)
	}
	return m.call(site, method.Ref(), nil, append([]Value{receiver}, args...))
}

// opaque is a call of a function that has no summary, and so does nothing with streams but use them.
func (m *Machine) opaque(site *Site, ref ir.Ref, args []Value) {
	if m.Watcher != nil {
		m.Watcher.Opaque(site, ref, args)
	} else {
		m.escapeOpaque(ref, args)
		m.lend(site, args)
	}
	if known.IsOnce(ref) && len(args) == 2 {
		m.Each(args[0], func(once *Atom) { m.doOnce(site, once, args[1]) })
	} else {
		m.handOver(site, args)
	}
}

// lend tells the host of a call of a function that has no summary.
func (m *Machine) lend(site *Site, args []Value) {
	call := *site
	call.NoSummary = true
	m.Host.Opaque(&call, args)
}

// passOver stands in for a call of code in sight that is not run.
func (m *Machine) passOver(site *Site, args []Value) {
	m.escapeToSummary(args)
	for _, arg := range args {
		m.Havoc(arg, false)
	}
	m.Yield()
	m.Host.Opaque(site, args)
	for _, o := range slices.Concat(args...) {
		if o.Payload().Kind == Function && !o.Payload().Made.IsValid() {
			m.leaveForLater(o.Payload())
		}
	}
}

// unresolved is a call whose callee is not known, and so may do anything.
func (m *Machine) unresolved(site *Site, callee *Atom, method string, args []Value) []Value {
	if m.Watcher != nil {
		m.Watcher.Unresolved(site, method, args)
		return nil
	}
	m.escapeToSummary(args)
	m.Escape(callee.Value(), ir.Shared)
	if !callee.final {
		m.Host.Skipped(site, nil)
	}
	for _, arg := range args {
		m.Havoc(arg, true)
	}
	m.Host.Opaque(site, args)
	m.handOver(site, args)
	if m.Strict && !callee.Payload().Given { // so no importer will show what it returns
		return slices.Repeat([]Value{NewUnknown("it comes from a call that zcvet cannot follow").Value()}, site.results())
	}
	if method == "" {
		return nil
	}
	return []Value{(&Atom{Provenance: Provenance{Dynamic: true, Why: "it comes from a call of " + method + " on a value whose type is out of sight"}}).Value()}
}
