package survey

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// This file says whether the goroutines that may have a value have been waited for.

// isSettled reports whether no other goroutine can be using the value when c is evaluated:
// c's function alone hands it to any, and has either not yet done so or waited for all.
func (t *trail) isSettled(c cursor) bool {
	fn, deferred := home(c)
	at := c.Node().Pos()
	_, inLoop := loopOf(c)
	return !slices.ContainsFunc(t.detached, func(d cursor) bool {
		start := d.Node().Pos()
		if there, _ := home(d); there != fn {
			return true
		}
		if deferred {
			return !t.hasWaited(fn, start, firstExit(fn, start))
		}
		return inLoop || start < at && !t.hasWaited(fn, start, at)
	})
}

// firstExit returns the end of a function's first return statement after pos, or its own end.
func firstExit(fn cursor, pos token.Pos) token.Pos {
	for ret := range fn.Preorder((*ast.ReturnStmt)(nil)) {
		if ret.Node().End() > pos && funcOf(ret) == fn {
			return ret.Node().End()
		}
	}
	return fn.Node().End()
}

// hasWaited reports whether a function, which starts a goroutine at start, has waited for all that it started when it gets to at.
func (x *Program) hasWaited(fn cursor, start, at token.Pos) bool {
	started, joined := 0, 0
	for c := range fn.Preorder((*ast.GoStmt)(nil), (*ast.UnaryExpr)(nil), (*ast.CallExpr)(nil)) {
		if c.Node().Pos() > at {
			break
		} else if funcOf(c) != fn {
			continue
		}
		// A wait counts only if every way to at passes it.
		stmt, _ := statementOf(c)
		passed := c.Node().Pos() > start && spanOf(stmt.Parent().Node()).Holds(at-1) && kindOf(c) != edge.DeferStmt_Call
		switch n := c.Node().(type) {
		case *ast.GoStmt:
			if _, inLoop := loopOf(c); inLoop {
				started++
			}
			started++
		case *ast.CallExpr:
			if name := x.callee(n); passed && (name == "(*sync.WaitGroup).Wait" || name == "(*golang.org/x/sync/errgroup.Group).Wait") {
				return true
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW && passed && x.isSignal(n.X) && kindOf(c.Parent()) != edge.CommClause_Comm {
				joined++
			}
		}
	}
	return joined >= max(started, 1)
}

// isSignal reports whether a channel is a local one on which each goroutine sends, or which it closes, as the last thing that it does.
func (x *Program) isSignal(e ast.Expr) bool {
	v := x.localVar(e)
	return v != nil && v.Kind() == types.LocalVar && !slices.ContainsFunc(x.uses[v], func(use cursor) bool {
		if kindOf(use) == edge.UnaryExpr_X {
			return false
		}
		stmt, _ := statementOf(use)
		_, more := stmt.NextSibling()
		_, deferred := stmt.Node().(*ast.DeferStmt)
		return stmt.Parent().Parent() != funcOf(use) || more && !deferred
	})
}
