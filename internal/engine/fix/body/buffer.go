package body

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// The bytes that the kernel moves never get into a loop's buffer. So no code outside the loop may look there,
// neither while it runs nor afterwards, when it would expect the last of them.

// An access is a set of things that some code may do with a buffer. To measure it is none.
type access uint8

const (
	looks     access = 1 << iota // at the bytes, there and then
	handsBack                    // to a pool or a free list, for another use
	keeps                        // the buffer, or anything that shares its array, and so may look at any time
)

// isBufferWatched reports whether any code outside the loop may look at its bytes.
func (l *Loop) isBufferWatched() bool {
	return l.isWatched(l.bytes, nil, map[types.Object]bool{})
}

// isWatched asks that of one name for the buffer, and of those that it is cut from, as with buf := frame[4:].
// Its use within the expression cut is the one that has led here.
func (l *Loop) isWatched(name types.Object, cut ast.Expr, seen map[types.Object]bool) bool {
	v, ok := name.(*types.Var)
	if !ok || seen[v] {
		return false
	}
	seen[v] = true
	isWatchedAt := func(use syntax.Cursor) bool {
		switch {
		case cut != nil && syntax.Within(use.Node(), cut):
			return false
		case l.at.Contains(use):
			return v != l.bytes // the slicer knows the buffer by only one name
		}
		got := l.accessAt(use, map[*types.Var]bool{})
		if l.seesOtherBytes(use) {
			return got&^looks != 0
		}
		return got&^handsBack != 0
	}
	return slices.ContainsFunc(l.Uses(v), isWatchedAt) || slices.ContainsFunc(l.Stores(v), func(s syntax.Store) bool {
		whole := l.Strip(s.Value)
		for syntax.Is[*ast.SliceExpr](whole) {
			whole = l.Strip(whole.(*ast.SliceExpr).X)
		}
		return l.Root(whole) != nil && l.isWatched(l.Target(whole), s.Value, seen)
	})
}

// seesOtherBytes reports whether a use is over before the loop begins, or lies in another loop that fills the buffer for itself.
func (l *Loop) seesOtherBytes(use syntax.Cursor) bool {
	if other, ok := syntax.LoopOf(use); ok {
		return !other.Contains(l.at) && len(l.MethodCalls(other.Node(), "Read")) == 1
	}
	for range use.Enclosing((*ast.DeferStmt)(nil), (*ast.GoStmt)(nil)) {
		return false
	}
	return syntax.FuncOf(use).Contains(l.at) && use.Node().End() < l.loop.Pos()
}

// accessAt returns what is done with a buffer at one use of its name. seen has the parameters that it has been passed as.
func (l *Loop) accessAt(use syntax.Cursor, seen map[*types.Var]bool) access {
	// Take the largest expression that has the same bytes, such as (*buf)[:n].
	c := syntax.Whole(use)
	for c.ParentEdgeKind() == edge.SliceExpr_X || c.ParentEdgeKind() == edge.StarExpr_X || syntax.IsAddressed(c) {
		c = syntax.Whole(c.Parent())
	}
	switch c.ParentEdgeKind() {
	case edge.AssignStmt_Lhs, edge.KeyValueExpr_Key, edge.BinaryExpr_X: // the last is a test for nil
		return 0
	case edge.AssignStmt_Rhs:
		if l.Target(syntax.FirstResult(c)) == l.Object(use.Node().(ast.Expr)) { // buf = buf[:0]
			return 0
		}
	case edge.IndexExpr_X, edge.RangeStmt_X:
		if !syntax.IsAddressed(c.Parent()) {
			return looks
		}
	case edge.SendStmt_Value:
		return handsBack
	case edge.CallExpr_Args:
		return l.accessBy(c.Parent().Node().(*ast.CallExpr), c, seen)
	}
	return keeps
}

// accessBy returns what a call does with the buffer that is its argument.
func (l *Loop) accessBy(call *ast.CallExpr, arg syntax.Cursor, seen map[*types.Var]bool) (all access) {
	switch l.BuiltIn(call) {
	case "len", "cap", "clear":
		return 0
	case "copy":
		return looks
	case "SliceData": // pool.Put(unsafe.SliceData(buf))
		return l.accessAt(arg.Parent(), seen)
	case "append":
		switch {
		case arg.Node() == call.Args[0]:
			return keeps
		case call.Ellipsis.IsValid():
			return looks
		}
		return handsBack // free = append(free, buf)
	}
	param := l.PassedAs(arg)
	switch {
	case param != nil && !seen[param]:
		seen[param] = true
		for _, use := range l.Uses(param) {
			if syntax.FuncOf(use).Node() != l.Function(call.Fun) {
				return keeps // in a closure
			}
			all |= l.accessAt(use, seen)
		}
		return all
	case param != nil:
		return 0
	case l.Role(call) == known.PoolPut, l.returnsToSupplier(call):
		return handsBack
	case l.keepsNothing(call):
		return looks
	}
	return keeps
}

// keepsNothing reports whether a call out of sight is done with its arguments when it returns.
func (l *Loop) keepsNothing(call *ast.CallExpr) bool {
	_, fn := l.AsCall(call)
	switch callee := l.Callee(call); {
	case fn == nil:
		return l.IsConversion(call) && syntax.IsBasic(l.Info.TypeOf(call), types.IsString)
	case shape.IsIO(fn): // as package io demands of a Read and a Write
		return true
	case !known.IsStd(callee.Pkg):
		return false
	}
	// A standard function has nowhere to keep it but its receiver and its results, as with bytes.NewReader.
	if receiver := fn.Signature().Recv(); receiver != nil {
		if fields, ok := receiver.Type().Underlying().(*types.Struct); !ok || fields.NumFields() > 0 { // not binary.BigEndian
			return false
		}
	}
	return !slices.ContainsFunc(slices.Collect(fn.Signature().Results().Variables()), func(result *types.Var) bool {
		return !shape.IsError(result.Type()) && !syntax.IsBasic(result.Type(), types.IsConstType)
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
