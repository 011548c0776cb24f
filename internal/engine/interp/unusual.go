package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// Most tests of data are taken to go either way. A few have an answer that a program on Linux nearly always gets:
//
//	if system() == "windows" { r = &taskbar{r} }
//	if early.Buffered() > 0 { r = early }
//
// The other paths are still run, since a pin must hold there too, but a wrapper that only they put on is no finding.

// IsUnusual reports whether a is used, or was made, only on such paths.
func (m *Machine) IsUnusual(a *Atom) bool { return m.isOnly(a, m.unusual) }

// IsAtRoot reports whether a is used, or was made, only where the program has found a path to be "/".
func (m *Machine) IsAtRoot(a *Atom) bool { return m.isOnly(a, m.atRoot) }

// isOnly also asks where a was made, since its own condition may have been loosened since.
func (m *Machine) isOnly(a *Atom, paths cond.Cond) bool {
	if paths == cond.Never {
		return false
	}
	if made := a.Payload(); made.Kind == Pointer && made.Cell.path != cond.Never && m.Conds.Implies(made.Cell.path, paths) {
		return true
	}
	return m.Conds.Implies(m.Path, paths)
}

// noteEqual is told the paths on which an unknown value equals a constant.
func (m *Machine) noteEqual(a, constant *Atom, paths cond.Cond) {
	switch {
	case constant.Text == "/":
		m.atRoot = m.Conds.Or(m.atRoot, paths)
	case known.IsOtherSystem(constant.Text):
		m.noteUnusual(paths)
	case a.role == readAhead && constant == m.Zero:
		m.noteUnusual(m.Conds.Not(paths))
	}
}

// noteUnusual passes over the tests in a wrapper's own methods, which decide what it does, and not whether it is there.
func (m *Machine) noteUnusual(paths cond.Cond) {
	if m.Watcher == nil {
		m.unusual = m.Conds.Or(m.unusual, paths)
	}
}
