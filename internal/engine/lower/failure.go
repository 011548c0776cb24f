package lower

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A strict run follows the paths that fail, and must not take them on past the caller's test:
//
//	if err := setLength(w, name); err != nil { return }
//	io.Copy(w, f)
//
// Errors have no registers. Instead, edges and calls are marked with what is evident of them.

// testedError returns the error that b ends by comparing with nil, and the successor for when it is nil.
func testedError(b *ssa.BasicBlock) (err ssa.Value, ifNil int) {
	test, ok := conditionOf(b).(*ssa.BinOp)
	if !ok || !shape.IsError(test.X.Type()) || !isNil(test.Y) {
		return nil, 0
	}
	if test.Op == token.NEQ {
		ifNil = 1
	}
	return latestValue(test.X), ifNil
}

// returnedError returns the last result that b returns, if that is an error which no deferred call can change.
func returnedError(b *ssa.BasicBlock) ssa.Value {
	ret, ok := b.Instrs[len(b.Instrs)-1].(*ssa.Return)
	if !ok || len(ret.Results) == 0 || !shape.IsError(ret.Results[len(ret.Results)-1].Type()) {
		return nil
	}
	return latestValue(ret.Results[len(ret.Results)-1])
}

// latestValue sees through a load to the store just before it, as of a result in a function with a defer.
func latestValue(v ssa.Value) ssa.Value {
	load, ok := v.(*ssa.UnOp)
	if !ok || load.Op != token.MUL {
		return v
	}
	variable, _ := load.X.(*ssa.Alloc)
	isPrivate := variable != nil && !variable.Heap
	instrs := load.Block().Instrs
	for _, instr := range slices.Backward(instrs[:slices.Index(instrs, ssa.Instruction(load))]) {
		switch instr := instr.(type) {
		case *ssa.Store:
			if instr.Addr == load.X {
				return latestValue(instr.Val)
			}
		case *ssa.Call, *ssa.RunDefers:
			if !isPrivate {
				return v
			}
		}
	}
	return v
}

// errorFlags says what the block of a call does with its error.
func errorFlags(call *ssa.Call) ir.Flags {
	isOwn := func(err ssa.Value) bool {
		if result, ok := err.(*ssa.Extract); ok && result.Index == call.Call.Signature().Results().Len()-1 {
			err = result.Tuple
		}
		return err == call
	}
	if err, _ := testedError(call.Block()); isOwn(err) {
		return ir.Tested
	}
	if isOwn(returnedError(call.Block())) {
		return ir.Forwarded
	}
	return 0
}

// failingBlocks reports, by index, the blocks from which each return gives an error.
func (f *function) failingBlocks() []bool {
	failing := make([]bool, len(f.ssa.Blocks))
	for _, b := range slices.Backward(f.layout.order) {
		if len(b.Succs) == 0 {
			failing[b.Index] = isNonNil(returnedError(b), b)
		} else {
			failing[b.Index] = !slices.ContainsFunc(b.Succs, func(next *ssa.BasicBlock) bool { return !failing[next.Index] })
		}
	}
	return failing
}

// isNonNil reports whether err, in the block at, is new, or a sentinel, or known by a test not to be nil.
func isNonNil(err ssa.Value, at *ssa.BasicBlock) bool {
	switch v := err.(type) {
	case nil:
		return false
	case *ssa.MakeInterface:
		return true
	case *ssa.UnOp:
		global, ok := v.X.(*ssa.Global)
		if ok && known.IsSentinel(global.Name()) {
			return true
		}
	case *ssa.Call:
		if fn := calledFunc(v.Common()); fn != nil && known.NewsError(shape.RefOf(fn)) {
			return true
		}
	}
	for branch, edge := range branchesAbove(at) {
		if tested, ifNil := testedError(branch); tested == err && edge != ifNil {
			return true
		}
	}
	return false
}

// recovers reports whether the function defers one that may call recover.
func (f *function) recovers() bool {
	if f.ssa.Recover == nil {
		return false
	}
	return slices.ContainsFunc(f.ssa.Blocks, func(b *ssa.BasicBlock) bool {
		return slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
			deferred, ok := instr.(*ssa.Defer)
			return ok && f.mayRecover(deferred.Common())
		})
	})
}

// mayRecover reports whether a deferred call may call recover. Of another package's, only a plain function is taken to.
func (f *function) mayRecover(call *ssa.CallCommon) bool {
	callee, declared := call.StaticCallee(), calledFunc(call)
	switch {
	case callee == nil:
		return false // a Close or a cancel
	case declared == nil:
		return slices.ContainsFunc(callee.Blocks, func(b *ssa.BasicBlock) bool {
			return slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
				call, ok := instr.(*ssa.Call)
				return ok && isBuiltin(call, "recover")
			})
		})
	case f.Decl(declared) != nil:
		return f.Decl(declared).Recovers
	}
	return !f.Shapes.IsStd(declared.Pkg()) && declared.Signature().Recv() == nil
}
