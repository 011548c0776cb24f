package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// The graph answers for what lies outside a run.

// An assertion is a type assertion that was made of a lazy atom.
type assertion struct {
	Type  *ir.Type
	Holds cond.Cond
}

// NewLazy returns what the graph has in some nodes.
func NewLazy(nodes ...*graph.Node) *Atom {
	if !slices.ContainsFunc(nodes, func(n *graph.Node) bool { return !n.IsBlank() }) {
		return NewUnknown("")
	}
	return &Atom{Kind: Lazy, Nodes: nodes}
}

// needsAnswer reports whether the graph may know more of a than the run does.
func needsAnswer(a *Atom) bool { return a.Kind == Unknown && !a.final }

// widen replaces what is unknown in v with the graph's answer for a register.
func (m *Machine) widen(v Value, fn *ir.Func, reg ir.Reg) Value {
	if !fn.Traced[reg] || len(v) > 0 && !v.Any(needsAnswer) {
		return v
	}
	return m.widenTo(v, m.Graph.Reg(fn, reg))
}

// Widen replaces what is unknown in v with the graph's answer for a node.
func (m *Machine) Widen(v Value, node *graph.Node) Value {
	if len(v) > 0 && !v.Any(needsAnswer) {
		return v
	}
	return m.widenTo(v, node)
}

func (m *Machine) widenTo(v Value, nodes ...*graph.Node) Value {
	answer := NewLazy(nodes...)
	var sum Value
	for _, o := range m.orAnything(v) {
		if needsAnswer(o.Atom) {
			answer.inherit(o.Mystery)
			o.Atom = answer
		}
		sum = m.Add(sum, o.When, o.Value())
	}
	return m.settle(sum)
}

// Labels returns the labels that a lazy atom can be on the present paths.
func (m *Machine) Labels(a *Atom) []*graph.Label {
	var all []*graph.Label
	for _, n := range a.Nodes {
		all = append(all, m.Graph.Labels(n)...)
	}
	if len(a.Nodes) > 1 {
		seen := map[*graph.Label]bool{}
		all = slices.DeleteFunc(all, func(l *graph.Label) bool {
			again := seen[l]
			seen[l] = true
			return again
		})
	}
	for _, test := range a.assertions {
		may, mayNot := m.Conds.Meet(m.Path, test.Holds), !m.Conds.Implies(m.Path, test.Holds)
		if may != mayNot {
			all = slices.DeleteFunc(all, func(l *graph.Label) bool { return l.Type != nil && l.Type.Satisfies(test.Type) != may })
		}
	}
	return all
}

// Whole returns the node of a lazy atom, if it can be any label of that node and no other.
func (a *Atom) Whole() *graph.Node {
	if len(a.Nodes) == 1 && len(a.assertions) == 0 {
		return a.Nodes[0]
	}
	return nil
}

// Is returns the condition under which the tests made of a lazy atom allow it to be l.
func (m *Machine) Is(a *Atom, l *graph.Label) cond.Cond {
	when := cond.Always
	for _, test := range a.assertions {
		switch {
		case l.Type == nil:
		case l.Type.Satisfies(test.Type):
			when = m.Conds.And(when, test.Holds)
		default:
			when = m.Conds.AndNot(when, test.Holds)
		}
	}
	return when
}

// assertLazy returns the condition under which a lazy atom is a t.
func (m *Machine) assertLazy(a *Atom, t *ir.Type) cond.Cond {
	i := slices.IndexFunc(a.assertions, func(have assertion) bool { return have.Type == t || t.ID != "" && have.Type.ID == t.ID })
	if i >= 0 {
		return a.assertions[i].Holds
	}
	var may, mayNot bool
	for _, n := range a.Nodes {
		for _, l := range m.Graph.Labels(n) {
			sure := l.Type != nil && l.Kind != graph.Assumed && (l.Type.Listed || t.Class != ir.Interface)
			may, mayNot = may || !sure || l.Type.Satisfies(t), mayNot || !sure || !l.Type.Satisfies(t)
		}
	}
	if !may {
		return cond.Never
	}
	holds := m.Conds.Fresh() // even if all its labels pass, it may be nil
	if !mayNot && t.Class == ir.Interface {
		holds = cond.Always
	}
	m.testsTypes = true
	keepAside(m, &a.assertions)
	a.assertions = append(a.assertions, assertion{Type: t, Holds: holds})
	return holds
}

func isTypeTest(t *ir.Type) bool { return t.Class != ir.Interface && t.Streams }

// typeTests returns the latest answers to the type assertions on the lazy values of the present call.
func (m *Machine) typeTests() (answers []cond.Cond) {
	if m.top == nil || !m.testsTypes {
		return nil
	}
	for _, v := range m.top.regs {
		for _, o := range v {
			for _, test := range o.assertions {
				if test.Holds != cond.Always {
					answers = append(answers, test.Holds)
				}
			}
		}
	}
	slices.Sort(answers)
	answers = slices.Compact(answers)
	return answers[max(0, len(answers)-maxTypeTests):]
}

// expand returns the values that a lazy atom can be, or nil if they are too many.
func (m *Machine) expand(a *Atom, keep func(*graph.Label) bool) Value {
	size := 0
	for _, n := range a.Nodes {
		size += n.Len()
	}
	if size > MaxOptions {
		return nil
	}
	labels := slices.DeleteFunc(m.Labels(a), func(l *graph.Label) bool { return !keep(l) })
	if len(labels) > maxTargets {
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
	inside := NewLazy(l.Inside())
	if l.Type.Class == ir.Struct || l.Type.Class == ir.Pointer && l.Inside().IsBlank() {
		inside = new(Atom)
	}
	return m.box(inside.Value(), l.Type, at)
}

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
