package body

import (
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A slice is a program slice: all that a Read, a Write or the body of a loop does apart from
// moving bytes, sorted by what it needs when the kernel moves them instead. Each step of its [trace] is
//
//   - a check, if it may send a call another way. It is asked again before each move;
//   - work, if it depends on the count, or if each run of it adds something. It is done after each move;
//   - idle, if running it again adds nothing, as with a deadline or a latch. It is left out,
//     since the program's own code still runs at first, before each wait, and every 10 ms.
//
// If a step needs the bytes, or waits, the branch that it is on becomes a check. If it is on
// no branch, there is no slice. So
//
//	if len(c.peeked) > 0 { return copy(p, c.peeked), nil }
//	c.Conn.SetReadDeadline(time.Now().Add(c.idle))
//	n, err := c.Conn.Read(p)
//	c.in += n
//
// has the check len(c.peeked) > 0, and the work c.in += n.
//
// Either list may need any step that sets a variable, so both get a [line] for each, and are pruned later.
type slice struct {
	checks, work []line
	Traits
}

// add appends the slice of the steps that follow.
func (s *slice) add(next slice) {
	s.checks, s.work = append(s.checks, next.checks...), append(s.work, next.work...)
	s.merge(next.Traits)
}

// A slicer makes a slice. Its methods report false if their steps have none.
type slicer struct {
	*trace
	count   code                 // the name of the number of bytes that were moved, an int64
	decline code                 // the statement that forgoes a move
	pass    code                 // the statement that allows one with no work, if there is such a one
	limit   func(room code) code // the statement that keeps a move to so many bytes

	counters   places // as an earlier pass has found them
	slopes     map[types.Object]int
	taints     map[types.Object]taint // of the subject's own variables
	defs       map[types.Object]definition
	stores     stores
	idleReads  places // what the idle steps so far read, and do not set themselves
	limited    bool   // there is a limit so far
	alwaysCuts bool   // a clamp does not shrink, and so may cut each call short
	lockHeld   bool   // that is why there is no slice
	progress
}

// progress is how far the way through the steps has come.
type progress struct {
	held    []line // what releases each lock that is held
	past    bool   // an inner call has been made
	written bool   // that of Write has
	worked  bool   // there is work so far
	depth   int    // of branches
	under   taint  // of the conditions that lead here
}

// run returns the slice of the trace.
func (s *slicer) run() (slice, error) {
	// What a step depends on may be changed by one that comes after it, so go on until no more counters turn up.
	for {
		s.limited, s.alwaysCuts, s.progress = false, false, progress{}
		s.taints, s.defs = map[types.Object]taint{s.bytes: byBytes}, map[types.Object]definition{}
		s.stores, s.idleReads = stores{}, places{}
		s.slopes = s.slopesOf(s.steps)
		all, ok := s.slice(s.steps)
		switch {
		case !ok && s.lockHeld:
			return slice{}, ErrLockHeld
		case !ok:
			return slice{}, ErrOpaque
		case len(all.Counters) <= len(s.counters):
			all.MindsPieces = all.MindsPieces || !isExact(all.rooms)
			return all, nil
		}
		s.counters = all.Counters
	}
}

func (s *slicer) slice(steps []step) (all slice, ok bool) {
	for _, st := range steps {
		next, ok := s.step(st)
		// After a return, a check might rely on what the return has ruled out.
		if !ok || all.Returns && anyNeeded(next.checks) {
			return slice{}, false
		}
		all.add(next)
	}
	return all, true
}

func (s *slicer) step(st step) (slice, bool) {
	if st.cond != nil {
		return s.branch(st)
	}
	if l, ok := s.locking(st); ok {
		return slice{checks: []line{l}, work: []line{l}}, true
	}
	switch {
	case st.call != nil:
		s.past, s.written = true, st.call == s.write
		s.lockHeld = len(s.held) > 0 // a move would be made without it
		if s.lockHeld {
			return slice{}, false
		}
		if !s.question(st, s.Receiver(st.call)).isSteady() {
			return slice{}, false // the count picks the stream, as in w.parts[w.n/size].Write(p)
		}
		if s.isLoop && s.written {
			return slice{}, true // it is known to write what was read
		}
		return s.clamp(st, st.call.Args[0])
	case st.exits:
		return s.leave(st)
	case syntax.Is[*ast.DeferStmt](st.Stmt) && !s.past:
		s.lockHeld = s.depth == 0 // on a branch, it only makes that a check
		return slice{}, false
	}
	if assign, ok := st.Stmt.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && s.Object(assign.Lhs[0]) == s.bytes {
		if s.makesBuffer(assign) {
			return slice{}, true
		}
		return s.clamp(st, assign.Rhs[0])
	}
	return s.statement(st)
}

// statement sorts a step that leaves the way of the call alone.
func (s *slicer) statement(st step) (out slice, ok bool) {
	e := s.effects(st.Stmt)
	t := s.taintOf(st, st.Stmt, e) | s.under
	s.lockHeld = s.lockHeld || e.ShiftsLock()
	if s.mustSeeEachCall(st, e, t) {
		return slice{}, false
	}
	work := s.lineOf(st, e)
	// After start := time.Now(), the time of the inner call is measured. That says nothing about a move.
	startsClock := e.Clock && !s.past && len(work.declares) > 0
	work.broken = work.broken || t.has(byBytes) || startsClock
	switch {
	case e.IsPure(): // it is written only if another line needs what it sets
		out.MindsPieces = s.mindsPieces(st, st.Stmt, e)
		out.IdleReads = e.Reads // it may feed an idle step
		s.noteIdle(e.Reads, nil)
	case t.has(byProgress) || e.Adds || e.Writes.Meets(s.counters):
		isPerCall := !t.has(byProgress)              // fmt.Print(".")
		isFromMark := s.under != 0 && t.has(byCount) // if c.total > free { c.billed += n }
		showsTotal := e.Unseen && !t.has(byCount)    // bar.Set(c.total)
		out.Counters, out.Tells, out.Reports, out.Prints = e.Writes, e.Tells, e.Unseen, e.Prints
		out.MindsPieces = s.mindsPieces(st, st.Stmt, e) || t.has(byRequest)
		out.MindsPieces = out.MindsPieces || isPerCall || isFromMark
		out.Watches = showsTotal || e.Sets || s.under != 0
		t, work.needed, s.worked = t|byWork, true, true
	default:
		t, out.Skips, out.IdleReads = t|byIdle, true, e.Reads
		out.MindsPieces = s.noteIdle(e.Reads, e.Writes)
	}

	// As a check, the step is there only to set the variables that a condition reads.
	check := work
	check.needed, check.writes = false, s.setLocals(st, e, t)
	if out.Skips && !s.past {
		// The method may be asked before the first call, so a check gets what an idle step sets up for it.
		check.writes, t = e.Writes, t&^byIdle
	}
	check.broken = work.broken || !t.isAskable()
	out.checks, out.work = []line{check}, []line{work}
	return out, true
}

// noteIdle notes an idle step, and reports whether it changes what an earlier one reads. A second call then does add something:
//
//	c.gap = now.Sub(c.last)
//	c.last = now
func (s *slicer) noteIdle(reads, writes places) (feedsBack bool) {
	feedsBack = writes.Meets(s.idleReads)
	for p := range reads {
		if !writes[p] && !p.Contents && !s.own.Holds(p.Pos()) {
			s.idleReads[p] = true
		}
	}
	return feedsBack
}

// mustSeeEachCall reports whether a statement can be neither left out nor put off until after a move.
func (s *slicer) mustSeeEachCall(st step, e *effect.Effects, t taint) bool {
	switch {
	case e.Interferes():
	case t.has(byBytes) && !e.IsPure(): // c.sum.Write(p[:n])
	case s.setsBytes(e): // other than by a clamp
	case e.MayFail && s.write != nil && !s.written: // it might write a header for the bytes, and work comes after them
	case syntax.Jumps(st.Stmt): // a loop of its own may return
	default:
		return false
	}
	return true
}

// setLocals notes what the subject's own variables depend on after a step, and returns those that it sets.
func (s *slicer) setLocals(st step, e *effect.Effects, t taint) places {
	locals := places{}
	for p := range e.Writes {
		if s.own.Holds(p.Pos()) && !p.Contents {
			locals[p] = true
			s.taints[p.Object] |= t
			s.define(st, p.Object)
		}
	}
	return locals
}
