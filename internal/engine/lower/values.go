package lower

import (
	goconstant "go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// translate adds the drafts of one instruction.
func (f *function) translate(instr ssa.Instruction) {
	f.noteBytes(instr)
	for _, d := range channelDemands(instr) {
		f.emitDemand(d)
	}
	switch v := instr.(type) {
	case ssa.CallInstruction:
		f.call(v)
	case *ssa.Store:
		f.store(v)
	case *ssa.MapUpdate:
		f.insert(v.Map, v.Key, v.Value)
	case *ssa.Send:
		f.insert(v.Chan, nil, v.X)
	case *ssa.Select:
		f.selectStmt(v)
	case *ssa.RunDefers:
		f.emit(ir.Defers, always)
	case *ssa.Return:
		regs := make([]ir.Reg, 0, 4)
		for _, result := range v.Results {
			if f.exported { // a caller out of sight may put it in an interface
				regs = append(regs, f.passed(result))
			} else {
				regs = append(regs, f.reg(result))
			}
		}
		f.emit(ir.Return, always, regs...)
	case *ssa.Phi: // its edges set it
	case *ssa.MakeInterface:
		f.makeInterface(v)
	case *ssa.Extract:
		f.extract(v)
	case *ssa.UnOp:
		f.unary(v)
	case ssa.Value:
		if f.follows(v) {
			f.value(v)
		}
	}
}

// value adds the drafts of an instruction that only computes a value which is followed.
func (f *function) value(v ssa.Value) {
	switch v := v.(type) {
	case *ssa.Alloc:
		f.alloc(v)
	case *ssa.MakeSlice:
		f.compute(v, ir.Make, f.reg(v.Len))
	case *ssa.MakeMap:
		f.compute(v, ir.Make, 0)
	case *ssa.MakeChan:
		f.escape(f.compute(v, ir.Make, 0).Dst, ir.Shared) // a run may come to a receive before its send
	case *ssa.FieldAddr:
		f.fieldAddr(v, v.X, v.Field)
	case *ssa.Field:
		if addr := f.fieldAddr(nil, v.X, v.Field); addr != 0 {
			f.load(v, addr)
		}
	case *ssa.IndexAddr:
		if d := f.elem(v, v.X, v.Index); d != nil && isStoredTo(v) {
			d.Flags |= ir.Storing
		}
	case *ssa.Index:
		f.element(v, v.X, v.Index)
	case *ssa.Lookup:
		f.element(v, v.X, v.Index)
	case *ssa.Range:
		f.regs[v] = f.reg(v.X)
	case *ssa.Next:
		if over, ok := v.Iter.(*ssa.Range); ok {
			f.element(v, over.X, nil)
		}
	case *ssa.Slice:
		f.slice(v)
	case *ssa.BinOp:
		f.binary(v)
	case *ssa.ChangeInterface:
		f.regs[v] = f.reg(v.X)
	case *ssa.ChangeType:
		f.regs[v] = f.reg(v.X)
	case *ssa.SliceToArrayPointer:
		f.regs[v] = f.reg(v.X)
	case *ssa.Convert:
		if isInteger(v.Type()) && isInteger(v.X.Type()) {
			f.convertInteger(v)
		} else if f.Shapes.Carries(v.Type()) { // from an unsafe.Pointer
			f.compute(v, ir.Fresh)
		}
	case *ssa.TypeAssert:
		f.assert(v)
	case *ssa.MakeClosure:
		f.closure(v)
	default:
		f.opaque(v)
	}
}

func (f *function) makeInterface(v *ssa.MakeInterface) {
	if isHeader(v.X) { // it is followed no further, so any code may set a length in it
		f.emit(ir.Opaque, always, f.reg(v.X)).Flags |= ir.Std
	}
	// The graph follows no call of such an interface, so it must know which methods may be called, and on what.
	holder := shape.Named(v.X.Type())
	isOwnHolder := holder != nil && holder.Obj().Pkg() == f.Selection.Types && f.Shapes.Carries(holder)
	hidden := isOwnHolder && !f.Shapes.Traced(v.Type())
	if !f.follows(v) && !hidden {
		return
	}
	box := f.boxed(v.X)
	if !types.IsInterface(v.X.Type()) {
		d := &f.drafts[len(f.drafts)-1]
		d.from = v
		if uses := *v.Referrers(); d.pos != v.X.Pos() && len(uses) > 0 && uses[0].Pos().IsValid() {
			d.pos = uses[0].Pos() // a conversion has no position, but its use has
		}
		d.Flags |= ir.Converts
		if shape.IsAny(v.Type()) && f.isCode(v.X.Type()) {
			d.Flags |= ir.AsAny
		}
		if hidden || d.Flags&ir.AsAny != 0 {
			d.keep = always
		}
	}
	if f.follows(v) {
		f.regs[v] = box
		f.noteBoxing(v)
	}
}

// noteBoxing records which of its own types the package puts in its own interfaces.
func (f *function) noteBoxing(v *ssa.MakeInterface) {
	iface, concrete := shape.Named(v.Type()), shape.Named(v.X.Type())
	isOwnInterface := iface != nil && iface.Obj().Pkg() == f.Selection.Types
	if !isOwnInterface || concrete == nil || !f.Shapes.Carries(iface) {
		return
	}
	boxing := ir.Boxing{Interface: iface.Obj().Name(), Type: f.typeIndex(v.X.Type(), true)}
	if !slices.Contains(f.Boxings, boxing) {
		f.Boxings = append(f.Boxings, boxing)
	}
}

func isInteger(t types.Type) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&types.IsInteger != 0
}

func (f *function) unary(v *ssa.UnOp) {
	if global, ok := v.X.(*ssa.Global); ok {
		if on, fixed := f.Switch(global.Object()); fixed { // var debug = false, which nothing sets
			f.regs[v] = f.literal(ssa.NewConst(goconstant.MakeBool(on), v.Type()))
			return
		}
	}
	x := f.reg(v.X)
	switch {
	case !f.follows(v):
	case v.Op == token.ARROW:
		f.element(v, v.X, nil)
	case v.Op == token.MUL && x != 0:
		f.load(v, x)
	case v.Op == token.NOT && x != 0:
		f.compute(v, ir.Not, x)
	case v.Op == token.MUL && f.Shapes.Carries(v.Type()):
		f.compute(v, ir.Fresh)
	default:
		f.opaque(v)
	}
}

// extract picks a result from consecutive registers. Of the other tuples, only the element is followed.
func (f *function) extract(v *ssa.Extract) {
	if !f.follows(v) {
		return
	}
	tuple := f.regs[v.Tuple]
	part := tuple + ir.Reg(v.Index)
	switch t := v.Tuple.(type) {
	case *ssa.Lookup, *ssa.UnOp: // element, ok
		if v.Index != 0 {
			tuple = 0
		}
	case *ssa.Next: // ok, key, element
		if v.Index == 0 {
			f.hasNext(v, t)
			return
		}
		part = tuple
		if v.Index == 1 {
			tuple = 0
		}
	case *ssa.Select:
		if channel := receivedFrom(t, v.Index); channel != nil {
			f.element(v, channel, nil)
			return
		}
	case *ssa.Call:
		if tuple == 0 {
			f.opaqueResult(v, t)
			return
		}
	}
	if tuple == 0 {
		f.opaque(v)
		return
	}
	f.regs[v] = part
}

// receivedFrom returns the channel that gives one of the results of a select, or nil.
// They are the index of its case, an ok, and then a value for each receive.
func receivedFrom(v *ssa.Select, result int) ssa.Value {
	next := 2
	for _, state := range v.States {
		if state.Dir != types.RecvOnly {
			continue
		}
		if next == result {
			return state.Chan
		}
		next++
	}
	return nil
}

func (f *function) slice(v *ssa.Slice) {
	if elem := elemOf(v.Type()); !f.bytes[v] && (elem == nil || !f.Shapes.Carries(elem)) {
		f.opaque(v)
		return
	}
	low := f.integer(0)
	if v.Low != nil {
		low = f.reg(v.Low)
	}
	d := f.compute(v, ir.Slice, f.reg(v.X), low, f.reg(v.High))
	d.N = -1
	if ptr, ok := v.X.Type().Underlying().(*types.Pointer); ok {
		if array, ok := ptr.Elem().Underlying().(*types.Array); ok {
			d.N = int32(array.Len())
		}
	}
	if v.High != nil {
		d.Flags |= ir.Trims
	}
}

func (f *function) assert(v *ssa.TypeAssert) {
	if _, param := v.AssertedType.(*types.TypeParam); param || shape.IsError(v.AssertedType) || shape.IsError(v.X.Type()) {
		return
	}
	d := f.emit(ir.Assert, ifNeeded, f.reg(v.X))
	d.Dst, d.from, d.typ = f.define(v, 2), v, v.AssertedType
	if v.CommaOk {
		d.Flags |= ir.Checked
	}
}

func (f *function) closure(v *ssa.MakeClosure) {
	fn := v.Fn.(*ssa.Function)
	if method, bound := fn.Object().(*types.Func); bound && fn.Parent() == nil {
		ref := f.callee(method).ref
		if shape.IsAbstract(method) || shape.IsIO(method) {
			f.compute(v, ir.Bind, f.boxed(v.Bindings[0])).Ref = ir.Ref{Name: methodName(method)}
		} else {
			f.compute(v, ir.Bind, f.reg(v.Bindings[0])).Ref = ref
		}
		return
	}
	regs := make([]ir.Reg, 0, 8)
	for _, binding := range v.Bindings {
		regs = append(regs, f.reg(binding))
	}
	d := f.compute(v, ir.Closure, regs...)
	// It may be called by code out of sight, with the streams that it has captured.
	d.Ref, d.keep, d.pos = f.refOf(fn), always, fn.Pos()
}
