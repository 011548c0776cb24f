package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// The graph answers for what lies outside a run. A lazy atom is some of its nodes, whose labels are
// looked at only when that is needed. It remembers the type assertions that were made of it, so in
//
//	if _, ok := s.conn.(*net.TCPConn); ok { io.Copy(s.conn, f) }
//
// the copy gets only those labels of the field that are TCP connections.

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
func (vs *Values) widen(v Value, fn *ir.Func, reg ir.Reg) Value {
	if !fn.Traced[reg] || len(v) > 0 && !v.Any(needsAnswer) {
		return v
	}
	return vs.widenTo(v, vs.Graph.Reg(fn, reg))
}

// Widen replaces what is unknown in v with the graph's answer for a node.
func (vs *Values) Widen(v Value, node *graph.Node) Value {
	if len(v) > 0 && !v.Any(needsAnswer) {
		return v
	}
	return vs.widenTo(v, node)
}

func (vs *Values) widenTo(v Value, nodes ...*graph.Node) Value {
	answer := NewLazy(nodes...)
	var sum Value
	for _, o := range vs.orAnything(v) {
		if needsAnswer(o.Atom) {
			answer.inherit(o.Provenance)
			o.Atom = answer
		}
		sum = vs.Add(sum, o.When, o.Value())
	}
	return vs.settle(sum)
}

// Labels returns the labels that a lazy atom can be on the present paths.
func (vs *Values) Labels(a *Atom) []*graph.Label {
	var all []*graph.Label
	for _, n := range a.Nodes {
		all = append(all, vs.Graph.Labels(n)...)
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
		may, mayNot := vs.Conds.Meet(vs.Path, test.Holds), !vs.Conds.Implies(vs.Path, test.Holds)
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
func (vs *Values) Is(a *Atom, l *graph.Label) cond.Cond {
	when := cond.Always
	for _, test := range a.assertions {
		switch {
		case l.Type == nil:
		case l.Type.Satisfies(test.Type):
			when = vs.Conds.And(when, test.Holds)
		default:
			when = vs.Conds.AndNot(when, test.Holds)
		}
	}
	return when
}

// IsTypeTestOpen reports whether the program has asked which concrete type
// a lazy atom is, and the present paths say nothing of the answers.
func (vs *Values) IsTypeTestOpen(a *Atom) bool {
	var answers []cond.Cond
	for _, test := range a.assertions {
		if isTypeTest(test.Type) {
			answers = append(answers, test.Holds)
		}
	}
	return len(answers) > 0 && vs.Conds.Project(vs.Path, answers) == cond.Always
}

// assertLazy returns the condition under which a lazy atom is a t.
func (vs *Values) assertLazy(a *Atom, t *ir.Type) cond.Cond {
	i := slices.IndexFunc(a.assertions, func(have assertion) bool { return have.Type == t || t.ID != "" && have.Type.ID == t.ID })
	if i >= 0 {
		return a.assertions[i].Holds
	}
	var may, mayNot bool // some label may pass; some may fail
	for _, n := range a.Nodes {
		for _, l := range vs.Graph.Labels(n) {
			if l.Type == nil || l.Kind == graph.Assumed {
				may, mayNot = true, true
				continue
			}
			unsure := t.Class == ir.Interface && !l.Type.Listed
			may = may || unsure || l.Type.Satisfies(t)
			mayNot = mayNot || unsure || !l.Type.Satisfies(t)
		}
	}
	if !may {
		return cond.Never
	}
	holds := vs.Conds.Fresh() // even if all its labels pass, it may be nil
	if !mayNot && t.Class == ir.Interface {
		holds = cond.Always
	}
	vs.testsTypes = true
	keepAside(vs, &a.assertions)
	a.assertions = append(a.assertions, assertion{Type: t, Holds: holds})
	return holds
}

// isTypeTest reports whether an assertion to t looks for one certain stream or wrapper.
func isTypeTest(t *ir.Type) bool { return t.Class != ir.Interface && t.Streams }
