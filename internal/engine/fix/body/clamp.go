package body

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/fix/effect"
)

// A clamp cuts a call short, so that it ends just at a quota. These are alike, and each leaves a move the room left:
//
//	n, err := r.Read(p[:min(len(p), left)])
//
//	if len(p) > left { p = p[:left] }
//
//	size := len(p)
//	if size > left { size = left }
//	n, err := r.Read(p[:size])

// clamp sorts the expression that the inner call gets, or that the bytes are set to. That must be all of them, or a clamp of them.
func (s *slicer) clamp(at step, e ast.Expr) (slice, bool) {
	part, isCut := ast.Unparen(e).(*ast.SliceExpr)
	switch {
	case !isCut:
		return slice{}, s.Target(e) == s.bytes
	case s.Target(part.X) != s.bytes || !s.startsAtZero(part):
		return slice{}, false
	case part.High == nil:
		return slice{}, true
	}
	return s.clampTo(at, part.High)
}

// clampTo sorts the size that the bytes are cut to.
func (s *slicer) clampTo(at step, size ast.Expr) (slice, bool) {
	size = s.Unconvert(size)
	def := s.defs[s.Object(size)]
	if def.isClamped {
		return slice{}, true // the if that did it has set the limit
	}
	if def.value != nil && !def.locked && !s.worked { // size := min(len(p), left), and left is as it was then
		return s.clampTo(def.at, def.value)
	}
	sizes := s.BuiltInArgs(size, "min")
	if len(sizes) != 2 {
		return slice{}, false
	}
	for i, whole := range sizes {
		if s.isWhole(at, whole) {
			return s.limitToRoom(at, sizes[1-i])
		}
	}
	return slice{}, false
}

// isWhole reports whether e is the length of all the bytes.
func (s *slicer) isWhole(at step, e ast.Expr) bool {
	e = s.Unconvert(e)
	if def := s.defs[s.Object(e)]; def.value != nil {
		return s.isWhole(def.at, def.value)
	}
	return s.isLengthOfBytes(e) || !s.past && s.valueIn(at.vars, e) == allBytes
}

// limitToRoom limits a move to what calls are cut to.
func (s *slicer) limitToRoom(at step, room ast.Expr) (slice, bool) {
	gap, ok := s.linear(at, room)
	if !ok {
		return slice{}, false
	}
	s.alwaysCuts = s.alwaysCuts || gap.counter == 0
	return s.limitTo(gap, true)
}

// clampsBytes reports whether some steps only cut the bytes short, as p = p[:left] does.
func (s *slicer) clampsBytes(steps []step) bool {
	left, right := onlyAssignment(steps)
	return left != nil && s.Object(left) == s.bytes && s.prefixSize(right) != nil
}

// onlyAssignment returns the two sides of x = y, if some steps are just that, or else nil.
func onlyAssignment(steps []step) (left, right ast.Expr) {
	if len(steps) != 1 {
		return nil, nil
	}
	assign, ok := steps[0].Stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 {
		return nil, nil
	}
	return assign.Lhs[0], assign.Rhs[0]
}

// clampingIf sorts an if of a loop that cuts the buffer, or a variable with its length, to what it is compared with.
// A method has no need of it, since there len(p) is the count, and the test is an ordinary quota.
func (s *slicer) clampingIf(st step) (out slice, ok bool) {
	test, isTest := st.cond.(*ast.BinaryExpr)
	left, right := onlyAssignment(st.then)
	if !isTest || left == nil || len(st.otherwise) > 0 {
		return slice{}, false
	}
	room, whole := test.X, test.Y
	switch test.Op {
	case token.LSS, token.LEQ:
	case token.GTR, token.GEQ:
		room, whole = whole, room
	default:
		return slice{}, false
	}
	cutsBuffer := s.clampsBytes(st.then)
	if cutsBuffer {
		right = s.prefixSize(right)
	}
	cutsSize := s.isOwn(left) && s.isWhole(st, left)
	isCutToRoom := types.ExprString(s.Unconvert(right)) == types.ExprString(s.Unconvert(room))
	cuts := cutsBuffer || cutsSize
	if !cuts || !isCutToRoom || !s.isWhole(st, whole) {
		return slice{}, false
	}
	out, ok = s.limitToRoom(st, room)
	if ok && cutsSize {
		// It is the size of one round, and so no other line can be written with it.
		s.defs[s.Object(left)] = definition{isClamped: true}
		s.taints[s.Object(left)] |= byBytes
	}
	return out, ok
}

// makesBuffer reports whether a statement gives a round a buffer of its own.
func (s *slicer) makesBuffer(assign *ast.AssignStmt) bool {
	made := s.BuiltInArgs(assign.Rhs[0], "make")
	if !s.isLoop || assign.Tok != token.DEFINE || len(made) != 2 {
		return false
	}
	return s.question(step{}, made[1]).isCheck() // a size that follows the count would be a quota
}

// setsBytes reports whether some code makes the parameter, or the loop's buffer, another slice.
func (s *subject) setsBytes(e *effect.Effects) bool { return e.Writes[effect.Place{Object: s.bytes}] }
