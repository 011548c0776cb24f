package lower

import (
	goconstant "go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A guard is a test that a setting is not zero, as in "if c.timeout > 0". What
// it guards is off until something turns it on.

// guardOf returns the name of a setting that must not be zero for b to run, or "".
func guardOf(b *ssa.BasicBlock) string {
	for v := range nonZero(b, false) {
		if name := settingName(v); name != "" {
			return name
		}
	}
	return ""
}

// nonZero yields the values that were compared with a constant on the way to b, and found to be set.
// With orNegative, a value also counts if it was only found not to be negative, as a size that is known is.
func nonZero(b *ssa.BasicBlock, orNegative bool) iter.Seq[ssa.Value] {
	return func(yield func(ssa.Value) bool) {
		for test, held := range comparisonsAbove(b) {
			if !isZeroOrLess(test.Y) || passesAtZero(test) == held && !orNegative {
				continue
			}
			set := test.Op == token.NEQ || test.Op == token.GTR || test.Op == token.GEQ
			if set == held && !yield(test.X) {
				return
			}
		}
	}
}

// comparisonsAbove yields the comparisons with a constant that decide whether b runs, and whether each must hold for that.
func comparisonsAbove(b *ssa.BasicBlock) iter.Seq2[*ssa.BinOp, bool] {
	return func(yield func(*ssa.BinOp, bool) bool) {
		const maxDepth = 32 // keeps a long function linear
		for depth := 0; b.Idom() != nil && depth < maxDepth; b, depth = b.Idom(), depth+1 {
			above := b.Idom()
			branch, ok := above.Instrs[len(above.Instrs)-1].(*ssa.If)
			if !ok || len(b.Preds) != 1 {
				continue
			}
			test, ok := branch.Cond.(*ssa.BinOp)
			if !ok {
				continue
			}
			if _, isConstant := test.Y.(*ssa.Const); isConstant && !yield(test, above.Succs[0] == b) {
				return
			}
		}
	}
}

// passesAtZero reports whether a comparison with a constant holds of the zero value.
func passesAtZero(test *ssa.BinOp) bool {
	bound := test.Y.(*ssa.Const).Value
	if bound == nil {
		return test.Op == token.EQL
	}
	switch test.Op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return goconstant.Compare(goconstant.MakeInt64(0), test.Op, bound)
	}
	return false
}

func isZeroOrLess(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && (c.Value == nil || c.Value.String() == "0" || c.Value.String() == "-1")
}

// settingName returns the name of v if it is a setting, and not a count or the function's own state.
func settingName(v ssa.Value) string {
	if shape.IsError(v.Type()) || shape.IsBytes(v.Type()) {
		return ""
	}
	switch v := v.(type) {
	case *ssa.Field:
		return variableName(v)
	case *ssa.Parameter:
		if _, number := v.Type().(*types.Basic); !number {
			return v.Name()
		}
	case *ssa.UnOp:
		name := variableName(v.X)
		stored := slices.ContainsFunc(v.Parent().Blocks, func(b *ssa.BasicBlock) bool {
			return slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
				store, ok := instr.(*ssa.Store)
				return ok && !isLocal(store.Addr) && variableName(store.Addr) == name
			})
		})
		if v.Op == token.MUL && !stored && !isLocal(v.X) {
			return name
		}
	}
	return ""
}

// testsSize reports whether b runs only if a size is at hand: some number is
// positive, a file's size or mode is right, or the call just before has succeeded and the code goes on either way.
func testsSize(b *ssa.BasicBlock) bool {
	if above := b.Idom(); len(b.Preds) == 1 && len(above.Succs) == 2 && len(b.Succs) == 1 && slices.Contains(above.Succs, b.Succs[0]) {
		switch test := above.Instrs[len(above.Instrs)-1].(*ssa.If).Cond.(type) {
		case *ssa.Extract:
			return true
		case *ssa.BinOp:
			if isNil(test.Y) {
				return true
			}
		}
	}
	if above := b.Idom(); len(b.Preds) == 1 && len(above.Succs) == 2 && asksFileInfo(above.Instrs[len(above.Instrs)-1].(*ssa.If).Cond) {
		return true
	}
	for v := range nonZero(b, true) {
		if isInteger(v.Type()) && !isLength(v) {
			return true
		}
	}
	return false
}

// asksFileInfo reports whether v is what a method of a FileInfo or a FileMode returns, or compares that with something.
func asksFileInfo(v ssa.Value) bool {
	if test, ok := v.(*ssa.BinOp); ok {
		return isFromFileInfo(test.X) || isFromFileInfo(test.Y)
	}
	return isFromFileInfo(v)
}

func isFromFileInfo(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	return ok && calledFunc(call.Common()) != nil && known.DescribesFile(shape.RefOf(calledFunc(call.Common())))
}

func isLength(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	return ok && isBuiltin(call, "len")
}

func isBuiltin(call *ssa.Call, names ...string) bool {
	builtin, ok := call.Call.Value.(*ssa.Builtin)
	return ok && slices.Contains(names, builtin.Name())
}

// isConstructed reports whether v is what a constructor returns, and so is not nil, or a number as text, and so is not empty.
func isConstructed(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	if !ok {
		return false
	}
	fn := calledFunc(call.Common())
	if fn == nil {
		return false
	}
	if class := classOf(v.Type()); class == ir.Pointer || class == ir.Interface {
		return known.SoundsLikeConstructor(fn.Name())
	}
	return fn.Pkg() != nil && known.FormatsNumber(shape.RefOf(fn))
}
