package body

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// How a slicer sorts an if. A branch that has no slice is one that a move must not stand in for.

// A question is the condition of an if, or a part of it.
type question struct {
	at      step
	cond    ast.Expr
	effects *effect.Effects
	taint   taint
}

func (s *slicer) question(at step, cond ast.Expr) question {
	q := question{at: at, cond: cond, effects: s.effects(cond)}
	if ch := at.polled(); ch != nil {
		// A poll does not wait. It may take a value, unless it only asks a context.
		q.effects = s.effects(ch)
		q.effects.Changes = q.effects.Changes || !s.Calls(ch, "context", "Context.Done")
	}
	q.taint = s.taintOf(at, cond, q.effects)
	return q
}

// isAskable reports whether q can be asked before a move.
func (q question) isAskable() bool { return q.effects.IsPure() && q.taint.isAskable() }

// isSteady reports whether a move cannot change the answer.
func (q question) isSteady() bool { return !q.taint.has(byProgress) }

// isCheck reports whether asking q before a move settles it for all of the move.
func (q question) isCheck() bool { return q.isAskable() && q.isSteady() }

func (s *slicer) branch(st step) (slice, bool) {
	if s.isLoop && !s.past {
		if out, ok := s.clampingIf(st); ok {
			return out, true
		}
	}
	q := s.question(st, st.cond)
	if q.effects.Interferes() || q.taint.has(byBytes) || s.setsBytes(q.effects) {
		return slice{}, false
	}
	then, thenOK := s.side(q, st.then, st.fork == viaElse)
	otherwise, elseOK := s.side(q, st.otherwise, st.fork == viaThen)
	if q.isCheck() && then.Overshoots != otherwise.Overshoots {
		// Keeping off that branch is better than a risk.
		thenOK, elseOK = thenOK && !then.Overshoots, elseOK && !otherwise.Overshoots
	}
	switch {
	case thenOK && elseOK:
		return s.both(q, then, otherwise)
	case thenOK:
		return s.avoid(q, true, st.otherwise, then)
	case elseOK:
		return s.avoid(q, false, st.then, otherwise)
	}
	return slice{}, false
}

// side returns the slice of a branch. One that misses the inner call has a slice only if it makes the same call itself, and returns.
func (s *slicer) side(q question, steps []step, missesCall bool) (slice, bool) {
	before, stores, idleReads := s.progress, maps.Clone(s.stores), maps.Clone(s.idleReads)
	s.depth++
	s.under |= q.taint & byProgress
	sliced, ok := s.slice(steps)
	skipsCall := missesCall && exit(steps) == nil
	ok = ok && len(s.held) == len(before.held) && !skipsCall
	before.worked = before.worked || ok && s.worked
	s.progress = before
	if !ok { // no move will stand in for it
		s.stores, s.idleReads = stores, idleReads
	}
	return sliced, ok
}

// both sorts an if whose branches each have a slice. It stays an if, among the checks and in the work.
func (s *slicer) both(q question, then, otherwise slice) (out slice, ok bool) {
	hasChecks := anyNeeded(then.checks) || anyNeeded(otherwise.checks)
	if hasChecks && !q.isCheck() {
		return slice{}, false
	}
	if !hasChecks && s.isLatch(q) {
		return s.latch(q), true
	}
	check, work := s.ask(q, false), s.ask(q, false)
	check.then, check.otherwise = then.checks, otherwise.checks
	check.broken = check.broken || !q.isAskable()
	work.then, work.otherwise = then.work, otherwise.work
	out.MindsPieces = s.mindsPieces(q.at, q.cond, q.effects)
	out.merge(then.Traits)
	out.merge(otherwise.Traits)
	if out.Skips {
		out.IdleReads.Add(q.effects.Reads)
		s.noteIdle(q.effects.Reads, s.effects(q.at.Stmt).Writes)
	}
	// The condition may be work itself, as in "if c.total.Add(n) > mark".
	if !q.effects.IsPure() && (!q.isSteady() || q.effects.Adds) {
		work.needed, s.worked = true, true
		out.Counters.Add(q.effects.Writes)
		out.MindsPieces = out.MindsPieces || q.isSteady() || q.taint.has(byRequest)
	}
	out.checks, out.work = []line{check}, []line{work}
	return out, true
}

// isLatch reports whether an if has nothing to do with the count, and turns itself off, as in
//
//	if !w.started { w.started = true; w.onStart() }
func (s *slicer) isLatch(q question) bool {
	e := s.effects(q.at.Stmt)
	for p := range e.Writes {
		declares := syntax.Any(q.at.Stmt, func(id *ast.Ident) bool { return s.Info.Defs[id] == p.Object })
		if s.own.Holds(p.Pos()) && !declares {
			return false // the work may need that variable
		}
	}
	counts := (s.taintOf(q.at, q.at.Stmt, e) | s.under).has(byProgress) || s.mindsPieces(q.at, q.at.Stmt, e)
	if counts || syntax.Jumps(q.at.Stmt) || e.Writes.Meets(s.counters) {
		return false
	}
	turnsOff := func(e *effect.Effects) bool { return e.Replies || e.Writes.Meets(q.effects.Reads) }
	if !e.Adds {
		return turnsOff(e) // it may as well run again
	}
	// What adds must be on the one branch, and that must surely turn the if off. So may the condition, as a CompareAndSwap does.
	surely := func(st step) bool { return st.cond == nil && turnsOff(s.effects(st.Stmt)) }
	adds := func(st step) bool { return s.effects(st.Stmt).Adds }
	return !slices.ContainsFunc(q.at.otherwise, adds) && (turnsOff(q.effects) || slices.ContainsFunc(q.at.then, surely))
}

// latch returns the slice of a latch, which is idle. A check that relies on what it sets up must wait for it, though:
//
//	if w.dst == nil { w.dst = open() }
//	return w.dst.Write(p)
func (s *slicer) latch(q question) slice {
	out := slice{Traits: Traits{Skips: true, IdleReads: s.effects(q.at.Stmt).Reads}}
	if !s.past {
		guard := s.ask(q, false)
		guard.kind, guard.then, guard.writes = awaits, s.declining(), s.effects(q.at.Stmt).Writes
		guard.broken = guard.broken || !q.isAskable() || len(q.at.otherwise) > 0
		out.checks = []line{guard}
	}
	return out
}

// avoid sorts an if that has one bad branch, with no slice: the else if negated, and otherwise the first.
func (s *slicer) avoid(q question, negated bool, bad []step, good slice) (out slice, ok bool) {
	switch {
	case q.isCheck(): // if len(c.peeked) > 0 { … }
		out, ok = s.guard(q, negated), true
	case q.isSteady(): // if err := c.SetDeadline(t); err != nil { return 0, err }
		// That is idle. The program's own code will meet the failure, and end the copy.
		isWork := q.effects.Adds || q.taint.has(byWork)
		out.Skips, out.IdleReads, ok = true, q.effects.Reads, !isWork && s.fails(bad)
	default: // if c.used > c.max { … }
		out, ok = s.quota(q, negated, s.clampsBytes(bad))
		if !ok && q.isAskable() {
			out, ok = s.guard(q, negated), true
			out.Overshoots = true
		}
	}
	if !ok {
		return slice{}, false
	}
	if len(good.checks) > 0 && len(out.checks) > 0 {
		out.checks[0].sharesInit = true
	}
	out.add(good)
	return out, true
}

// guard returns the check that declines a move if q holds, or if it does not.
func (s *slicer) guard(q question, negated bool) slice {
	check := s.ask(q, negated)
	check.then = s.declining()
	return slice{checks: []line{check}, Traits: Traits{Guards: 1}}
}

// fails reports whether some steps end the copy, and leave the bytes alone.
func (s *slicer) fails(steps []step) bool {
	last := exit(steps)
	usesBytes := func(st step) bool { return s.taintOf(st, st.Stmt, s.effects(st.Stmt)).has(byBytes) }
	if last == nil || slices.ContainsFunc(steps, usesBytes) {
		return false
	}
	switch stmt := last.Stmt.(type) {
	case *ast.ReturnStmt:
		switch {
		case s.isLoop:
			return true
		case len(stmt.Results) == 0:
			return last.vars[s.results[1]] != noError
		}
		return len(stmt.Results) == 2 && s.valueIn(last.vars, stmt.Results[1]) != noError
	case *ast.BranchStmt:
		return stmt.Tok == token.BREAK
	}
	return true // it panics, or sets the error
}
