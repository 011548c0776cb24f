package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// measures reports whether a part of a step does anything with the count of one call that does not
// add up, as in blocks += n/512 or last = n. Its result then depends on how the bytes are cut into calls.
func (s *slicer) measures(at step, n ast.Node) bool {
	return s.measuresCount(n, func(e ast.Expr) bool { return s.valueIn(at.vars, e) == allBytes }, map[*types.Var]bool{})
}

// measuresCount follows the count into the functions in sight. seen has the parameters that it has been passed as.
func (x *program) measuresCount(root ast.Node, isCount func(ast.Expr) bool, seen map[*types.Var]bool) bool {
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			if isCount(n.X) && !x.addsUp(n, n.Y) || isCount(n.Y) && !x.addsUp(n, n.X) {
				return true
			}
		case *ast.AssignStmt:
			if n.Tok == token.ASSIGN && slices.ContainsFunc(n.Rhs, isCount) && !slices.ContainsFunc(n.Lhs, isCount) {
				return true
			}
		case *ast.CallExpr:
			isExtreme := x.asBuiltIn(n, "min") != nil || x.asBuiltIn(n, "max") != nil
			for i, arg := range n.Args {
				if isCount(arg) && (isExtreme || x.calleeMeasures(n, i, seen)) {
					return true
				}
			}
		}
	}
	return false
}

func (x *program) calleeMeasures(call *ast.CallExpr, arg int, seen map[*types.Var]bool) bool {
	_, fn := x.asCall(call)
	decl := x.declOf(fn)
	if decl == nil || arg >= fn.Signature().Params().Len() || seen[fn.Signature().Params().At(arg)] {
		return false
	}
	param := fn.Signature().Params().At(arg)
	seen[param] = true
	return x.measuresCount(decl.Body, func(e ast.Expr) bool { return x.localVar(x.unconvert(e)) == param }, seen)
}

// addsUp reports whether an operation on the count and another operand gives the same in sum, however the count is split.
func (x *program) addsUp(e *ast.BinaryExpr, other ast.Expr) bool {
	switch e.Op {
	case token.ADD, token.SUB:
		return x.constant(other) == nil
	case token.MUL, token.SHL:
		return true
	case token.QUO:
		basic, ok := x.Info.TypeOf(e).Underlying().(*types.Basic)
		return ok && basic.Info()&types.IsFloat != 0
	}
	return x.isZero(other) // a test for whether there are any bytes
}
