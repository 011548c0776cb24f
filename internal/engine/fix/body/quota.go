package body

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
)

// A quota is a test that depends on how many bytes have passed. If both its sides are linear
// in that number, it can be solved for the most that a move may take and leave the answer as
// it is. With c.used += n as work,
//
//	if c.used+len(p) > c.max { return 0, errFull }
//
// leaves room for c.max - c.used bytes. The program's own code then meets the quota itself.

// A room is how much a move may take.
type room struct {
	size  code
	exact bool // a call is cut short at the quota, so the total is the same however the bytes are cut into calls
}

// isExact reports whether each quota is exact. One that is tested and also cut to, as io.LimitedReader's is, has two rooms of one size.
func isExact(rooms []room) bool {
	return !slices.ContainsFunc(rooms, func(r room) bool { return !slices.Contains(rooms, room{r.size, true}) })
}

// quota returns the checks that keep q false, or true if it is negated, through a move.
func (s *slicer) quota(q question, negated, exact bool) (slice, bool) {
	if q.isSteady() {
		return s.guard(q, negated), q.isAskable()
	}
	switch e := ast.Unparen(q.cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return s.quota(s.question(q.at, e.X), !negated, exact)
		}
	case *ast.BinaryExpr:
		if e.Op != token.LAND && e.Op != token.LOR {
			return s.solve(q, e, negated, exact)
		}
		left, right := s.question(q.at, e.X), s.question(q.at, e.Y)
		if (e.Op == token.LOR) != negated {
			return s.quotaOfEither(left, right, negated, exact)
		}
		return s.quotaOfBoth(left, right, negated, exact)
	}
	return slice{}, false
}

// quotaOfEither keeps a || b false, and so each of the two.
func (s *slicer) quotaOfEither(a, b question, negated, exact bool) (slice, bool) {
	second, ok := s.quota(b, negated, exact)
	if !ok {
		return slice{}, false
	}
	out, ok := s.quota(a, negated, exact)
	out.add(second)
	return out, ok
}

// quotaOfBoth keeps a && b false, if one of them only turns the other on, as in c.max > 0 && c.used >= c.max.
func (s *slicer) quotaOfBoth(setting, test question, negated, exact bool) (slice, bool) {
	if test.isSteady() {
		setting, test = test, setting
	}
	out, ok := s.quota(test, negated, exact)
	if !ok || !setting.isCheck() {
		return slice{}, false
	}
	check := s.ask(setting, negated)
	check.then = out.checks
	out.checks = []line{check}
	return out, true
}

var negation = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL,
	token.LSS: token.GEQ, token.GEQ: token.LSS,
	token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// solve returns the limit that keeps a comparison false, or true if it is negated.
func (s *slicer) solve(q question, e *ast.BinaryExpr, negated, exact bool) (slice, bool) {
	op := e.Op
	if negated {
		op = negation[op]
	}
	left, leftOK := s.linear(q.at, e.X)
	right, rightOK := s.linear(q.at, e.Y)
	if !leftOK || !rightOK || op == token.NEQ {
		return slice{}, false
	}
	// The gap is what is left until the test holds: max-used for used > max, and left for left <= 0 or left == 0.
	gap := right.plus(left.negated())
	grows := gap.counter+gap.count > 0
	switch op {
	case token.LSS, token.LEQ:
		gap = gap.negated()
	case token.EQL:
		if grows {
			gap = gap.negated()
		}
	}
	// A test that comes before the call may be reached exactly, since only the next call sees that.
	seesThisCall, holdsAtZero := s.past || gap.count != 0, op != token.LSS && op != token.GTR
	if seesThisCall && holdsAtZero {
		gap.less = append(gap.less, "1")
	}
	return s.limitTo(gap, exact)
}

// limitTo returns the check that limits a move to a gap. That must shrink by one with each byte.
func (s *slicer) limitTo(gap linear, exact bool) (slice, bool) {
	shrinks := func(slope int) bool { return slope == 0 || slope == -1 }
	countsTwice := s.worked && gap.counter != 0 && gap.count != 0 // c.used += n; if c.used+n > c.max
	if !shrinks(gap.counter) || !shrinks(gap.count) || countsTwice {
		return slice{}, false
	}
	size := edit.Join(gap.more, " + ")
	for _, term := range gap.less {
		size += " - " + term
	}
	if size == "" {
		return slice{}, false
	}
	s.limited = true
	check := line{kind: limits, text: s.limit(size), needed: true, reads: gap.reads, room: size}
	return slice{checks: []line{check}, Traits: Traits{rooms: []room{{size, exact}}}}, true
}
