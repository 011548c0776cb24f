package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// measures reports whether a part of a step does anything with the count of one call that does not
// add up, as in blocks += n/512 or last = n. Its result then depends on how the bytes are cut into calls.
func (s *slicer) measures(at step, n ast.Node) bool {
	return s.measuresCount(n, func(e ast.Expr) bool { return s.valueIn(at.vars, e) == allBytes }, map[*types.Var]bool{})
}

// measuresCount follows the count into the functions in sight. seen has the parameters that it has been passed as.
func (r *Reader) measuresCount(root ast.Node, isCount func(ast.Expr) bool, seen map[*types.Var]bool) bool {
	return syntax.Any(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			if isCount(n.X) && !r.addsUp(n, n.Y) {
				return true
			}
			return isCount(n.Y) && !r.addsUp(n, n.X)
		case *ast.AssignStmt: // c.last = n
			return n.Tok == token.ASSIGN && slices.ContainsFunc(n.Rhs, isCount) && !slices.ContainsFunc(n.Lhs, isCount)
		case *ast.CallExpr:
			isExtreme := r.BuiltIn(n) == "min" || r.BuiltIn(n) == "max"
			for i, arg := range n.Args {
				if isCount(arg) && (isExtreme || r.calleeMeasures(n, i, seen)) {
					return true
				}
			}
		}
		return false
	})
}

func (r *Reader) calleeMeasures(call *ast.CallExpr, arg int, seen map[*types.Var]bool) bool {
	_, fn := r.AsCall(call)
	decl := r.DeclOf(fn)
	if decl == nil || arg >= fn.Signature().Params().Len() {
		return false
	}
	param := fn.Signature().Params().At(arg)
	if seen[param] {
		return false
	}
	seen[param] = true
	return r.measuresCount(decl.Body, func(e ast.Expr) bool { return r.LocalVar(r.Unconvert(e)) == param }, seen)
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
