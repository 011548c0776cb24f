package interp

import (
	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A strict run unrolls a loop only while it steps through known values. Then each variable that a
// round has changed becomes unknown, and rounds go on until one changes no further variable. That
// round stands for all the later ones. In
//
//	for range names { a, b = b, counted(b) }
//
// the first round changes b, and the second a. In the third the graph answers for both.

// A widening is the variables that the rounds of one loop or callback have made unknown.
type widening map[any]bool // a cell, or a φ register

// add notes a variable, and reports whether it is a new one.
func (w widening) add(variable any) (isNew bool) {
	isNew, w[variable] = !w[variable], true
	return isNew
}

// A round is what one pass through a loop or a callback has done to the cells that were there before it.
type round struct {
	writes  []write
	escaped bool // one of them has escaped
}

// runRound runs body as one round.
func (m *Machine) runRound(body func()) round {
	start, outer := m.clock, m.oldestEscape
	m.oldestEscape = start + 1
	writes := m.recording(body)
	escaped := m.oldestEscape <= start
	m.oldestEscape = min(outer, m.oldestEscape)
	return round{writes, escaped}
}

// widenCells makes the cells unknown that a round has written, and reports whether another round may see more.
func (m *Machine) widenCells(w widening, r round) (grown bool) {
	for _, one := range r.writes {
		c := one.cell
		if c.isForeign() || c.escape != ir.Private && c.isElement() {
			continue // the graph answers for it already
		}
		m.Escape(m.load(c), ir.Shared)
		m.store(c, new(Atom).Value())
		grown = w.add(c) || grown
	}
	return grown || r.escaped
}

// widenPhis is widenCells for the registers that a round passes to the next.
func (m *Machine) widenPhis(w widening, entered arrival, back *arrival) (grown bool) {
	for i, v := range back.phis {
		variable := back.moves[i].Dst
		isSame := v.Only() != nil && v.Only() == Nth(entered.phis, i).Only()
		if w[variable] || !isSame {
			m.Escape(v, ir.Shared)
			back.phis[i], grown = nil, w.add(variable) || grown
		}
	}
	return grown
}

// passesOther reports whether a round passes the next one a known stream or pointer that it was not given itself.
func passesOther(entered arrival, back *arrival) bool {
	for i, v := range back.phis {
		a := v.Only()
		isKnown := a != nil && isReference(a) && !a.IsUnknown()
		if isKnown && a != Nth(entered.phis, i).Only() {
			return true
		}
	}
	return false
}

// loopStrictly runs the loop of the blocks in [head, end).
func (m *Machine) loopStrictly(f *frame, head, end int32) {
	budget, widened := f.steps, widening{}
	for n := 0; n == 0 || f.arrivals[head].path != cond.Never; n++ {
		entered, progress := f.arrivals[head], f.progress
		f.mark = m.Conds.Mark()
		done := m.runRound(func() {
			m.block(f, head)
			m.blocks(f, head+1, end)
		})
		back := &f.arrivals[head]
		f.repeating = true
		mayUnroll := len(widened) == 0 && n < bound.Rounds && f.steps > budget/2
		switch {
		case f.leaving == end || back.path == cond.Never: // that was the last round
			*back = arrival{}
		case mayUnroll && f.progress != progress: // it steps through a slice of known length
		case mayUnroll && back.path == entered.path && passesOther(entered, back): // it takes off one wrapper after another
		default:
			m.Path = back.path
			cells, phis := m.widenCells(widened, done), m.widenPhis(widened, entered, back)
			// A goto into the loop leaves the first round incomplete.
			if !cells && !phis && entered.path != cond.Never {
				f.leaving = end
			}
		}
	}
}

// callBackStrictly calls a function as code out of sight may: any number of times, and unless atOnce at any later time.
func (m *Machine) callBackStrictly(site *Site, callback *Atom, when cond.Cond, atOnce bool) {
	path := m.Path
	call := func() {
		m.Path = m.Conds.And(m.Conds.And(path, when), m.Conds.Fresh())
		for _, result := range m.callAtom(site, callback, nil) {
			m.Escape(result, ir.Shared)
		}
		m.Path = path
	}
	if !atOnce {
		m.Escape(callback.Value(), ir.Shared)
		m.spawnStrictly(call)
		return
	}
	for widened := (widening{}); m.widenCells(widened, m.runRound(call)); {
		m.Spend()
	}
}
