package lower

import (
	goconstant "go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// The operands that stand for the values of SSA.

// A constant is an operand whose entry in the unit's tables waits until it is needed.
type constant struct {
	ir.Const
	global *types.Var
}

func (f *function) constant(c constant) ir.Reg {
	f.consts = append(f.consts, c)
	return ^ir.Reg(len(f.consts) - 1)
}

func (f *function) integer(n int64) ir.Reg {
	return f.constant(constant{Const: ir.Const{Kind: ir.Int, Int: n}})
}

// reg returns the operand that stands for v.
func (f *function) reg(v ssa.Value) ir.Reg {
	switch v := v.(type) {
	case *ssa.Const:
		return f.literal(v)
	case *ssa.Function:
		ref := f.refOf(v)
		if obj, ok := v.Object().(*types.Func); ok && shape.IsAbstract(obj) {
			return 0
		}
		return f.constant(constant{Const: ir.Const{Kind: ir.Function, Ref: ref}})
	case *ssa.Global:
		if obj, ok := v.Object().(*types.Var); ok {
			return f.constant(constant{ir.Const{Kind: ir.Global}, obj})
		}
	}
	return f.regs[v]
}

// literal returns the operand of a constant, or 0 if it is of a sort that is not followed.
func (f *function) literal(v *ssa.Const) ir.Reg {
	if shape.IsError(v.Type()) {
		return 0
	}
	if v.Value == nil {
		return f.constant(constant{Const: ir.Const{Kind: ir.Zero}})
	}
	switch v.Value.Kind() {
	case goconstant.Bool:
		c := ir.Const{Kind: ir.Bool}
		if goconstant.BoolVal(v.Value) {
			c.Int = 1
		}
		return f.constant(constant{Const: c})
	case goconstant.String:
		if text := goconstant.StringVal(v.Value); len(text) <= bound.TextLength {
			return f.constant(constant{Const: ir.Const{Kind: ir.String, Text: text}})
		}
	case goconstant.Int:
		if n, exact := goconstant.Int64Val(v.Value); exact {
			return f.integer(n)
		}
	}
	return 0
}

// boxed returns v with its type attached, as an interface would hold it.
// Everything that takes a value apart sees through a box.
func (f *function) boxed(v ssa.Value) ir.Reg {
	if types.IsInterface(v.Type()) {
		return f.reg(v)
	}
	d := f.compute(nil, ir.Box, f.reg(v))
	d.typ = v.Type()
	if _, computed := v.(ssa.Instruction); computed && v.Pos().IsValid() {
		d.pos = v.Pos()
	}
	return d.Dst
}

// passed returns v for a place whose type may be a type parameter.
func (f *function) passed(v ssa.Value) ir.Reg {
	if class := classOf(v.Type()); (class == ir.Struct || class == ir.Pointer) && f.Shapes.Streams(v.Type()) {
		return f.boxed(v)
	}
	return f.reg(v)
}

// opaque defines v as a value that is not followed. It gets an identity if two uses may have to agree.
func (f *function) opaque(v ssa.Value) {
	if isConstructed(v) {
		d := f.compute(v, ir.Fresh)
		d.N = 1
		if calledFunc(v.(*ssa.Call).Common()).Pkg().Path() != "strconv" {
			d.Flags |= ir.Guessed
		}
	} else if f.follows(v) && f.needsIdentity(v) {
		f.compute(v, ir.Fresh)
	}
}

// needsIdentity reports whether a value that is not followed must have a register all the same:
// two tests of it must agree, the graph may know it, or a test of it marks an unusual path.
func (f *function) needsIdentity(v ssa.Value) bool {
	uses := v.Referrers()
	if uses == nil {
		return false
	}
	return len(*uses) > 1 || f.Shapes.Traced(v.Type()) || slices.ContainsFunc(*uses, testsSystem)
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

// testsSystem reports whether instr compares a value with the name of a system other than Linux.
func testsSystem(instr ssa.Instruction) bool {
	test, ok := instr.(*ssa.BinOp)
	if !ok {
		return false
	}
	x, _ := textOf(test.X)
	y, _ := textOf(test.Y)
	return known.IsOtherSystem(x) || known.IsOtherSystem(y)
}
