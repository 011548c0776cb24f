package interp

import (
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A Trail is a stack of calls in the analysed module, innermost first.
type Trail struct {
	At     ir.Place
	Callee *ir.Func // nil for a model
	Flags  ir.Flags
	Up     *Trail
}

// In returns the innermost call of the trail that unit makes, or nil.
func (t *Trail) In(unit *ir.Unit) *Trail {
	for t != nil && t.At.Unit() != unit {
		t = t.Up
	}
	return t
}

// An Origin says where something happens: the place itself, and how the analysed module got there.
type Origin struct {
	Made  ir.Place
	Via   *Trail
	Shown ir.Place // if valid, the call of a constructor that stands for Made
}

// A Site is the context of one call.
type Site struct {
	Origin
	Instr     *ir.Instr   // that leads to the call, if any does
	Model     known.Model // of the callee, once that is known
	Flags     ir.Flags
	Required  *Requirement
	NoSummary bool   // the callee is known to do nothing with streams but use them
	credit    *Trail // if set, it answers for a callee in another package
}

// A Requirement is a stack of the //zcvet:require directives in force.
type Requirement struct {
	Directive ir.Place
	Blame     *Trail
	Up        *Requirement
}

// Inner returns the site of a call that a model makes, whose arguments are not those in the source.
func (s *Site) Inner() *Site {
	c := *s
	c.Flags &^= ir.ArgSpans
	return &c
}

// results returns how many results the call has, or one for a call that a model makes.
func (s *Site) results() int {
	if s.Instr == nil {
		return 1
	}
	return max(1, int(s.Instr.N))
}

// Trail returns the calls that answer for what happens at s.
func (s *Site) Trail() *Trail {
	if s.credit != nil && !s.Made.IsValid() {
		return s.credit
	}
	return s.Via
}

// credited returns the site of a call to a. If another package made a for this
// one, the call that asked for it answers for what it does.
func (m *Machine) credited(s *Site, a *Atom) *Site {
	c := s.Inner()
	asked := a.Via
	for asked != nil && asked.At.Unit() == a.Made.Unit() {
		asked = asked.Up
	}
	if asked != nil {
		c.credit = asked
	} else if a.Kind == Box && a.Made.IsValid() && a.Type.Decl.Pkg != a.Made.Unit().Path && m.IsNear(a.Made.Unit()) {
		c.credit = &Trail{At: a.Made, Flags: ir.Handed | ir.Joins, Up: a.Via}
	}
	return c
}

// TrailInto returns the trail of a call of fn at s.
func (w *World) TrailInto(s *Site, fn *ir.Func) *Trail {
	calledHere := s.Made.IsValid() && w.IsNear(s.Made.Unit())
	switch {
	case s.credit != nil && fn.Unit() != s.credit.At.Unit() && (!calledHere || s.Made.Unit() != s.credit.At.Unit() || !fn.Literal || fn.Handler):
		return s.credit
	case calledHere:
		return &Trail{s.Made, fn, s.Flags, s.Via}
	}
	return s.Via
}
