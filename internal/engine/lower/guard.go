package lower

import (
	goconstant "go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"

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
			mayBeZero := passesAtZero(test) == held
			if !isZeroOrLess(test.Y) || mayBeZero && !orNegative {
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
		for branch, edge := range branchesAbove(b) {
			test, ok := conditionOf(branch).(*ssa.BinOp)
			if ok && isConst(test.Y) && !yield(test, edge == 0) {
				return
			}
		}
	}
}

// passesAtZero reports whether a comparison with a constant holds of the zero value.
func passesAtZero(test *ssa.BinOp) bool {
	limit := test.Y.(*ssa.Const).Value
	if limit == nil {
		return test.Op == token.EQL
	}
	switch test.Op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return goconstant.Compare(goconstant.MakeInt64(0), test.Op, limit)
	}
	return false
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

// testsSize reports whether b runs only if a size is at hand. A reply gets no length otherwise, and cannot:
//
//	if info, err := f.Stat(); err == nil { setLength() }
//	if info.Mode().IsRegular() { setLength() }
//	if size >= 0 { setLength() }
func testsSize(b *ssa.BasicBlock) bool {
	if len(b.Preds) == 1 && conditionOf(b.Idom()) != nil {
		test := conditionOf(b.Idom())
		goesOnEitherWay := len(b.Succs) == 1 && slices.Contains(b.Idom().Succs, b.Succs[0])
		if goesOnEitherWay && testsSuccess(test) || asksFileInfo(test) {
			return true
		}
	}
	for v := range nonZero(b, true) {
		if isInteger(v.Type()) && !isLength(v) {
			return true
		}
	}
	return false
}

// testsSuccess reports whether a condition is the ok of a call or an assertion, or a comparison with nil.
func testsSuccess(condition ssa.Value) bool {
	switch test := condition.(type) {
	case *ssa.Extract:
		return true
	case *ssa.BinOp:
		return isNil(test.Y)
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
