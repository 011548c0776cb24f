package syntax

import (
	"go/ast"
	"go/token"
	"iter"

	"golang.org/x/tools/go/ast/edge"
)

// What lies around a node, and within it.

// Whole returns the expression that c stands for: with its parentheses, and for the f of x.f, with the x.
func Whole(c Cursor) Cursor {
	for c.ParentEdgeKind() == edge.ParenExpr_X || c.ParentEdgeKind() == edge.SelectorExpr_Sel {
		c = c.Parent()
	}
	return c
}

// FuncOf returns the innermost function around c, or else its file.
func FuncOf(c Cursor) Cursor {
	for fn := range c.Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.File)(nil)) {
		return fn
	}
	return c
}

// FuncAround returns the innermost declaration or literal of a function around n, or nil.
func (x *Index) FuncAround(n ast.Node) ast.Node {
	fn := FuncOf(x.At(n)).Node()
	if Is[*ast.File](fn) {
		return nil
	}
	return fn
}

// TopOf returns the top-level declaration around c.
func TopOf(c Cursor) Cursor {
	for c.ParentEdgeKind() != edge.File_Decls {
		c = c.Parent()
	}
	return c
}

// LoopOf returns the innermost loop around c, if there is one within its function.
func LoopOf(c Cursor) (Cursor, bool) {
	for loop := range c.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return loop, loop.Node().Pos() > FuncOf(c).Node().Pos()
	}
	return c, false
}

// IsInList reports whether c is a statement of a block or a case, so that another can stand beside it.
// The init statement of an if is not.
func IsInList(c Cursor) bool {
	switch c.ParentEdgeKind() {
	case edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body:
		return true
	}
	return false
}

// StatementOf returns the innermost statement around c that is in a list, if c is in a function.
func StatementOf(c Cursor) (Cursor, bool) {
	for s := range c.Enclosing() {
		if IsInList(s) {
			return s, true
		}
	}
	return c, false
}

// IsWritten reports whether the expression c is set by an assignment, by ++ or --, or by a range clause.
func IsWritten(c Cursor) bool {
	switch c.ParentEdgeKind() {
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return true
	}
	return false
}

// IsAddressed reports whether c is the operand of &.
func IsAddressed(c Cursor) bool {
	unary, ok := c.Parent().Node().(*ast.UnaryExpr)
	return ok && unary.Op == token.AND
}

// MethodCall returns the call c.m(…) if the expression c is its receiver, or else nil.
func MethodCall(c Cursor) *ast.CallExpr {
	if c.ParentEdgeKind() == edge.SelectorExpr_X && c.Parent().ParentEdgeKind() == edge.CallExpr_Fun {
		return c.Parent().Parent().Node().(*ast.CallExpr)
	}
	return nil
}

// Is reports whether n has the type T.
func Is[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}

// All yields the nodes of type T within n, n included, in the order of the source.
func All[T ast.Node](n ast.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := range ast.Preorder(n) {
			if n, ok := n.(T); ok && !yield(n) {
				return
			}
		}
	}
}

// Any reports whether a node of type T within n matches.
func Any[T ast.Node](n ast.Node, match func(T) bool) bool {
	for n := range All[T](n) {
		if match(n) {
			return true
		}
	}
	return false
}

// Contains reports whether n has a node of type T.
func Contains[T ast.Node](n ast.Node) bool { return Any(n, func(T) bool { return true }) }

// Jumps reports whether s has a return, break, continue or goto, other than in a function literal.
func Jumps(s ast.Stmt) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			found = true
		case *ast.FuncLit:
			return false
		}
		return true
	})
	return found
}

// DefaultOf returns the default clause of a select, or nil if it blocks.
func DefaultOf(s *ast.SelectStmt) *ast.CommClause {
	for _, clause := range s.Body.List {
		if clause := clause.(*ast.CommClause); clause.Comm == nil {
			return clause
		}
	}
	return nil
}

// IsPlainAssignment reports whether s is an = or a :=, as opposed to a += or its like.
func IsPlainAssignment(s *ast.AssignStmt) bool { return s.Tok == token.ASSIGN || s.Tok == token.DEFINE }
