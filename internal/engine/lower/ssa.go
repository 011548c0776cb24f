package lower

import (
	goconstant "go/constant"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// Questions about SSA that need nothing of the function which is being lowered.

// branchesAbove yields the nearest blocks whose test decides whether b runs, each with the successor that it must take for that.
func branchesAbove(b *ssa.BasicBlock) iter.Seq2[*ssa.BasicBlock, int] {
	return func(yield func(*ssa.BasicBlock, int) bool) {
		for depth := 0; b.Idom() != nil && depth < bound.Dominators; b, depth = b.Idom(), depth+1 {
			above := b.Idom()
			if conditionOf(above) != nil && len(b.Preds) == 1 && !yield(above, slices.Index(above.Succs, b)) {
				return
			}
		}
	}
}

// conditionOf returns what b ends by testing, or nil.
func conditionOf(b *ssa.BasicBlock) ssa.Value {
	if branch, ok := b.Instrs[len(b.Instrs)-1].(*ssa.If); ok {
		return branch.Cond
	}
	return nil
}

// isZeroOrLess reports whether v is a constant that stands for none: nil, 0 or -1.
func isZeroOrLess(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	if !ok {
		return false
	}
	return c.Value == nil || c.Value.String() == "0" || c.Value.String() == "-1"
}

func isLength(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	return ok && isBuiltin(call, "len")
}

func isBuiltin(call *ssa.Call, names ...string) bool {
	builtin, ok := call.Call.Value.(*ssa.Builtin)
	return ok && slices.Contains(names, builtin.Name())
}

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.Value == nil
}

func isConst(v ssa.Value) bool {
	_, ok := v.(*ssa.Const)
	return ok
}

// calledFunc returns the declared function or method that a call names, or nil.
func calledFunc(common *ssa.CallCommon) *types.Func {
	if common.IsInvoke() {
		return common.Method
	}
	if fn := common.StaticCallee(); fn != nil {
		obj, _ := fn.Object().(*types.Func)
		return obj
	}
	return nil
}

// receiverOf returns the receiver of a method call as the source has it, not
// the private struct that a standard type embeds.
func receiverOf(call ssa.CallInstruction) ssa.Value {
	common := call.Common()
	if common.IsInvoke() {
		return common.Value
	}
	recv := common.Args[0]
	if addr, ok := recv.(*ssa.FieldAddr); ok && shape.Is(addr.Type(), known.SocketBase) {
		return addr.X
	}
	return recv
}

// textOf returns the text of v, if it is a constant string.
func textOf(v ssa.Value) (string, bool) {
	c, ok := v.(*ssa.Const)
	if !ok || c.Value == nil || c.Value.Kind() != goconstant.String {
		return "", false
	}
	return goconstant.StringVal(c.Value), true
}

// isInt reports whether v is the integer constant n.
func isInt(v ssa.Value, n int64) bool {
	c, ok := v.(*ssa.Const)
	if !ok || c.Value == nil {
		return false
	}
	value, isExact := goconstant.Int64Val(goconstant.ToInt(c.Value))
	return isExact && value == n
}

// lengthOf returns the length that a slice is cut to or made with, or nil.
func lengthOf(slice ssa.Value) ssa.Value {
	switch v := slice.(type) {
	case *ssa.Slice:
		return v.High
	case *ssa.MakeSlice:
		return v.Len
	}
	return nil
}

func unsliced(v ssa.Value) ssa.Value {
	if s, ok := v.(*ssa.Slice); ok {
		return unsliced(s.X)
	}
	return v
}

func unboxed(v ssa.Value) ssa.Value {
	switch v := v.(type) {
	case *ssa.MakeInterface:
		return unboxed(v.X)
	case *ssa.ChangeInterface:
		return unboxed(v.X)
	}
	return v
}

// sameVariable reports whether a and b are one value, or loads of one variable that the loop leaves alone.
func sameVariable(a, b ssa.Value) bool {
	switch a := a.(type) {
	case *ssa.UnOp:
		b, ok := b.(*ssa.UnOp)
		return ok && sameVariable(a.X, b.X)
	case *ssa.FieldAddr:
		b, ok := b.(*ssa.FieldAddr)
		return ok && a.Field == b.Field && sameVariable(a.X, b.X)
	}
	return a == b
}
