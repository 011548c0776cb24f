package body

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// The bytes that the kernel moves never get into a loop's buffer. So no code outside the loop may look there,
// neither while it runs nor afterwards, when it would expect the last of them.

// isBufferWatched reports whether any code outside the loop may look at the bytes.
func (l *Loop) isBufferWatched() bool {
	return slices.ContainsFunc(l.Uses(l.bytes), func(use syntax.Cursor) bool {
		if l.at.Contains(use) {
			return false
		}
		fn := syntax.FuncOf(use)
		isRunInPlace := fn.Contains(l.at) || fn.ParentEdgeKind() == edge.CallExpr_Fun
		if syntax.Is[*ast.FuncLit](fn.Node()) && !isRunInPlace {
			return true // the loop may call it
		}
		c := aliasOf(use)
		if c.ParentEdgeKind() != edge.CallExpr_Args {
			return !syntax.IsWritten(c) && c.ParentEdgeKind() != edge.KeyValueExpr_Key
		}
		return !l.seesOtherBytes(c.Parent()) && !l.ignoresBytes(c, map[*types.Var]bool{})
	})
}

// aliasOf returns the largest expression around a use of a buffer that has the same bytes, such as (*buf)[:n].
func aliasOf(use syntax.Cursor) syntax.Cursor {
	c := syntax.Whole(use)
	for c.ParentEdgeKind() == edge.SliceExpr_X || c.ParentEdgeKind() == edge.StarExpr_X || syntax.IsAddressed(c) {
		c = syntax.Whole(c.Parent())
	}
	return c
}

// seesOtherBytes reports whether a call is over before the loop begins, or lies in another loop that fills the buffer for itself.
func (l *Loop) seesOtherBytes(call syntax.Cursor) bool {
	if other, ok := syntax.LoopOf(call); ok {
		return !other.Contains(l.at) && len(l.MethodCalls(other.Node(), "Read")) == 1
	}
	return call.Node().End() < l.loop.Pos() && call.ParentEdgeKind() != edge.DeferStmt_Call
}

// ignoresBytes reports whether a call only measures the buffer that is its argument, or takes it back for another use.
// seen has the parameters that the buffer has been passed as.
func (l *Loop) ignoresBytes(arg syntax.Cursor, seen map[*types.Var]bool) bool {
	call := arg.Parent().Node().(*ast.CallExpr)
	switch l.BuiltIn(call) {
	case "len", "cap", "clear":
		return true
	case "append":
		return arg.Node() != call.Args[0] && !call.Ellipsis.IsValid() // free = append(free, buf)
	case "SliceData": // pool.Put(unsafe.SliceData(buf))
		return arg.Parent().ParentEdgeKind() == edge.CallExpr_Args && l.ignoresBytes(arg.Parent(), seen)
	}
	param := l.PassedAs(arg)
	if param == nil {
		return l.Role(call) == known.PoolPut || l.returnsToSupplier(call)
	}
	if seen[param] {
		return true
	}
	seen[param] = true
	return !slices.ContainsFunc(l.Uses(param), func(use syntax.Cursor) bool {
		switch c := aliasOf(use); c.ParentEdgeKind() {
		case edge.CallExpr_Args:
			return !l.ignoresBytes(c, seen)
		case edge.AssignStmt_Rhs: // buf = buf[:0]
			return l.Target(syntax.FirstResult(c)) != param
		case edge.AssignStmt_Lhs, edge.SendStmt_Value, edge.BinaryExpr_X: // the last is a test for nil
			return false
		}
		return true
	})
}

// returnsToSupplier reports whether a call out of sight gives the buffer, and nothing else, to the package that it came from:
//
//	buf := proxy.BufferPool.Get()
//	defer proxy.BufferPool.Put(buf)
func (l *Loop) returnsToSupplier(call *ast.CallExpr) bool {
	buffer, isVariable := l.bytes.(*types.Var)
	if !isVariable || len(call.Args) != 1 || l.Callee(call).Pkg == "" {
		return false
	}
	return slices.ContainsFunc(l.Stores(buffer), func(s syntax.Store) bool {
		return l.Callee(l.Strip(s.Value)).Pkg == l.Callee(call).Pkg
	})
}
