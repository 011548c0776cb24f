package misuse

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A length is that of a slice, with the expression that sets it.
type length struct {
	n  int64
	at ast.Expr
}

var unknownLength = length{n: -1}

// length returns the length of a slice, or of the one that e points to, if it is the same constant on every path.
func (c *checker) length(e ast.Expr, depth int) length {
	if depth > bound.SyntaxDepth {
		return unknownLength
	}
	return common(c.Origins(e), func(e ast.Expr) length {
		switch e := e.(type) {
		case *ast.StarExpr:
			return c.length(e.X, depth+1)
		case *ast.UnaryExpr:
			if e.Op == token.AND {
				return c.length(e.X, depth+1)
			}
		case *ast.CompositeLit:
			if _, ok := c.Info.TypeOf(e).Underlying().(*types.Slice); ok && len(e.Elts) == 0 {
				return length{0, e}
			}
		case *ast.SliceExpr:
			return c.slicedLength(e, depth)
		case *ast.CallExpr:
			return c.resultLength(e, depth)
		}
		return unknownLength
	})
}

// common returns the length that all of exprs have.
func common(exprs []ast.Expr, lengthOf func(ast.Expr) length) length {
	first := unknownLength
	for i, e := range exprs {
		l := lengthOf(e)
		if i == 0 {
			first = l
		}
		if l == unknownLength || l.n != first.n {
			return unknownLength
		}
	}
	return first
}

func (c *checker) slicedLength(e *ast.SliceExpr, depth int) length {
	array, isArray := syntax.Deref(c.Info.TypeOf(e.X)).Underlying().(*types.Array)
	switch high, isConstant := c.Int(e.High); {
	case e.Low != nil && !c.IsZero(e.Low):
	case isConstant:
		return length{high, e}
	case e.High == nil && isArray:
		return length{array.Len(), e}
	case e.High == nil:
		return c.length(e.X, depth+1)
	}
	return unknownLength
}

func (c *checker) resultLength(call *ast.CallExpr, depth int) length {
	if made := c.BuiltInArgs(call, "make"); len(made) > 1 {
		if n, ok := c.Int(made[1]); ok {
			return length{n, call}
		}
	}
	if pool, ok := c.Object(c.Receiver(call)).(*types.Var); ok && c.Role(call) == known.PoolGet {
		if _, seen := c.pools[pool]; !seen {
			c.pools[pool] = unknownLength // what a Get gave tells nothing when it is put back
			c.pools[pool] = c.pooledLength(pool)
		}
		return c.pools[pool]
	}
	return c.returnedLength(c.callee(call), depth+1)
}

// returnedLength returns the length of what a function returns. The function may be nil.
func (c *checker) returnedLength(fn ast.Node, depth int) length {
	if fn == nil {
		return unknownLength
	}
	return common(c.Returned(fn), func(e ast.Expr) length { return c.length(e, depth) })
}

// pooledLength returns zero if a pool is ever given an empty slice, and otherwise the length of what its New makes.
func (c *checker) pooledLength(pool *types.Var) length {
	var makers []ast.Expr
	for _, use := range c.Uses(pool) {
		name := syntax.Whole(use)
		if put := syntax.MethodCall(name); put != nil && c.Role(put) == known.PoolPut {
			if l := c.length(put.Args[0], 0); l.n == 0 {
				return l
			}
		}
		if field := name.Parent(); syntax.Is[*ast.SelectorExpr](field.Node()) && syntax.IsWritten(field) { // pool.New = f
			makers = append(makers, field.Parent().Node().(*ast.AssignStmt).Rhs...)
		}
	}
	for _, s := range c.Stores(pool) {
		if s.Value != nil {
			makers = append(makers, makerOf(s.Value))
		}
	}
	return common(makers, func(e ast.Expr) length { return c.returnedLength(c.Function(e), 0) })
}

// makerOf returns the f of sync.Pool{New: f}. For a pool that is made elsewhere it returns that pool, which is no function.
func makerOf(pool ast.Expr) ast.Expr {
	if lit := syntax.AsLiteral(pool); lit != nil && len(lit.Elts) == 1 {
		if field, ok := lit.Elts[0].(*ast.KeyValueExpr); ok {
			return field.Value
		}
	}
	return pool
}
