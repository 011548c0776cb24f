package misuse

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// A transfer is an explicit call of sendfile, splice or copy_file_range.
type transfer struct {
	call           *ast.CallExpr
	role           known.Role
	name           string
	in, out, count ast.Expr
	offsets        []ast.Expr // the pointers that are not nil
	inOffset       ast.Expr   // the source's, if it is one of them
	results        int        // the count is the first, and the error the last
}

// transfers returns those of the package.
func (x *index) transfers() (all []*transfer) {
	for _, call := range x.calls("Sendfile", "Splice", "CopyFileRange", "Syscall6", "RawSyscall6") {
		if t := x.transfer(call); t != nil {
			all = append(all, t)
		}
	}
	return all
}

// transfer returns nil for any other call, and on other systems than Linux, where sendfile has other rules.
func (x *index) transfer(call *ast.CallExpr) *transfer {
	t, args := &transfer{call: call, role: x.role(call), results: 2}, call.Args
	if t.role == 0 || len(args) < 4 {
		return nil
	}
	number := func(name string) int64 {
		if c, ok := typeutil.Callee(x.Info, call).Pkg().Scope().Lookup(name).(*types.Const); ok {
			n, _ := constant.Int64Val(c.Val())
			return n
		}
		return -1
	}
	splice := number("SYS_SPLICE")
	if splice < 0 {
		return nil
	}
	if trap, ok := x.constant(args[0]); t.role == known.Syscall && ok {
		t.role = map[int64]known.Role{
			number("SYS_SENDFILE"): known.Sendfile, splice: known.Splice, known.CopyFileRangeNumber[splice]: known.CopyFileRange,
		}[trap]
		t.results, args = 3, args[1:]
	}
	switch t.role {
	case known.Sendfile:
		t.name, t.out, t.in, t.count = "sendfile", args[0], args[1], args[3]
		args = []ast.Expr{args[2]}
	case known.Splice, known.CopyFileRange:
		t.name, t.in, t.out, t.count = "splice", args[0], args[2], args[4]
		args = []ast.Expr{args[1], args[3]}
	default:
		return nil
	}
	if t.role == known.CopyFileRange {
		t.name = "copy_file_range"
	}
	for i, offset := range args {
		if offset = x.strip(offset); !x.isZero(offset) {
			if t.offsets = append(t.offsets, offset); i == 0 {
				t.inOffset = offset
			}
		}
	}
	return t
}

// A descriptor says what is known of a file descriptor.
type descriptor uint8

const (
	_      descriptor = iota
	polled            // RawConn lends it
	socket            // RawConn lends it, and it is a socket, which Go keeps non-blocking
)

func (x *index) descriptor(e ast.Expr) descriptor {
	if lent, conn := x.lender(e, 0); x.isSocket(conn) {
		return socket
	} else if lent {
		return polled
	}
	return 0
}

// lender reports whether e is a descriptor that a RawConn lends, and returns what that belongs to if it is in sight.
func (x *index) lender(e ast.Expr, depth int) (lent bool, conn ast.Expr) {
	all := slices.DeleteFunc(x.origins(e), func(e ast.Expr) bool { _, ok := x.constant(e); return ok }) // as the -1 beside an error
	if len(all) != 1 || depth > maxDepth {
		return false, nil
	}
	if call, ok := all[0].(*ast.CallExpr); ok && x.callee(call) != nil {
		results := slices.DeleteFunc(x.returns(x.callee(call)), func(e ast.Expr) bool { _, ok := x.constant(e); return ok })
		if len(results) == 1 {
			return x.lender(results[0], depth+1)
		}
	}
	param, ok := x.object(all[0]).(*types.Var)
	if !ok || param.Kind() != types.ParamVar {
		return false, nil
	}
	callers := x.callers()[x.enclosing(x.tree().idents[param][0])]
	if len(callers) != 1 || !x.isCallback(callers[0]) {
		return false, nil
	}
	raw := x.origins(x.receiver(callers[0]))
	if call, ok := raw[0].(*ast.CallExpr); ok && len(raw) == 1 && lastWord(call.Fun) == "SyscallConn" {
		return true, x.receiver(call)
	}
	return true, nil
}

// fileOf returns the *os.File whose descriptor e is, or nil.
func (x *index) fileOf(e ast.Expr) ast.Expr {
	if all := x.origins(e); len(all) == 1 && x.role(all[0]) == known.Fd {
		return x.receiver(all[0].(*ast.CallExpr))
	}
	return nil
}
