package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A run makes a store once or twice where the program may make it any number of times: in a loop, or in a
// callback. This file makes up for the other times in an ordinary run, and fixpoint.go does in a strict one.

// A loopState says how far the innermost loop of a frame has got.
type loopState struct {
	repeating bool      // it is in a later round
	leaving   int32     // if it is in its last round: the index after its last block
	mark      cond.Mark // when this round began
}

// loop unrolls a loop while it steps through known values. Otherwise it runs a
// second round if that may see other streams, more while they spread to other variables, and then one that only looks for the exit.
func (m *Machine) loop(f *frame, head, end int32) {
	outer, budget, general := f.loopState, f.steps, false
	isEntered := slices.ContainsFunc(f.arrivals[head:end], func(a arrival) bool { return a.path != cond.Never }) // a goto may skip the head
	if !isEntered {
		return
	}
	if m.Strict {
		m.loopStrictly(f, head, end)
		return
	}
	var given spread
	for round, spare := 0, 1; round == 0 || f.arrivals[head].path != cond.Never; round++ {
		entered, progress, skipped := f.arrivals[head], f.progress, f.skipped
		start, oldest := m.clock, m.oldestStore
		m.oldestStore, f.mark = start+1, m.Conds.Mark()
		writes := m.recording(func() {
			m.block(f, head)
			m.blocks(f, head+1, end)
		})
		stored := m.oldestStore <= start
		m.oldestStore = min(oldest, m.oldestStore)

		back := &f.arrivals[head]
		isNew := func(i int) func(*Atom) bool {
			return func(a *Atom) bool { return !Nth(entered.phis, i).Any(func(b *Atom) bool { return a == b }) }
		}
		carried, spreads := false, given.addWrites(writes)
		for i, v := range back.phis {
			spreads = given.add(back.moves[i].Dst, Nth(entered.phis, i), v) || spreads
			carried = carried || v.Any(func(a *Atom) bool { return isReference(a) && isNew(i)(a) })
		}
		more := round < bound.Rounds && (m.helping == nil || *m.helping > 0) && f.steps > budget/2
		switch f.repeating = true; {
		case f.leaving == end || back.path == cond.Never:
			*back = arrival{}
		case more && (f.progress != progress || carried && back.path == entered.path):
		case more && (carried || stored) && spare > 0:
			spare--
		case more && spreads:
		default:
			// Counters and flags may have any value by the last round. If they have ruled out a branch so far, one comes before it.
			again := m.forgetCounters(writes) && more
			for i, v := range back.phis {
				traced := f.fn.Traced[back.moves[i].Dst]
				counts := v.Any(func(a *Atom) bool { return a.Kind == Integer && a.N != 1 })
				cleared := !traced && v.Any(func(a *Atom) bool { return a == m.Zero && isNew(i)(a) })
				decides := more && !general && f.skipped != skipped && !traced && v.Any(func(a *Atom) bool { return a.IsConstant() && isNew(i)(a) })
				if counts || cleared || decides || !more && traced && (spreads || v.Any(isNew(i))) {
					back.phis[i] = nil
				}
				again = again || decides
			}
			if general = true; !again {
				f.leaving = end
			}
		}
	}
	f.loopState = outer
}

// forgetCounters makes the numbers and flags unknown that a round of a loop has set, and reports whether there were any.
func (m *Machine) forgetCounters(writes []write) (found bool) {
	for _, w := range writes {
		isNumber := w.cell.isScalar() || w.value.Any(func(a *Atom) bool { return a.Kind == Integer })
		if c := w.cell; isNumber && w.was.Any((*Atom).IsConstant) && !c.content.Any(isReference) {
			m.remember(c)
			c.content, found = havoc(), true
		}
	}
	return found
}

// A spread holds which sorts of value each variable has been given by the rounds of a loop or a callback.
// In "a, b, c = b, c, wrap(f)" the wrapper takes three rounds to get to a.
type spread map[arrived]bool

type arrived struct {
	variable any // a cell, or a φ register
	t        *ir.Type
	made     ir.Place
}

// add notes that variable now holds v, and reports whether that has a reference of a new sort.
func (s *spread) add(variable any, was, v Value) (grown bool) {
	for _, o := range v {
		key, isMade := arrived{variable, o.Type, o.Made}, o.Kind == Box || o.Kind == Pointer || o.Kind == Function
		if !isMade || (*s)[key] || was.Any(func(a *Atom) bool { return a == o.Atom }) {
			continue
		}
		if *s == nil {
			*s = spread{}
		}
		(*s)[key], grown = true, true
	}
	return grown
}

// addWrites is add for each write.
func (s *spread) addWrites(writes []write) (grown bool) {
	for _, w := range writes {
		grown = s.add(w.cell, w.was, w.value) || grown
	}
	return grown
}
