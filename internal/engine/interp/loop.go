package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A run makes a store once or twice where the program may make it any number of times: in a loop, or in a
// callback. This file makes up for the other times in an ordinary run, and fixpoint.go does in a strict one.
//
//	for _, wrap := range []middleware{logged, authed} { h = wrap(h) }  // a round for each element
//	for range names { io.Copy(w, r); r = &counter{r} }                 // a second round sees the counter
//	for i := 0; i < n; i++ { if i == 5 { r = &counter{r} } }           // i is forgotten, and so may be 5

// A loopState says how far the innermost loop of a frame has got.
type loopState struct {
	repeating bool      // it is in a later round
	leaving   int32     // if it is in its last round: the index after its last block
	mark      cond.Mark // when this round began
}

// loop runs the loop of the blocks in [head, end).
func (m *Machine) loop(f *frame, head, end int32) {
	isReached := func(a arrival) bool { return a.path != cond.Never }
	if !slices.ContainsFunc(f.arrivals[head:end], isReached) { // a goto may skip the head
		return
	}
	outer := f.loopState
	if m.Strict {
		m.loopStrictly(f, head, end)
	} else {
		m.unroll(f, head, end)
	}
	f.loopState = outer
}

// A pass is what one round of an ordinary run's loop has done.
type pass struct {
	entered arrival  // at the head
	back    *arrival // what it brings to the next round
	writes  []write

	advances bool // it has stepped through a slice of known length
	skips    bool // it has found a block that no path reaches
	carries  bool // it hands the next round a reference that it was not given
	stores   bool // it has stored one in an older cell
	spreads  bool // a variable has got a new sort of reference
}

// isNew returns a test for the atoms that the i'th φ register did not have at the start of the round.
func (p *pass) isNew(i int) func(*Atom) bool {
	return func(a *Atom) bool { return !Nth(p.entered.phis, i).Any(func(b *Atom) bool { return a == b }) }
}

// unroll goes on while a loop steps through known values. Otherwise it runs a second round if that may
// see other streams, more while they spread to other variables, and then one that only looks for the exit.
func (m *Machine) unroll(f *frame, head, end int32) {
	var given spread
	budget := f.steps
	mayRepeat, isWidened := true, false // one round more is free
	for round := 0; round == 0 || f.arrivals[head].path != cond.Never; round++ {
		p := m.runPass(f, head, end, &given)
		hasSteps := (m.helping == nil || *m.helping > 0) && f.steps > budget/2
		more := round < bound.Rounds && hasSteps
		unwraps := p.carries && p.back.path == p.entered.path // for u, ok := w.(unwrapper); ok; { w = u.Unwrap() }
		f.repeating = true
		switch {
		case f.leaving == end || p.back.path == cond.Never: // that was the last round
			*p.back = arrival{}
		case more && (p.advances || unwraps):
		case more && mayRepeat && p.changesStreams():
			mayRepeat = false
		case more && p.spreads:
		default:
			// Counters and flags may have any value by the last round. If they have ruled out
			// a branch so far, a round that may take it comes before the last.
			hadCounters := m.forgetCounters(p.writes) && more
			hadTests := m.forgetPhis(f, p, more, more && !isWidened && p.skips)
			isWidened = true
			if !hadCounters && !hadTests {
				f.leaving = end
			}
		}
	}
}

func (p *pass) changesStreams() bool { return p.carries || p.stores }

func (m *Machine) runPass(f *frame, head, end int32, given *spread) *pass {
	p := &pass{entered: f.arrivals[head], back: &f.arrivals[head]}
	progress, skipped, start, oldest := f.progress, f.skipped, m.clock, m.oldestStore
	m.oldestStore, f.mark = start+1, m.Conds.Mark()
	p.writes = m.recording(func() {
		m.block(f, head)
		m.blocks(f, head+1, end)
	})
	p.advances, p.skips, p.stores = f.progress != progress, f.skipped != skipped, m.oldestStore <= start
	m.oldestStore = min(oldest, m.oldestStore)

	p.spreads = given.addWrites(p.writes)
	for i, v := range p.back.phis {
		p.spreads = given.add(p.back.moves[i].Dst, Nth(p.entered.phis, i), v) || p.spreads
		p.carries = p.carries || v.Any(func(a *Atom) bool { return isReference(a) && p.isNew(i)(a) })
	}
	return p
}

// forgetPhis is forgetCounters for the φ registers. Unless more rounds may follow, the graph answers for the
// streams that still change. With tests set, it also forgets each new constant, and reports whether there was one.
func (m *Machine) forgetPhis(f *frame, p *pass, more, tests bool) (found bool) {
	for i, v := range p.back.phis {
		traced, isNew := f.fn.Traced[p.back.moves[i].Dst], p.isNew(i)
		counts := v.Any(func(a *Atom) bool { return a.Kind == Integer && a.N != 1 }) // 1 is also true
		cleared := !traced && v.Any(func(a *Atom) bool { return a == m.Zero && isNew(a) })
		hasNewConstant := v.Any(func(a *Atom) bool { return a.IsConstant() && isNew(a) })
		decides := tests && !traced && hasNewConstant
		changes := traced && (p.spreads || v.Any(isNew))
		isScalarState := counts || cleared || decides
		if isScalarState || changes && !more {
			p.back.phis[i] = nil
		}
		found = found || decides
	}
	return found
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
type spread map[spreadKey]bool

// A spreadKey is a variable with one sort of value: those of one type that one place makes.
type spreadKey struct {
	variable any // a cell, or a φ register
	t        *ir.Type
	made     ir.Place
}

// add notes that variable now holds v, and reports whether that has a reference of a new sort.
func (s *spread) add(variable any, was, v Value) (grown bool) {
	for _, o := range v {
		key := spreadKey{variable, o.Type, o.Made}
		isMade := o.Kind == Box || o.Kind == Pointer || o.Kind == Function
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
