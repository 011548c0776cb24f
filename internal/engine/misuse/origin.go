package misuse

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// origins returns the expressions that may give e its value. It looks through
// conversions, assertions and local variables. A call stands for its first
// result, and a variable that cannot be followed for itself.
func (x *index) origins(e ast.Expr) []ast.Expr {
	const maxVariables = 16
	var all []ast.Expr
	followed := 0
	for work := []ast.Expr{e}; len(work) > 0; work = work[1:] {
		e := x.strip(work[0])
		var values []ast.Expr
		if id, ok := e.(*ast.Ident); ok && followed < maxVariables {
			values = x.reaching(id)
			followed++
		}
		if work = append(work, values...); values == nil {
			all = append(all, e)
		}
	}
	return all
}

// comesFrom reports whether every origin of e matches.
func (x *index) comesFrom(e ast.Expr, match func(ast.Expr) bool) bool {
	return !slices.ContainsFunc(x.origins(e), func(e ast.Expr) bool { return !match(e) })
}

// returns returns the first result of each return statement of a function, or nil if one has none.
func (x *index) returns(fn ast.Node) (results []ast.Expr) {
	for c := range x.cursor(fn).Preorder((*ast.ReturnStmt)(nil)) {
		if ret := c.Node().(*ast.ReturnStmt); x.enclosing(ret) == fn {
			if len(ret.Results) == 0 {
				return nil
			}
			results = append(results, ret.Results[0])
		}
	}
	return results
}

// strip takes parentheses, conversions and assertions off e.
func (x *index) strip(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return x.strip(e.X)
	case *ast.TypeAssertExpr:
		return x.strip(e.X)
	case *ast.CallExpr:
		if x.Info.Types[e.Fun].IsType() && len(e.Args) == 1 {
			return x.strip(e.Args[0])
		}
	}
	return e
}

func isLocal(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && !v.IsField() && v.Kind() != types.PackageVar && v.Parent() != v.Pkg().Scope()
}

// reaching returns the values that a local variable may hold at a use, or nil if one is unknown.
func (x *index) reaching(use *ast.Ident) (values []ast.Expr) {
	obj := x.object(use)
	if !isLocal(obj) || x.Info.Uses[use] == nil || len(x.tree().idents[obj]) > maxMentions {
		return nil
	}
	var last ast.Node // the latest assignment on every path to the use
	for _, id := range x.tree().idents[obj] {
		value, stmt := x.assigned(id)
		switch {
		case stmt == nil:
		case stmt.End() <= use.Pos() && x.dominates(stmt, use):
			values, last = []ast.Expr{value}, stmt
		case stmt.End() <= use.Pos() || x.enclosing(id) != x.enclosing(use) || x.repeats(id, use, last):
			values = append(values, value)
		}
	}
	if slices.Contains(values, nil) {
		return nil
	}
	return values
}

// assigned returns the node that sets a variable at id, if any, and the new value if it is known.
// A declaration with no value is left out: what matters is what the variable is given later.
func (x *index) assigned(id *ast.Ident) (ast.Expr, ast.Node) {
	c := x.cursor(id)
	kind, i := c.ParentEdge()
	nth := func(values []ast.Expr, names int) ast.Expr {
		if len(values) == names || i == 0 {
			return values[i]
		}
		return nil
	}
	switch p := c.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Lhs && (p.Tok == token.ASSIGN || p.Tok == token.DEFINE) {
			return nth(p.Rhs, len(p.Lhs)), p
		} else if kind == edge.AssignStmt_Lhs {
			return nil, p
		}
	case *ast.ValueSpec:
		if kind == edge.ValueSpec_Names && len(p.Values) > 0 {
			return nth(p.Values, len(p.Names)), p
		}
	case *ast.Field, *ast.IncDecStmt:
		return nil, p
	case *ast.RangeStmt:
		if kind != edge.RangeStmt_X {
			return nil, id
		}
	case *ast.StarExpr:
		if c.Parent().ParentEdgeKind() == edge.AssignStmt_Lhs {
			set := c.Parent().Parent().Node().(*ast.AssignStmt)
			// A pointer to a slice stands for the slice.
			if _, isSlice := x.Info.TypeOf(p).Underlying().(*types.Slice); isSlice && len(set.Lhs) == 1 {
				return set.Rhs[0], set
			}
			return nil, set
		}
	case *ast.UnaryExpr:
		if call, ok := x.parent(p).(*ast.CallExpr); ok && p.Op == token.AND && x.role(call) != known.PoolPut {
			return nil, call
		}
	case *ast.CallExpr:
		if ptr, ok := x.Info.TypeOf(id).(*types.Pointer); ok && x.role(p) != known.PoolPut {
			if _, ok := ptr.Elem().Underlying().(*types.Slice); ok {
				return nil, p
			}
		}
	}
	return nil, nil
}

// dominates reports whether stmt, which comes before n, runs on every path to it.
func (x *index) dominates(stmt, n ast.Node) bool {
	for c := range x.cursor(stmt).Enclosing((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil), (*ast.CommClause)(nil)) {
		return within(n, c.Node())
	}
	return false
}

// repeats reports whether a loop can lead from a later node back to an earlier one, without running reset.
func (x *index) repeats(later, earlier, reset ast.Node) bool {
	for c := range x.cursor(later).Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if loop := c.Node(); within(earlier, loop) {
			return reset == nil || !within(reset, c.Node()) || x.parent(reset) == loop
		}
	}
	return false
}
