package fix

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
)

// An outcome is how the inner calls of a [trace] turn out.
type outcome struct{ got, readErr, put, writeErr value }

var (
	allWell    = outcome{allBytes, noError, allBytes, noError}
	readEnds   = outcome{noBytes, endOfFile, noBytes, noError}
	readFails  = outcome{noBytes, failure, noBytes, noError}
	lastRead   = outcome{allBytes, failure, allBytes, noError}
	writeFails = outcome{allBytes, noError, noBytes, failure}
)

// A value is what a variable holds in a trace.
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

// of returns the results of an inner call.
func (t *trace) of(call *ast.CallExpr) (count, err value) {
	if call == t.read {
		return t.got, t.readErr
	}
	return t.put, t.writeErr
}

func (t *trace) valueIn(vars values, e ast.Expr) value {
	e = t.unconvert(e)
	switch {
	case t.isNil(e):
		return noError
	case t.isEOF(e):
		return endOfFile
	case t.isZero(e):
		return noBytes
	case t.isLengthOfBytes(e) && !t.isLoop:
		return allBytes
	}
	return vars[t.object(e)]
}

// isResult reports whether e is a count or an error of an inner call, as opposed to a constant that is compared with one.
func (t *trace) isResult(vars values, e ast.Expr) bool {
	v := t.valueIn(vars, e)
	return v == allBytes || vars[t.object(t.unconvert(e))] != unknown
}

func (t *trace) isLengthOfBytes(e ast.Expr) bool {
	length := t.asBuiltIn(e, "len")
	return length != nil && t.object(length[0]) == t.bytes
}

// simplify returns what is left of a condition once the outcome has decided its part.
// If nothing is, it returns whether the condition holds.
func (t *trace) simplify(cond ast.Expr) (rest ast.Expr, holds bool) {
	known := false
	switch e := ast.Unparen(cond).(type) {
	case *ast.Ident:
		known = t.valueIn(t.vars, e) == untrue
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			if rest, holds = t.simplify(e.X); rest != nil {
				rest = &ast.UnaryExpr{Op: token.NOT, X: rest}
			}
			return rest, !holds
		}
	case *ast.CallExpr:
		if name := t.callee(e); name == "errors.Is" || name == "errors.As" {
			holds, known = t.compare(e.Args[0], token.EQL, e.Args[len(e.Args)-1])
		} else if strings.HasPrefix(name, "os.Is") {
			known = t.valueIn(t.vars, e.Args[0]) == noError
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return t.simplifyBoth(e)
		}
		holds, known = t.compare(e.X, e.Op, e.Y)
	}
	if known {
		return nil, holds
	}
	return ast.Unparen(cond), false
}

func (t *trace) simplifyBoth(e *ast.BinaryExpr) (rest ast.Expr, holds bool) {
	decisive := e.Op == token.LOR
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
	case t.effectsOf(t.own, left).isPure():
		return nil, decisive
	}
	return e, false // the left side has work to do
}

func (t *trace) compare(left ast.Expr, op token.Token, right ast.Expr) (holds, known bool) {
	a, b := t.valueIn(t.vars, left), t.valueIn(t.vars, right)
	if !t.isResult(t.vars, left) && !t.isResult(t.vars, right) {
		return false, false
	}
	if a == noError && b == unknown && t.localVar(right) == nil {
		b = failure // some error that has a name, or the target of errors.As
	}
	if a == unknown || b == unknown || op.Precedence() != token.EQL.Precedence() {
		return false, false
	}
	return constant.Compare(constant.MakeInt64(int64(a)), op, constant.MakeInt64(int64(b))), true
}
