package syntax

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
)

// Forwards: where a value goes.

// Results returns the left sides that the expression c is assigned to: one for each of its results, or none.
func Results(c Cursor) []ast.Expr {
	var left, right []ast.Expr
	kind, i := c.ParentEdge()
	switch kind {
	case edge.AssignStmt_Rhs:
		assign := c.Parent().Node().(*ast.AssignStmt)
		left, right = assign.Lhs, assign.Rhs
	case edge.ValueSpec_Values:
		spec := c.Parent().Node().(*ast.ValueSpec)
		for _, name := range spec.Names {
			left = append(left, name)
		}
		right = spec.Values
	default:
		return nil
	}
	if len(right) == 1 {
		return left
	}
	return left[i : i+1]
}

// FirstResult returns the left side that takes the value of c, or the first of its results. It may be nil.
func FirstResult(c Cursor) ast.Expr { return nth(Results(c), 0) }

// LastResult returns the left side that takes the value of c, or the last of its results, such as an error. It may be nil.
func LastResult(c Cursor) ast.Expr {
	all := Results(c)
	return nth(all, max(len(all)-1, 0))
}

// DefinedBy returns the new local variable that takes both its value and its type from c, or nil.
func (x *Index) DefinedBy(c Cursor) *types.Var {
	if spec, ok := c.Parent().Node().(*ast.ValueSpec); ok && spec.Type != nil {
		return nil
	}
	if name, ok := LastResult(c).(*ast.Ident); ok && x.Info.Defs[name] != nil {
		return x.LocalVar(name)
	}
	return nil
}

// PassedAs returns the parameter that the argument c becomes, if the function that is called is in sight, or else nil.
func (x *Index) PassedAs(c Cursor) *types.Var {
	kind, i := c.ParentEdge()
	if kind != edge.CallExpr_Args {
		return nil
	}
	call := c.Parent().Node().(*ast.CallExpr)
	fn := x.Function(call.Fun)
	if fn == nil {
		return nil
	}
	params := x.Parameters(fn, call)
	if params == nil {
		return nil
	}
	return params[i+len(params)-len(call.Args)] // after any receiver
}

// TakenAs returns the type that the expression c is passed, returned or assigned as, or nil.
func (x *Index) TakenAs(c Cursor) types.Type {
	parent := c.Parent().Node()
	switch kind, i := c.ParentEdge(); kind {
	case edge.CallExpr_Args:
		sig, ok := x.Info.TypeOf(parent.(*ast.CallExpr).Fun).Underlying().(*types.Signature)
		if ok && (i < sig.Params().Len()-1 || !sig.Variadic()) {
			return sig.Params().At(i).Type()
		}
	case edge.ReturnStmt_Results:
		return x.Signature(FuncOf(c).Node()).Results().At(i).Type()
	case edge.KeyValueExpr_Value:
		if field, ok := x.Object(parent.(*ast.KeyValueExpr).Key).(*types.Var); ok && field.IsField() {
			return field.Type()
		}
	default:
		if left := LastResult(c); left != nil {
			return x.Info.TypeOf(left)
		}
	}
	return nil
}
