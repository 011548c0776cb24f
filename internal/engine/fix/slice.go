package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
)

// A slice is all that a Read, a Write or the body of a loop does apart from moving bytes,
// sorted by what it needs when the kernel moves them instead. Each step of its [trace] is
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
type slice struct {
	checks, work []line
	counters     state // what the work changes
	guards       int   // the checks that decline a move
	skips        bool  // some step is idle
	returns      bool  // the work may end early
	rooms        []room
	tells        bool // the work calls back, or sends on a channel
	watches      bool // the work looks at how far the copy has come
	mindsPieces  bool // the result may depend on how the bytes are cut into calls
	overshoots   bool // a check depends on the work, and no limit keeps a move short of it
}

// add appends the slice of the steps that follow.
func (s *slice) add(next slice) {
	s.checks, s.work = append(s.checks, next.checks...), append(s.work, next.work...)
	s.addTraits(next)
}

func (s *slice) addTraits(other slice) {
	if s.counters == nil {
		s.counters = state{}
	}
	s.counters.add(other.counters)
	s.guards, s.rooms = s.guards+other.guards, append(s.rooms, other.rooms...)
	s.skips, s.returns = s.skips || other.skips, s.returns || other.returns
	s.tells, s.watches = s.tells || other.tells, s.watches || other.watches
	s.mindsPieces, s.overshoots = s.mindsPieces || other.mindsPieces, s.overshoots || other.overshoots
}

// A slicer makes a slice.
type slicer struct {
	*trace
	count   code // the name of the number of bytes that were moved, an int64
	decline code // the statement that forgoes a move
	pass    code // the statement that allows one with no work, if there is such a one
	limit   func(room code) code

	counters state // as a first pass has found them
	slopes   map[types.Object]int
	taints   map[types.Object]taint
	defs     map[types.Object]definition
	limited  bool // there is a limit so far
	lockHeld bool // that is why there is no slice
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

// A taint is what the value of an expression depends on.
type taint uint8

const (
	byCount   taint = 1 << iota // of this call
	byCounter                   // which the work changes
	byBytes
	byIdle // the result of an idle step
	byWork // the result of a step that adds something
)

// run returns the slice of the trace.
func (s *slicer) run() (all slice, ok bool) {
	// What a step depends on may be changed by one that comes after it, so go on until no more counters turn up.
	for found := -1; found < len(all.counters); {
		found = len(all.counters)
		s.counters, s.limited, s.progress = all.counters, false, progress{}
		s.taints, s.defs = map[types.Object]taint{s.bytes: byBytes}, map[types.Object]definition{}
		s.slopes = s.slopesOf(s.steps)
		if all, ok = s.slice(s.steps); !ok {
			break
		}
	}
	all.mindsPieces = all.mindsPieces || !isExact(all.rooms)
	return all, ok
}

func (s *slicer) slice(steps []step) (all slice, ok bool) {
	for _, st := range steps {
		next, ok := s.step(st)
		// After a return, a check might rely on what the return has ruled out.
		if !ok || all.returns && anyNeeded(next.checks) {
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
	_, defers := st.Stmt.(*ast.DeferStmt)
	switch {
	case st.call != nil:
		s.past, s.written, s.lockHeld = true, st.call == s.write, len(s.held) > 0
		if s.lockHeld {
			return slice{}, false
		}
		return s.clamp(st, st.call.Args[0])
	case st.exits:
		return s.leave(st)
	case defers && !s.past:
		s.lockHeld = s.depth == 0
		return slice{}, false
	}
	if assign, ok := st.Stmt.(*ast.AssignStmt); ok && s.object(assign.Lhs[0]) == s.bytes {
		return s.clamp(st, assign.Rhs[0])
	}
	return s.statement(st)
}

// statement sorts a step that leaves the way of the call alone.
func (s *slicer) statement(st step) (slice, bool) {
	e := s.effectsOf(s.own, st.Stmt)
	t := s.taintOf(st, st.Stmt, e) | s.under
	s.lockHeld = s.lockHeld || e.shiftsLock()
	// Work comes after the move, so what might write a header for the bytes cannot be work.
	mayFrame := e.mayFail && s.write != nil && !s.written
	if e.waits || e.streams || e.shiftsLock() || mayFrame || jumps(st.Stmt) || t&byBytes != 0 && !e.isPure() {
		return slice{}, false
	}
	l := s.lineOf(st, e)
	// The time before the inner call says nothing about a move.
	l.broken = l.broken || t&byBytes != 0 || e.clock && !s.past && len(l.declares) > 0
	var out slice
	switch {
	case e.isPure():
		out.mindsPieces = s.measures(st, st.Stmt)
	case t&(byCount|byCounter) != 0 || e.adds:
		isPerCall := e.unseen && t&(byCount|byCounter) == 0 // as in fmt.Print(".")
		out.counters, out.mindsPieces = e.writes, e.tallies || isPerCall || s.measures(st, st.Stmt)
		out.tells, out.watches = e.tells, e.unseen && t&byCount == 0 || s.under != 0
		t, l.needed, s.worked = t|byWork, true, true
	default:
		t, out.skips = t|byIdle, true
	}
	locals := state{}
	for p := range e.writes {
		if s.own.Holds(p.Pos()) && !p.contents {
			locals[p], s.taints[p.Object] = true, s.taints[p.Object]|t
			s.define(st, p.Object)
		}
	}
	check := l
	check.needed, check.writes, check.broken = false, locals, l.broken || !isAskable(t)
	if out.skips && !s.past {
		// The method may be asked before the first call, so a check gets what an idle step sets up for it.
		check.writes, check.broken = e.writes, l.broken || !isAskable(t&^byIdle)
	}
	out.checks, out.work = []line{check}, []line{l}
	return out, true
}

// isAskable reports whether a pure expression can be evaluated before a move.
func isAskable(t taint) bool { return t&^byCounter == 0 }

func (s *slicer) taintOf(at step, n ast.Node, e *effects) (all taint) {
	if e.reads.meets(s.counters) {
		all |= byCounter
	}
	ast.Inspect(n, func(n ast.Node) bool {
		expr, ok := n.(ast.Expr)
		switch {
		case !ok:
		case s.isResult(at.vars, expr):
			if s.valueIn(at.vars, expr) == allBytes {
				all |= byCount
			}
			return false
		case s.isLengthOfBytes(expr):
			return false
		case e.reads.has(s.object(expr)):
			all |= s.taints[s.object(expr)]
		}
		return true
	})
	if v, ok := s.bytes.(*types.Var); ok && v.IsField() && e.reads.has(v) {
		all |= byBytes // a callee may read it
	}
	return all
}

// locking returns the line of a step that takes or releases a lock. Checks and work each take the locks that their steps had.
func (s *slicer) locking(st step) (line, bool) {
	n, deferred := ast.Node(st.Stmt), false
	if d, ok := n.(*ast.DeferStmt); ok {
		n, deferred = d.Call, true
	}
	call, fn := s.asCall(n)
	if !isLocking(fn) {
		return line{}, false
	}
	l := s.lineOf(st, s.effectsOf(s.own, s.receiverOf(call)))
	l.mutex = s.quote(s.receiverOf(call), nil)
	i := slices.IndexFunc(s.held, func(other line) bool { return other.mutex == l.mutex })
	switch name := fn.Name(); {
	case name == "Lock" || name == "RLock":
		release := l
		release.text = l.mutex + "." + code(name[:len(name)-len("Lock")]) + "Unlock()"
		l.kind, s.held = locks, append(slices.Clip(s.held), release)
	case i < 0 || deferred && s.isLoop:
		return line{}, false
	case deferred:
		l.kind, s.held = unlocksLater, slices.Clone(s.held)
		s.held[i].text = ""
	default:
		l.kind, s.held = unlocks, slices.Delete(slices.Clone(s.held), i, i+1)
	}
	return l, true
}

// leave sorts a return or a jump. One that reports all the bytes and no error is a part of the usual way.
func (s *slicer) leave(st step) (slice, bool) {
	ret, ok := st.Stmt.(*ast.ReturnStmt)
	switch {
	case s.isLoop:
		jump, ok := st.Stmt.(*ast.BranchStmt)
		return slice{}, ok && jump.Tok == token.CONTINUE && jump.Label == nil && s.depth == 0
	case !ok:
		return slice{}, false
	case s.passesOn(ret):
		isUntouched := !s.past && !s.worked && !s.limited && len(s.held) == 0
		return slice{checks: []line{{text: s.pass, needed: true}}}, s.pass != "" && isUntouched
	case !s.past || !s.succeeds(st, ret):
		return slice{}, false
	}
	return slice{work: []line{{kind: returns, text: "return"}}, returns: s.depth > 0}, true
}

// passesOn reports whether ret only makes the same call as the inner one.
func (s *slicer) passesOn(ret *ast.ReturnStmt) bool {
	inner := s.read
	if inner == nil {
		inner = s.write
	}
	return len(ret.Results) == 1 && types.ExprString(ret.Results[0]) == types.ExprString(inner)
}

func (s *slicer) succeeds(at step, ret *ast.ReturnStmt) bool {
	switch len(ret.Results) {
	case 0:
		return at.vars[s.results[0]] == allBytes && at.vars[s.results[1]] == noError
	case 1:
		return false
	}
	// As in "return n, wrap(err)". Were that to make an error of nil, the first call would have ended the copy.
	wrap, _ := s.asCall(ret.Results[1])
	isWrapped := wrap != nil && s.depth == 0 && s.taintOf(at, wrap, s.effectsOf(s.own, wrap)) == 0
	return s.valueIn(at.vars, ret.Results[0]) == allBytes && (s.valueIn(at.vars, ret.Results[1]) == noError || isWrapped)
}

// declining returns the line that forgoes a move from here.
func (s *slicer) declining() []line {
	var lines []code
	for _, release := range slices.Backward(s.held) {
		lines = append(lines, release.text)
	}
	return []line{{text: edit.Lines(append(lines, s.decline)...), needed: true}}
}
