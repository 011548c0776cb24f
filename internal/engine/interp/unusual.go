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
func (vs *Values) IsUnusual(a *Atom) bool { return vs.isOnly(a, vs.unusual) }

// IsAtRoot reports whether a is used, or was made, only where the program has found a path to be "/".
func (vs *Values) IsAtRoot(a *Atom) bool { return vs.isOnly(a, vs.atRoot) }

// isOnly also asks where a was made, since its own condition may have been loosened since.
func (vs *Values) isOnly(a *Atom, paths cond.Cond) bool {
	if paths == cond.Never {
		return false
	}
	if made := a.Payload(); made.Kind == Pointer && made.Cell.path != cond.Never && vs.Conds.Implies(made.Cell.path, paths) {
		return true
	}
	return vs.Conds.Implies(vs.Path, paths)
}

// noteEqual is told the paths on which an unknown value equals a constant.
func (vs *Values) noteEqual(a, constant *Atom, paths cond.Cond) {
	switch {
	case constant.Text == "/":
		vs.atRoot = vs.Conds.Or(vs.atRoot, paths)
	case known.IsOtherSystem(constant.Text):
		vs.noteUnusual(paths)
	case a.role == readAhead && constant == vs.Zero:
		vs.noteUnusual(vs.Conds.Not(paths))
	}
}

// noteUnusual passes over the tests in a wrapper's own methods, which decide what it does, and not whether it is there.
func (vs *Values) noteUnusual(paths cond.Cond) {
	if vs.Watcher == nil {
		vs.unusual = vs.Conds.Or(vs.unusual, paths)
	}
}
