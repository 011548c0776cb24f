package misuse

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A descriptor says what is known of a file descriptor. Each value says more than the one before.
type descriptor uint8

const (
	_      descriptor = iota
	polled            // RawConn lends it
	socket            // RawConn lends it, and it is a socket, which Go keeps non-blocking
)

func (x *index) descriptor(e ast.Expr) descriptor {
	switch lent, conn := x.lender(e, 0); {
	case x.isSocket(conn):
		return socket
	case lent:
		return polled
	}
	return 0
}

// lender reports whether e is a descriptor that a RawConn lends, and returns what that belongs to if it is in sight. For the fd of
//
//	raw, _ := conn.SyscallConn()
//	raw.Write(func(fd uintptr) bool { … })
//
// that is conn.
func (x *index) lender(e ast.Expr, depth int) (lent bool, conn ast.Expr) {
	origin := x.onlyVariable(x.Origins(e))
	if origin == nil || depth > bound.SyntaxDepth {
		return false, nil
	}
	if call, ok := origin.(*ast.CallExpr); ok && x.callee(call) != nil {
		if result := x.onlyVariable(x.Returned(x.callee(call))); result != nil {
			return x.lender(result, depth+1)
		}
	}
	param := x.LocalVar(origin)
	if param == nil || param.Kind() != types.ParamVar {
		return false, nil
	}
	def, _ := x.Def(param)
	callers := x.callers()[syntax.FuncOf(def).Node()]
	if len(callers) != 1 || !x.isCallback(callers[0]) {
		return false, nil
	}
	if call, ok := x.Origin(x.Receiver(callers[0])).(*ast.CallExpr); ok && lastWord(call.Fun) == "SyscallConn" {
		return true, x.Receiver(call)
	}
	return true, nil
}

// onlyVariable returns the one of some descriptors that is no constant, or nil. The others are the -1 that goes with an error.
func (x *index) onlyVariable(fds []ast.Expr) ast.Expr {
	fds = slices.DeleteFunc(fds, func(e ast.Expr) bool { return x.Constant(e) != nil })
	if len(fds) != 1 {
		return nil
	}
	return fds[0]
}

// fileOf returns the *os.File whose descriptor e is, or nil.
func (x *index) fileOf(e ast.Expr) ast.Expr {
	if call, ok := x.Origin(e).(*ast.CallExpr); ok && x.Role(call) == known.Fd {
		return x.Receiver(call)
	}
	return nil
}

// isSocket reports whether e is one of package net's connections, whatever interface it is asserted to. e may be nil.
func (x *index) isSocket(e ast.Expr) bool {
	inNet := func(e ast.Expr) bool {
		named := shape.Named(x.firstType(e))
		return named != nil && syntax.IsFrom(named.Obj(), "net")
	}
	return e != nil && (inNet(e) || x.ComesFrom(e, inNet))
}

// firstType returns the type of e, or of its first result. It is nil for a call that has none.
func (x *index) firstType(e ast.Expr) types.Type {
	results, ok := x.Info.TypeOf(e).(*types.Tuple)
	switch {
	case !ok:
		return x.Info.TypeOf(e)
	case results.Len() == 0:
		return nil
	}
	return results.At(0).Type()
}
