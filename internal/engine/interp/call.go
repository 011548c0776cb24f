package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Closure is a function value.
type Closure struct {
	Ref      ir.Ref  // with no Pkg, a method to look up in receiver
	captured []Value // of a literal
	receiver Value   // of a method value
	bound    bool    // it is a method value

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

// callInstr runs a call, a go statement or a defer statement.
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

// runDefers makes each deferred call, on those of the present paths that have deferred it.
func (m *Machine) runDefers(f *frame) {
	path := m.Path
	for _, d := range slices.Backward(f.defers) {
		if m.Narrow(path, d.path) {
			m.perform(f, d.in, d.args)
		}
	}
	m.Path = path
}

// perform makes the call of an instruction, whose operands are args.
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
		if m.Narrow(path, o.When) {
			results := call(o.Atom)
			outcomes = append(outcomes, outcome{o, results})
			after, width = m.Conds.Or(after, m.Path), max(width, len(results))
		}
	}
	m.Path = after // without the paths on which a call never returns
	if len(outcomes) == 0 {
		m.Path = path
	}
	joined := make([]Value, width)
	for i := range joined {
		for _, o := range outcomes {
			result := Nth(o.results, i)
			if o.Kind == Zero { // the call panics, and so adds no unknown result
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

// callAtom calls one function value, which is not in a box.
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
	if opaque.Flags&ir.Std == 0 {
		m.havocAll(args, false)
	}
	m.opaque(&opaque, ref, args)
	return nil
}

// CallRef calls a declared function.
func (m *Machine) CallRef(site *Site, ref ir.Ref, args ...Value) []Value {
	return m.call(site, ref, nil, args)
}
