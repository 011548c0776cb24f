package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// Where a run must look into a value that the graph supplies, it makes an atom for each label.

// expand returns the values that a lazy atom can be, or nil if they are too many.
func (m *Machine) expand(a *Atom, keep func(*graph.Label) bool) Value {
	size := 0
	for _, n := range a.Nodes {
		size += n.Len()
	}
	if size > bound.Options {
		return nil
	}
	labels := slices.DeleteFunc(m.Labels(a), func(l *graph.Label) bool { return !keep(l) })
	if len(labels) > bound.Targets {
		return nil
	}
	var atoms []*Atom
	for _, l := range labels {
		for _, o := range m.orAnything(m.Materialize(l)) {
			atoms = append(atoms, o.Atom)
		}
	}
	return m.oneOf(atoms)
}

// Materialize returns a value that stands for a label. What it holds is lazy.
func (m *Machine) Materialize(l *graph.Label) Value {
	m.Spend()
	at := Origin{Made: l.At}
	args := make([]Value, len(l.Args))
	for i, arg := range l.Args {
		switch {
		case arg.Label != nil:
			args[i] = m.Materialize(arg.Label)
		case arg.Const != nil:
			args[i] = m.constant(arg.Const)
		default:
			args[i] = NewLazy(arg.Node).Value()
		}
	}
	switch l.Kind {
	case graph.Box:
		return m.materializeBox(l, at)
	case graph.Func:
		if l.Bound {
			return (&Atom{Kind: Function, Closure: &Closure{Ref: l.Ref, receiver: args[0], bound: true}, Origin: at}).Value()
		}
		return (&Atom{Kind: Function, Closure: &Closure{Ref: l.Ref, captured: args}, Origin: at}).Value()
	case graph.Model:
		return m.materializeModel(l, args, at)
	case graph.Reply:
		f, _ := known.Lookup(l.Ref.Pkg, l.Ref.Name)
		if m.Strict && f.Type == known.Server && m.Graph.SetsProtocols {
			return m.NewHTTP2Reply(at)
		}
		return m.NewReply(f.Model, NewLazy(l.Part(known.Inner)).Value(), at)
	case graph.Variable:
		return m.variable(l.Ref)
	case graph.Assumed:
		if m.Strict && !m.isLeftToImporters(l) {
			return NewUnknown("it comes from code that zcvet does not follow").Value()
		}
		v := m.OpenValue(l.Static, at)
		v.Only().Given = v.Only().Given && l.Static != known.Conn
		return v
	}
	return NewUnknown("").Value()
}

// isLeftToImporters reports whether an assumed value stands for what another package supplies, and is judged on.
// A command has no importer to dial for it.
func (m *Machine) isLeftToImporters(l *graph.Label) bool {
	isParameter := l.At.IsValid() && l.At.Span == l.At.Func.Span
	if isParameter {
		return !m.Graph.IsExposed(l.At.Func)
	}
	return m.Own.Name != "main" || l.Static != known.Conn
}

func (m *Machine) materializeBox(l *graph.Label, at Origin) Value {
	if l.Type.ID == known.LimitedReader {
		return m.NewStd(l.Type.ID, at, Parts{known.Inner: NewLazy(l.Part(known.Inner)).Value(), known.LimitField: nil})
	}
	// The graph has the fields of a struct by their names. So an unknown struct will do: each load asks for its own.
	inside := NewLazy(l.Inside())
	if l.Type.Class == ir.Struct || l.Type.Class == ir.Pointer && l.Inside().IsBlank() {
		inside = new(Atom)
	}
	return m.box(inside.Value(), l.Type, at)
}

// materializeModel returns what a standard function has made. A wrapper is built from the graph's parts, and any other call is run again.
func (m *Machine) materializeModel(l *graph.Label, args []Value, at Origin) Value {
	f, _ := known.Lookup(l.Ref.Pkg, l.Ref.Name)
	inner := NewLazy(l.Part(known.Inner)).Value()
	switch f.Model {
	case known.Reset, known.Wrap, known.OpenIn:
		if f.Model == known.OpenIn && len(l.Args) > 0 && l.Args[0].Label != nil {
			at.Made = l.Args[0].Label.At
		}
		return m.NewStd(l.Type.ID, at, Parts{known.Inner: inner, known.LimitField: Nth(args, f.Arg+1)})
	case known.Join:
		// A source that is one of several may be a prefix, which only its maker shows.
		return m.NewStd(l.Type.ID, at, Parts{PartsPart: m.newSlice([]Value{inner}, false)})
	}
	watcher := m.Watcher
	m.Watcher = nil
	defer func() { m.Watcher = watcher }()
	return Nth(m.model(&Site{Origin: at, Instr: l.Instr}, l.Ref, f, args), l.Result)
}

// Replay runs one instruction of fn by itself, with the graph's answer for each operand.
func (m *Machine) Replay(site *Site, fn *ir.Func, in *ir.Instr) (results []Value) {
	f := m.newFrame(site, fn)
	for _, reg := range in.Args {
		if reg > 0 {
			f.regs[reg] = NewLazy(m.Graph.Reg(fn, reg)).Value()
		}
	}
	m.guarded(f, func() { results = m.perform(f, in, m.operands(f, in)) })
	m.top = f.caller
	return results
}
