package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A run lets other code change a shared wrapper between any two of its calls, and takes each test that it
// cannot follow to go either way. So it never finds two methods to agree, as these do:
//
//	func (p *peeked) Read(b []byte) (int, error) { if len(p.head) > 0 { ...serve the prefix... } ... }
//	func (p *peeked) ZeroCopySource() (any, io.Reader, func(int64)) { if len(p.head) > 0 { return p, nil, nil } ... }
//
// A Watcher that must compare two methods has them run in a steady state.

// steadyState is what a run takes not to change, under [Machine.Undisturbed] and [Machine.AtOneMoment].
type steadyState struct {
	cells map[*Cell]bool             // the escaped cells whose content is up to date; nil if other code may run
	tests map[receiverTest]cond.Cond // nil if each test is answered by itself
}

type receiverTest struct {
	receiver *Atom
	text     string
}

// Undisturbed runs body as if no other code ran meanwhile. An escaped variable may hold
// anything at first, and then holds what body stores there. It must be called under a Watcher.
func (m *Machine) Undisturbed(body func()) {
	outer := m.steady.cells
	defer func() { m.steady.cells = outer }()
	m.steady.cells = map[*Cell]bool{}
	body()
}

// AtOneMoment runs body with one answer to each [ir.Test] of a receiver. No bufio.Reader
// has read ahead at that moment, since what one has is used up by the next few reads.
func (m *Machine) AtOneMoment(body func()) {
	outer := m.steady.tests
	defer func() { m.steady.tests = outer }()
	m.steady.tests = map[receiverTest]cond.Cond{}
	body()
}

// holdSteady fixes what an escaped cell holds at its first use under [Machine.Undisturbed], and reports whether that is in force.
func (m *Machine) holdSteady(c *Cell) bool {
	if m.steady.cells == nil {
		return false
	}
	if !m.steady.cells[c] {
		m.steady.cells[c] = true
		m.remember(c)
		c.content = m.anyContent(c)
	}
	return true
}

// agreed returns the one answer to a named test under [Machine.AtOneMoment]. computed is what the run
// has made of the test by itself, which stands if it is the same on all the present paths.
func (m *Machine) agreed(f *frame, test ir.Test, computed cond.Cond) cond.Cond {
	if m.steady.tests == nil || test.Text == "" {
		return computed
	}
	receiver := f.regs[1].Only()
	isDecided := m.Conds.Implies(m.Path, computed) || !m.Conds.Meet(m.Path, computed)
	if isDecided || receiver == nil {
		return computed
	}
	key := receiverTest{receiver.Payload(), test.Text}
	holds, ok := m.steady.tests[key]
	if !ok {
		holds = m.Conds.Fresh()
		m.steady.tests[key] = holds
	}
	if test.Negated {
		return m.Conds.Not(holds)
	}
	return holds
}
