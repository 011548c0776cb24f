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

// credited returns the site of a call to a. If another package made a for this one, the call that asked for
// it answers for what it does. So a finding about the wrapper that this handler puts on stands at the first line:
//
//	h = lib.Measure(h)
//	http.ListenAndServe(addr, h)
func (m *Machine) credited(s *Site, a *Atom) *Site {
	c := s.Inner()
	asked := a.Via
	for asked != nil && asked.At.Unit() == a.Made.Unit() {
		asked = asked.Up
	}
	if asked != nil {
		c.credit = asked
	} else if m.isBorrowed(a) {
		c.credit = &Trail{At: a.Made, Flags: ir.Handed | ir.Joins, Up: a.Via}
	}
	return c
}

// isBorrowed reports whether the user's code has made a value of another package's type, as in &webdav.Handler{}.
func (w *World) isBorrowed(a *Atom) bool {
	if a.Kind != Box || !a.Made.IsValid() {
		return false
	}
	return a.Type.Decl.Pkg != a.Made.Unit().Path && w.IsNear(a.Made.Unit())
}

// TrailInto returns the trail of a call of fn at s.
func (w *World) TrailInto(s *Site, fn *ir.Func) *Trail {
	calledHere := s.Made.IsValid() && w.IsNear(s.Made.Unit())
	// In wrap := lib.New(); wrap(h), the second call answers for the wrapper.
	isCreditor := calledHere && s.credit != nil && s.Made.Unit() == s.credit.At.Unit()
	callsOwnClosure := isCreditor && fn.Literal && !fn.Handler
	switch {
	case s.credit != nil && fn.Unit() != s.credit.At.Unit() && !callsOwnClosure:
		return s.credit
	case calledHere:
		return &Trail{s.Made, fn, s.Flags, s.Via}
	}
	return s.Via
}
