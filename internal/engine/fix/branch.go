package fix

import (
	"go/ast"
	"go/token"
	"slices"
)

// How a slicer sorts an if. A branch that has no slice is one that a move must not stand in for.

// A question is the condition of an if, or a part of it.
type question struct {
	at      step
	cond    ast.Expr
	effects *effects
	taint   taint
}

func (s *slicer) question(at step, cond ast.Expr) question {
	q := question{at: at, cond: cond, effects: s.effectsOf(s.own, cond)}
	if ch := at.polled(); ch != nil {
		// A poll does not wait. It may take a value, unless it only asks a context.
		q.effects = s.effectsOf(s.own, ch)
		q.effects.changes = q.effects.changes || s.callee(ch) != "(context.Context).Done"
	}
	q.taint = s.taintOf(at, cond, q.effects)
	return q
}

// isAskable reports whether q can be asked before a move.
func (q question) isAskable() bool { return q.effects.isPure() && isAskable(q.taint) }

// isSteady reports whether a move cannot change the answer.
func (q question) isSteady() bool { return q.taint&(byCount|byCounter) == 0 }

// isCheck reports whether asking q before a move settles it for all of the move.
func (q question) isCheck() bool { return q.isAskable() && q.isSteady() }

func (s *slicer) branch(st step) (slice, bool) {
	q := s.question(st, st.cond)
	if q.effects.waits || q.effects.streams || q.effects.shiftsLock() || q.taint&byBytes != 0 {
		return slice{}, false
	}
	then, thenOK := s.side(q, st.then, st.fork == viaElse)
	otherwise, elseOK := s.side(q, st.otherwise, st.fork == viaThen)
	if q.isCheck() && then.overshoots != otherwise.overshoots {
		// Keeping off that branch is better than a risk.
		thenOK, elseOK = thenOK && !then.overshoots, elseOK && !otherwise.overshoots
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

// side returns the slice of a branch. One that misses the inner call has a slice only if it makes the same call itself.
func (s *slicer) side(q question, steps []step, missesCall bool) (slice, bool) {
	before := s.progress
	s.depth, s.under = s.depth+1, s.under|q.taint&(byCount|byCounter)
	sliced, ok := s.slice(steps)
	ok = ok && len(s.held) == len(before.held) && (!missesCall || exit(steps) != nil)
	before.worked = before.worked || ok && s.worked
	s.progress = before
	return sliced, ok
}

// both sorts an if whose branches each have a slice.
func (s *slicer) both(q question, then, otherwise slice) (out slice, ok bool) {
	asks := anyNeeded(then.checks) || anyNeeded(otherwise.checks)
	if asks && !q.isCheck() {
		return slice{}, false
	}
	check := s.ask(q, false)
	check.then, check.otherwise, check.broken = then.checks, otherwise.checks, check.broken || !q.isAskable()
	out.checks = []line{check}
	if !asks && s.isLatch(q) {
		// A check that relies on what the latch sets up must wait for it.
		guard := s.ask(q, false)
		guard.kind, guard.then, guard.writes = awaits, s.declining(), s.effectsOf(s.own, q.at.Stmt).writes
		guard.broken = guard.broken || !q.isAskable() || len(q.at.otherwise) > 0
		if out.checks, out.skips = []line{guard}, true; s.past {
			out.checks = nil
		}
		return out, true
	}
	work := s.ask(q, false)
	work.then, work.otherwise = then.work, otherwise.work
	out.work, out.mindsPieces = []line{work}, q.effects.tallies || s.measures(q.at, q.cond)
	out.addTraits(then)
	out.addTraits(otherwise)
	if !q.effects.isPure() && (!q.isSteady() || q.effects.adds) {
		out.work[0].needed, s.worked = true, true
		out.counters.add(q.effects.writes)
	}
	return out, true
}

// isLatch reports whether an if has nothing to do with the count, and turns itself off, as in
//
//	if !w.started { w.started = true; w.onStart() }
func (s *slicer) isLatch(q question) bool {
	e := s.effectsOf(s.own, q.at.Stmt)
	for p := range e.writes {
		if s.own.Holds(p.Pos()) && !s.isDeclaredIn(q.at.Stmt, p.Object) {
			return false // the work may need that variable
		}
	}
	counts := (s.taintOf(q.at, q.at.Stmt, e)|s.under)&(byCount|byCounter) != 0 || e.tallies
	return !counts && !jumps(q.at.Stmt) && (e.latches || e.writes.meets(q.effects.reads))
}

// avoid sorts an if that has one branch with no slice: the else if negated, and otherwise the first.
func (s *slicer) avoid(q question, negated bool, bad []step, good slice) (out slice, ok bool) {
	switch {
	case q.isCheck():
		out = s.guard(q, negated)
	case q.isSteady():
		// As with a failed SetDeadline. The program's own code will meet the failure, and end the copy.
		out.skips = true
		if q.effects.adds || q.taint&byWork != 0 || !s.fails(bad) {
			return slice{}, false
		}
	default:
		if out, ok = s.quota(q, negated, s.clamps(bad)); ok {
			break
		}
		if !q.isAskable() {
			return slice{}, false
		}
		out = s.guard(q, negated)
		out.overshoots = true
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
	return slice{checks: []line{check}, guards: 1}
}

// fails reports whether some steps end the copy, and leave the bytes alone.
func (s *slicer) fails(steps []step) bool {
	last := exit(steps)
	usesBytes := func(st step) bool { return s.taintOf(st, st.Stmt, s.effectsOf(s.own, st.Stmt))&byBytes != 0 }
	if last == nil || slices.ContainsFunc(steps, usesBytes) {
		return false
	}
	switch stmt := last.Stmt.(type) {
	case *ast.ReturnStmt:
		return s.isLoop || len(stmt.Results) == 0 && last.vars[s.results[1]] != noError ||
			len(stmt.Results) == 2 && s.valueIn(last.vars, stmt.Results[1]) != noError
	case *ast.BranchStmt:
		return stmt.Tok == token.BREAK
	}
	return true
}
