package lower

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

var sizes = types.SizesFor("gc", "amd64")

// rangeOf returns the range of t, which is zero unless it is an integer type.
func rangeOf(t types.Type) ir.IntRange {
	if !isInteger(t) {
		return 0
	}
	basic := t.Underlying().(*types.Basic)
	if basic.Info()&types.IsUntyped != 0 {
		return 64
	}
	bits := ir.IntRange(8 * sizes.Sizeof(basic))
	if basic.Info()&types.IsUnsigned != 0 {
		return -bits
	}
	return bits
}

var operators = map[token.Token]ir.Operator{
	token.EQL: ir.Equal, token.NEQ: ir.NotEqual,
	token.LSS: ir.Less, token.LEQ: ir.LessOrEqual, token.GTR: ir.Greater, token.GEQ: ir.GreaterOrEqual,
	token.ADD: ir.Add, token.SUB: ir.Subtract, token.MUL: ir.Multiply, token.SHL: ir.ShiftLeft,
	token.OR: ir.Or, token.AND: ir.And, token.AND_NOT: ir.AndNot,
}

// binary lowers an operator. Its result is known only if it fits its type.
func (f *function) binary(v *ssa.BinOp) {
	if f.askEqual(v) {
		return
	}
	x, y := f.reg(v.X), f.reg(v.Y)
	isFollowed := x != 0 && y != 0
	hasKnownPrefix := v.Op == token.ADD && x < 0
	if isAggregate(v.X.Type()) || !isFollowed && !hasKnownPrefix {
		f.opaque(v)
		return
	}
	d := f.compute(v, ir.Binary, x, y)
	d.Operator, d.N = operators[v.Op], int32(rangeOf(v.Type()))
}

// convertInteger lowers a conversion between two integer types.
func (f *function) convertInteger(v *ssa.Convert) {
	from, to := rangeOf(v.X.Type()), rangeOf(v.Type())
	widensToSigned := to > 0 && max(from, -from+1) <= to
	widensUnsigned := to < 0 && from < 0 && to <= from
	keepsValue := widensToSigned || widensUnsigned
	if keepsValue || f.reg(v.X) == 0 {
		f.regs[v] = f.reg(v.X)
		return
	}
	f.compute(v, ir.Narrow, f.reg(v.X)).N = int32(to)
}
