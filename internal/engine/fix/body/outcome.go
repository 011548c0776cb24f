package body

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
)

// An outcome is how the inner calls of a [trace] turn out: the count and the error of the Read, and those of the Write.
type outcome struct{ got, readErr, put, writeErr value }

var (
	allWell    = outcome{allBytes, noError, allBytes, noError}
	readEnds   = outcome{noBytes, endOfFile, noBytes, noError}
	readFails  = outcome{noBytes, failure, noBytes, noError}
	lastRead   = outcome{allBytes, failure, allBytes, noError} // a Read may fill the buffer, and fail too
	writeFails = outcome{allBytes, noError, noBytes, failure}
)

// A value is what a variable holds in a trace. Two are compared as these constants are, so noBytes must be less than allBytes.
type value uint8

const (
	unknown value = iota
	untrue        // the boolean
	noError
	endOfFile
	failure
	noBytes
	allBytes // as many as were asked for, which is more than none
)

type values map[types.Object]value

// resultsOf returns the results of an inner call.
func (t *trace) resultsOf(call *ast.CallExpr) (count, err value) {
	if call == t.read {
		return t.got, t.readErr
	}
	return t.put, t.writeErr
}

func (s *subject) valueIn(vars values, e ast.Expr) value {
	e = s.Unconvert(e)
	switch {
	case s.IsNil(e):
		return noError
	case s.IsEOF(e):
		return endOfFile
	case s.IsZero(e):
		return noBytes
	case s.isLengthOfBytes(e) && !s.isLoop: // a loop's buffer need not be full
		return allBytes
	}
	return vars[s.Object(e)]
}

// isResult reports whether e is a count or an error of an inner call, as opposed to a constant that is compared with one.
func (s *subject) isResult(vars values, e ast.Expr) bool {
	return s.valueIn(vars, e) == allBytes || vars[s.Object(s.Unconvert(e))] != unknown
}

func (s *subject) isLengthOfBytes(e ast.Expr) bool {
	length := s.BuiltInArgs(e, "len")
	return length != nil && s.Object(length[0]) == s.bytes
}

// prefixSize returns the n of p[:n] or p[0:n], where p is the subject's bytes, or else nil.
func (s *subject) prefixSize(e ast.Expr) ast.Expr {
	part, ok := ast.Unparen(e).(*ast.SliceExpr)
	if !ok || s.Target(part.X) != s.bytes || !s.startsAtZero(part) {
		return nil
	}
	return part.High
}

func (r *Reader) startsAtZero(part *ast.SliceExpr) bool { return part.Low == nil || r.IsZero(part.Low) }

// simplify returns what is left of a condition once the outcome has decided its part.
// If nothing is, it returns whether the condition holds.
func (t *trace) simplify(cond ast.Expr) (rest ast.Expr, holds bool) {
	isDecided := false
	switch e := ast.Unparen(cond).(type) {
	case *ast.Ident:
		isDecided = t.valueIn(t.vars, e) == untrue
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			rest, holds = t.simplify(e.X)
			if rest != nil {
				rest = &ast.UnaryExpr{Op: token.NOT, X: rest}
			}
			return rest, !holds
		}
	case *ast.CallExpr:
		if t.Calls(e, "errors", "Is", "As") {
			holds, isDecided = t.compare(e.Args[0], token.EQL, e.Args[len(e.Args)-1])
		} else if callee := t.Callee(e); callee.Pkg == "os" && strings.HasPrefix(callee.Name, "Is") {
			isDecided = t.valueIn(t.vars, e.Args[0]) == noError // os.IsTimeout(nil) is false
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return t.simplifyBoth(e)
		}
		holds, isDecided = t.compare(e.X, e.Op, e.Y)
	}
	if isDecided {
		return nil, holds
	}
	return ast.Unparen(cond), false
}

// simplifyBoth simplifies an && or an ||.
func (t *trace) simplifyBoth(e *ast.BinaryExpr) (rest ast.Expr, holds bool) {
	decisive := e.Op == token.LOR // the value of one side that decides the whole
	left, leftHolds := t.simplify(e.X)
	right, rightHolds := t.simplify(e.Y)
	switch {
	case left == nil && leftHolds == decisive:
		return nil, decisive
	case left == nil:
		return right, rightHolds
	case right != nil:
		return &ast.BinaryExpr{X: left, Op: e.Op, Y: right}, false
	case rightHolds != decisive:
		return left, false
	case t.effects(left).IsPure():
		return nil, decisive
	}
	return e, false // the left side has work to do
}

// compare decides a comparison with a result of an inner call, if it can.
func (t *trace) compare(left ast.Expr, op token.Token, right ast.Expr) (holds, isDecided bool) {
	if !t.isResult(t.vars, left) && !t.isResult(t.vars, right) {
		return false, false
	}
	a, b := t.valueIn(t.vars, left), t.valueIn(t.vars, right)
	if a == noError && b == unknown && t.LocalVar(right) == nil {
		b = failure // some error that has a name, or the target of errors.As
	}
	isComparison := op.Precedence() == token.EQL.Precedence()
	if a == unknown || b == unknown || !isComparison {
		return false, false
	}
	return constant.Compare(constant.MakeInt64(int64(a)), op, constant.MakeInt64(int64(b))), true
}
