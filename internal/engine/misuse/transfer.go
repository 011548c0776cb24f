package misuse

import (
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// A transfer is an explicit call of sendfile, splice or copy_file_range.
type transfer struct {
	call           *ast.CallExpr
	role           known.Role
	name           string // of the system call
	in, out, count ast.Expr
	offsets        []ast.Expr // the pointers that are not nil
	inOffset       ast.Expr   // the source's, if it is one of them
	results        int        // the count is the first, and the error the last
}

// transfers returns those of the package.
func (x *index) transfers() (all []*transfer) {
	for _, call := range x.candidates("Sendfile", "Splice", "CopyFileRange", "Syscall6", "RawSyscall6") {
		if t := x.transfer(call); t != nil {
			all = append(all, t)
		}
	}
	return all
}

// transfer returns nil for any other call, and on other systems than Linux, where sendfile has other rules.
func (x *index) transfer(call *ast.CallExpr) *transfer {
	t, args := &transfer{call: call, role: x.Role(call), results: 2}, call.Args
	if t.role == 0 || len(args) < 4 {
		return nil
	}
	_, fn := x.AsCall(call)
	traps := trapsOf(fn.Pkg())
	if traps == nil {
		return nil
	}
	if trap, ok := x.Int(args[0]); ok && t.role == known.Syscall {
		t.role, t.results, args = traps[trap], 3, args[1:]
	}
	var offsets []ast.Expr // the source's first
	switch t.role {
	case known.Sendfile:
		t.name = "sendfile"
		t.out, t.in, t.count, offsets = args[0], args[1], args[3], []ast.Expr{args[2]}
	case known.Splice:
		t.name = "splice"
		t.in, t.out, t.count, offsets = args[0], args[2], args[4], []ast.Expr{args[1], args[3]}
	case known.CopyFileRange:
		t.name = "copy_file_range"
		t.in, t.out, t.count, offsets = args[0], args[2], args[4], []ast.Expr{args[1], args[3]}
	default:
		return nil
	}
	for i, offset := range offsets {
		offset = x.Strip(offset) // uintptr(unsafe.Pointer(&off))
		if x.isZeroOrNil(offset) {
			continue
		}
		t.offsets = append(t.offsets, offset)
		if i == 0 {
			t.inOffset = offset
		}
	}
	return t
}

// trapsOf returns the three system calls by their numbers, as package syscall or unix has them. It is nil unless that is Linux's.
func trapsOf(pkg *types.Package) map[int64]known.Role {
	number := func(name string) (int64, bool) {
		c, ok := pkg.Scope().Lookup(name).(*types.Const)
		if !ok {
			return -1, false
		}
		return constant.Int64Val(c.Val())
	}
	splice, isLinux := number("SYS_SPLICE")
	if !isLinux {
		return nil
	}
	sendfile, _ := number("SYS_SENDFILE")
	return map[int64]known.Role{sendfile: known.Sendfile, splice: known.Splice, known.CopyFileRangeNumber[splice]: known.CopyFileRange}
}

// failing returns the results of a transfer that fails with an errno. With 0 for that, it moves nothing, and does not fail.
func (t *transfer) failing(errno int64) []value {
	results := make([]value, t.results)
	results[0] = value{kind: number, tainted: true}
	if errno != 0 {
		results[0].n = -1
	}
	results[t.results-1] = value{kind: number, n: errno, tainted: errno != 0}
	return results
}

// succeeding returns the results of a transfer that moves some bytes. It advances the offsets on p, and returns their places.
func (t *transfer) succeeding(p *path) (results []value, offsets []place) {
	results = t.failing(0)
	results[0].kind = positive
	for _, offset := range t.offsets {
		at, ok := p.pointee(p.eval(offset))
		if ok {
			p.memory[at] = value{kind: moved, tainted: true}
		}
		offsets = append(offsets, at)
	}
	return results, offsets
}
