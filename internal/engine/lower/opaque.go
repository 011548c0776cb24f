package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// The calls that summaries do not follow.

// opaqueCall keeps what is left of a call that is not followed: what it is given, and whether it waits.
func (f *function) opaqueCall(instr ssa.CallInstruction, c *callee) {
	common := instr.Common()
	if _, detached := instr.(*ssa.Go); c.waits && !detached {
		f.emitDemand(waitIn(c.ref))
	}
	if f.noteAtomic(c, common.Args) {
		return
	}
	if !c.waits && (!c.std || known.IsMetric(c.ref)) {
		f.noteReport(common)
	}
	var regs []ir.Reg
	for _, arg := range common.Args {
		t := arg.Type()
		if f.isKeptArgument(c, arg) {
			if r := f.reg(arg); r != 0 {
				regs = append(regs, r)
			}
			continue
		}
		if f.mayChange(c, t) && f.reg(arg) != 0 {
			f.change(ir.Forget, arg, f.reg(arg))
		}
		if !c.std && f.holdsPlainWriter(t) && f.reg(arg) != 0 {
			f.emit(ir.Lend, always, f.reg(arg))
		}
	}
	f.passOut(common.Args)
	if c.std && !known.KeepsStreams(c.ref) {
		f.overwrite(common.Args, c.ref)
	}
	if len(regs) > 0 {
		d := f.emitCall(instr, ir.Opaque, c.ref, regs)
		if c.std {
			d.Flags |= ir.Std
		}
		if slices.ContainsFunc(common.Args, func(v ssa.Value) bool { return classOf(v.Type()) == ir.Signature }) {
			d.Flags |= ir.CallsBack
		}
	}
	if f.detailed && (!c.std || !known.Harmless(c.ref.Pkg, c.ref.Name)) {
		f.emit(ir.Notify, always)
	}
	if v, ok := instr.(*ssa.Call); ok && common.Signature().Results().Len() == 1 {
		f.opaqueResult(v, v)
	}
}

// isKeptArgument reports whether a run must know that c is given arg.
func (f *function) isKeptArgument(c *callee, arg ssa.Value) bool {
	switch t := arg.Type(); {
	case f.bytes[arg]: // crc32.Update(sum, table, p) needs the bytes
	case f.Shapes.Streams(t): // fmt.Fprint(w, title) writes the header
	case classOf(t) == ir.Signature: // filepath.WalkDir(root, visit) calls back
	case isHeader(arg): // maps.Copy(w.Header(), extra) may set anything
	case known.IsOnce(c.ref): // the Once says whether its function runs
	default:
		return f.hidesCode(c, arg)
	}
	return true
}

// holdsPlainWriter reports whether a struct has a field that may hide a reply behind a mere Write method.
// A function that names a ResponseWriter has a summary, but one that writes to such a field has none.
func (f *function) holdsPlainWriter(t types.Type) bool {
	s := structOf(t)
	return s != nil && slices.ContainsFunc(slices.Collect(s.Fields()), func(field *types.Var) bool {
		if !f.Shapes.Streams(field.Type()) || f.Shapes.IsWriter(field.Type()) {
			return false
		}
		write, _, _ := types.LookupFieldOrMethod(field.Type(), false, nil, "Write")
		return write != nil && !shape.Is(field.Type(), known.Conn.Decl)
	})
}

// hidesCode reports whether arg is a function, a handler or a reply that is given to c as a value of type any, as to a list.
func (f *function) hidesCode(c *callee, arg ssa.Value) bool {
	var held types.Type
	switch v := arg.(type) {
	case *ssa.MakeInterface:
		held = v.X.Type()
	case *ssa.ChangeInterface:
		held = v.X.Type()
	default:
		return false
	}
	mayUse := c.std && !known.KeepsStreams(c.ref)
	if !mayUse || !shape.IsAny(arg.Type()) || !f.Shapes.Streams(held) {
		return false
	}
	return f.isCode(held) || f.Shapes.IsWriter(held)
}

// isCode reports whether t is a function that takes or returns streams, or a handler.
func (f *function) isCode(t types.Type) bool {
	if !f.Shapes.Streams(t) {
		return false
	}
	serves, _, _ := types.LookupFieldOrMethod(t, false, nil, known.ServeHTTP)
	return serves != nil || classOf(t) == ir.Signature
}

// mayChange reports whether a callee that is not followed may set a flag or
// a number behind an argument of type t, which a summary may then test.
func (f *function) mayChange(c *callee, t types.Type) bool {
	ptr, ok := t.Underlying().(*types.Pointer)
	if !ok {
		return false
	}
	named := shape.Named(t)
	if named == nil || classOf(ptr.Elem()) != ir.Struct {
		return true
	}
	isFollowed := named.Obj().Pkg() == f.Selection.Types || f.Shapes.Carries(t) || shape.Is(t, known.RequestType)
	return isFollowed && !c.std
}

// passOut forgets what lies behind the pointers that a call gets as interfaces, as a decoder does.
func (f *function) passOut(args []ssa.Value) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case *ssa.MakeInterface:
			if classOf(arg.X.Type()) == ir.Pointer && !f.Shapes.Streams(arg.Type()) && f.reg(arg.X) != 0 {
				f.change(ir.Forget, arg.X, f.reg(arg.X))
			}
		case *ssa.Slice: // variadic
			for _, element := range elementsOf(arg) {
				if _, isBox := element.(*ssa.MakeInterface); isBox {
					f.passOut([]ssa.Value{element})
				}
			}
		}
	}
}

// overwrite records that a standard function may put other streams behind its arguments. It has no code
// for the fields of the program's structs, and gets at those only by reflection.
func (f *function) overwrite(args []ssa.Value, callee ir.Ref) {
	for _, arg := range args {
		if box, ok := arg.(*ssa.MakeInterface); ok {
			arg = box.X
		}
		elem := elemOf(arg.Type())
		if pointer, ok := arg.Type().Underlying().(*types.Pointer); ok && elem == nil {
			elem = pointer.Elem()
		}
		if elem == nil || f.reg(arg) == 0 || !f.Shapes.Carries(elem) {
			continue
		}
		if isStruct := classOf(arg.Type()) == ir.Pointer && classOf(elem) == ir.Struct; !isStruct || known.Reflects(callee) {
			if d := f.change(ir.Overwrite, arg, f.reg(arg)); known.Reorders(callee) {
				d.N = ir.BySibling
			}
		}
	}
}

// opaqueResult defines a result of a call that is not followed. An encoder or
// a hash from the standard library is known to be no file or socket.
func (f *function) opaqueResult(v ssa.Value, call *ssa.Call) {
	fn := calledFunc(call.Common())
	iface, ok := v.Type().Underlying().(*types.Interface)
	isStream := ok && slices.ContainsFunc(slices.Collect(iface.Methods()), shape.IsIO)
	if isStream && f.isCodec(fn) {
		d := f.compute(v, ir.Box, 0)
		d.Ref = ir.Ref{Pkg: fn.Pkg().Name(), Name: fn.Name()}
		return
	}
	f.opaque(v)
}

func (f *function) isCodec(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil || shape.IsAbstract(fn) {
		return false
	}
	return f.Shapes.IsStd(fn.Pkg()) && known.InMemory(fn.Pkg().Path())
}
