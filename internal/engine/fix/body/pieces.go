package body

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// The kernel cuts the bytes in other places than Read or Write did. Work is sure to give the same result all the same if
//
//   - each variable that it updates moves by a multiple of the count, as in c.bits += 8*n, and is set in no other way; and
//   - the count goes nowhere but into such sums, into a test for zero, and to code out of sight.
//
// Anything else *minds the pieces*: c.calls++, c.last = n, c.blocks += n/512, or total%size == 0.

// A countUse is some code, and the count of the call that runs it.
type countUse struct {
	*Reader
	own     syntax.Span
	effects *effect.Effects
	count   func(ast.Expr) bool // whether an expression of the code itself is the count
	open    map[*types.Var]bool // the variables that are being followed back
	stores  stores              // of this code, and of the other steps of its body
}

// stores has the ways in which each variable or field is set.
type stores map[types.Object]storeKinds

type storeKinds uint8

const (
	summed storeKinds = 1 << iota // x += n
	reset                         // x = 0
)

// add notes one store, and reports whether its variable is now both summed and reset. What it holds then depends on the last pieces.
func (all stores) add(obj types.Object, kind storeKinds) bool {
	all[obj] |= kind
	return all[obj] == summed|reset
}

// mindsPieces reports whether a part of a step, which has the effects e, does.
func (s *slicer) mindsPieces(at step, n ast.Node, e *effect.Effects) bool {
	count := func(e ast.Expr) bool { return s.valueIn(at.vars, e) == allBytes }
	use := countUse{Reader: s.Reader, own: s.own, effects: e, count: count, stores: s.stores}
	return use.mindsPieces(n)
}

// mindsPieces reports whether n or one of its callees does.
func (u *countUse) mindsPieces(n ast.Node) bool {
	u.open = map[*types.Var]bool{}
	minds := func(root ast.Node, own syntax.Span) bool {
		return syntax.Any(root, func(n ast.Node) bool { return u.minds(n, own) })
	}
	return minds(n, u.own) || slices.ContainsFunc(u.effects.Callees, func(fn ast.Node) bool { return minds(fn, syntax.SpanOf(fn)) })
}

// minds judges one node, in a function whose own variables are those of own.
func (u *countUse) minds(n ast.Node, own syntax.Span) bool {
	switch n := n.(type) {
	case *ast.IncDecStmt:
		return !u.IsOwn(own, n.X)
	case *ast.AssignStmt:
		return slices.ContainsFunc(n.Lhs, func(lhs ast.Expr) bool { return u.storeMinds(n, lhs, u.IsOwn(own, lhs)) })
	case *ast.BinaryExpr:
		measures := func(count, other ast.Expr) bool { return u.mayBeCount(count) && !u.addsUp(n, other) }
		return n.Op == token.REM || measures(n.X, n.Y) || measures(n.Y, n.X)
	case *ast.CallExpr:
		return u.callMinds(n)
	}
	return false
}

// storeMinds judges what an assignment does to one of its left sides.
func (u *countUse) storeMinds(s *ast.AssignStmt, lhs ast.Expr, isOwn bool) bool {
	switch step := u.increment(s); {
	case isOwn:
		// A variable that is set again can no longer be followed back to the count.
		isSetAgain := s.Tok != token.DEFINE && !syntax.IsBlank(lhs)
		return isSetAgain && !u.mayBeCount(lhs) && slices.ContainsFunc(s.Rhs, u.dependsOnCount)
	case step != nil:
		return u.stores.add(u.Target(lhs), summed) || !u.isMultiple(step)
	case u.Updates(s, lhs): // c.sizes = append(c.sizes, n)
		return true
	}
	return u.stores.add(u.Target(lhs), reset) || slices.ContainsFunc(s.Rhs, u.dependsOnCount)
}

func (u *countUse) callMinds(call *ast.CallExpr) bool {
	if op, ok := u.asAtomic(call); ok {
		return op.amount != nil && (u.stores.add(u.Target(op.cell), summed) || !u.isMultiple(op.amount))
	}
	if known.IsAtomic(u.Callee(call)) { // Store, Swap and the like
		return u.stores.add(u.Target(u.Operands(call)[0]), reset) || slices.ContainsFunc(call.Args, u.dependsOnCount)
	}
	_, fn := u.AsCall(call)
	switch {
	case u.BuiltIn(call) == "min", u.BuiltIn(call) == "max":
		return slices.ContainsFunc(call.Args, u.mayBeCount)
	case fn == nil, u.DeclOf(fn) != nil, known.OnlyAsks(u.Callee(call)):
		return false
	}
	// Code out of sight is taken to add up what it is told, unless it is plainly told of a call: requests.Inc(), or requests.Add(1).
	addsConstant := strings.HasPrefix(fn.Name(), "Add") && len(call.Args) > 0 && u.Constant(call.Args[len(call.Args)-1]) != nil
	return addsConstant || fn.Name() == "Inc"
}

// increment returns the d of x += d, x -= d, x = x + d or x = x - d, or nil. The sum may come by way of a variable.
func (u *countUse) increment(s *ast.AssignStmt) ast.Expr {
	if s.Tok == token.ADD_ASSIGN || s.Tok == token.SUB_ASSIGN {
		return s.Rhs[0]
	}
	sum, ok := ast.Unparen(cmp.Or(u.ValueOf(u.LocalVar(s.Rhs[0])), s.Rhs[0])).(*ast.BinaryExpr)
	if !ok || s.Tok != token.ASSIGN || len(s.Lhs) > 1 {
		return nil
	}
	if (sum.Op == token.ADD || sum.Op == token.SUB) && types.ExprString(sum.X) == types.ExprString(s.Lhs[0]) {
		return sum.Y
	}
	return nil
}

// sources returns what a parameter of a callee is given, or what a variable is set to once and for all.
// It returns nil for anything else, and for a variable that is being followed already, as in a recursive call.
func (u *countUse) sources(e ast.Expr) (v *types.Var, values []ast.Expr) {
	v = u.LocalVar(e)
	switch {
	case v == nil || u.open[v] || !u.IsStable(v):
		return v, nil
	case u.ValueOf(v) != nil:
		return v, []ast.Expr{u.ValueOf(v)}
	}
	return v, u.effects.Arguments[v]
}

// mayBeCount reports whether e is the count, for some call of the function that it is in.
func (u *countUse) mayBeCount(e ast.Expr) bool {
	e = u.Unconvert(e)
	v, values := u.sources(e)
	if values == nil || u.count(e) {
		return e != nil && u.count(e)
	}
	u.open[v] = true
	defer delete(u.open, v)
	return slices.ContainsFunc(values, u.mayBeCount)
}

// dependsOnCount reports whether the value of e tells something of the size of one call. The result of an atomic Add is a total.
func (u *countUse) dependsOnCount(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		part, ok := n.(ast.Expr)
		if _, isAtomic := u.asAtomic(n); !ok || isAtomic || found {
			return false
		}
		if test, ok := part.(*ast.BinaryExpr); ok && test.Op.Precedence() == token.EQL.Precedence() && u.IsZero(test.Y) {
			return false // n > 0
		}
		v, values := u.sources(part)
		if values != nil {
			u.open[v] = true
			defer delete(u.open, v)
		}
		found = u.count(part) || slices.ContainsFunc(values, func(e ast.Expr) bool { return e != nil && u.dependsOnCount(e) })
		return true
	})
	return found
}

// isMultiple reports whether e is the count times something else, for every call of the function that it is in. e may be nil.
func (u *countUse) isMultiple(e ast.Expr) bool {
	e = u.Unconvert(e)
	if e == nil || u.count(e) {
		return e != nil
	}
	switch e := e.(type) {
	case *ast.UnaryExpr:
		return e.Op == token.SUB && u.isMultiple(e.X)
	case *ast.BinaryExpr:
		left, right := u.isMultiple(e.X), u.isMultiple(e.Y)
		switch e.Op {
		case token.ADD, token.SUB:
			return left && right
		case token.MUL:
			return left != right
		}
		return left && !right && u.addsUp(e, e.Y)
	}
	v, values := u.sources(e)
	if values == nil {
		return false
	}
	u.open[v] = true
	defer delete(u.open, v)
	return !slices.ContainsFunc(values, func(e ast.Expr) bool { return !u.isMultiple(e) })
}

// addsUp reports whether an operation on the count and another operand gives the same in sum, however the count is split.
func (r *Reader) addsUp(e *ast.BinaryExpr, other ast.Expr) bool {
	switch e.Op {
	case token.ADD, token.SUB:
		return r.Constant(other) == nil // total+n does, and n+headerSize does not
	case token.MUL, token.SHL:
		return true
	case token.QUO:
		return syntax.IsBasic(r.Info.TypeOf(e), types.IsFloat) // an integer would be rounded each time
	}
	return r.IsZero(other) // a test for whether there are any bytes
}
