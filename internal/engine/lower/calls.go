package lower

import (
	goconstant "go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

func (f *function) call(instr ssa.CallInstruction) {
	common := instr.Common()
	f.pos = common.Pos()
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		f.builtin(instr, builtin.Name())
		return
	}
	if p := f.pumps[instr]; p != nil {
		f.emitPump(p)
	}
	if call, ok := instr.(*ssa.Call); ok && slices.ContainsFunc(common.Args, f.isBytes) && f.scatters(call) {
		f.waitAs(stream.Needs, "moves scattered blocks")
	}
	method := calledFunc(common)
	switch static := common.StaticCallee(); {
	case common.IsInvoke():
		f.invoke(instr, method)
	case method == nil || len(static.FreeVars) > 0:
		f.noteReport(common)
		f.noteHook(common)
		f.emitCall(instr, ir.Dynamic, ir.Ref{}, f.operands([]ir.Reg{f.reg(common.Value)}, common.Args, false))
	case shape.IsIO(method) || shape.IsAbstract(method):
		// A concrete stream is a layer like any other.
		f.emitCall(instr, ir.Invoke, ir.Ref{Name: method.Name()}, f.operands([]ir.Reg{f.boxed(receiverOf(instr))}, common.Args[1:], false))
	default:
		f.static(instr, f.callee(method), static)
	}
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

func (f *function) operands(regs []ir.Reg, args []ssa.Value, generic bool) []ir.Reg {
	for _, arg := range args {
		if generic {
			regs = append(regs, f.passed(arg))
		} else {
			regs = append(regs, f.reg(arg))
		}
	}
	return regs
}

func (f *function) invoke(instr ssa.CallInstruction, method *types.Func) {
	common, c := instr.Common(), f.callee(method)
	recv := common.Value.Type()
	isModelled := known.FollowedMethod(c.ref.Pkg, c.ref.Name) || shape.Sends(method)
	if !isModelled && !f.Shapes.Carries(recv) && !c.carries && (c.std || !f.detailed) && !slices.ContainsFunc(common.Args, f.isBytes) {
		f.opaqueCall(instr, c)
		return
	}
	if c.waits {
		f.waitIn(c.ref)
	} else {
		f.noteReport(common)
	}
	f.emitCall(instr, ir.Invoke, ir.Ref{Name: methodName(method)}, f.operands([]ir.Reg{f.reg(common.Value)}, common.Args, false))
}

func (f *function) isBytes(v ssa.Value) bool { return f.bytes[v] }

// holdsStream reports whether v, or what it is made an interface of, can carry a stream.
func (f *function) holdsStream(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.MakeInterface:
		return f.holdsStream(v.X)
	case *ssa.ChangeInterface:
		return f.holdsStream(v.X)
	}
	return f.Shapes.Carries(v.Type()) || shape.IsAny(v.Type())
}

// passesAny reports whether a call may pass a stream as a value of type any, or get one back.
func (f *function) passesAny(call *ssa.CallCommon) bool {
	results := call.Signature().Results()
	return results.Len() > 0 && shape.IsAny(results.At(0).Type()) ||
		slices.ContainsFunc(call.Args, func(v ssa.Value) bool { return shape.IsAny(v.Type()) && f.holdsStream(v) })
}

func isHeader(v ssa.Value) bool { return shape.Is(v.Type(), known.HeaderType) }

func (f *function) static(instr ssa.CallInstruction, c *callee, fn *ssa.Function) {
	common := instr.Common()
	generic := fn.Origin() != nil
	carries := c.carries
	if generic {
		carries = f.Shapes.Carries(common.Signature()) || slices.ContainsFunc(common.Args, func(v ssa.Value) bool { return f.Shapes.Carries(v.Type()) })
	}
	isInit := strings.HasPrefix(fn.Name(), "init#")
	switch {
	case f.askPath(instr, c):
	case (c.model.Model == known.SetHeader || c.model.Model == known.DelHeader) && isRequestHeader(common.Args[0]):
	case c.model.Model == known.Put && !f.holdsStream(common.Args[len(common.Args)-1]):
		f.opaqueCall(instr, c)
	case c.model.Model != 0 && (!generic || carries):
		f.modelled(instr, c)
	case isInit || c.built && (carries || c.leads || c.near || f.passesAny(common) || c.ref.Pkg == f.Path && (f.detailed || !generic) || slices.ContainsFunc(common.Args, f.isBytes) || slices.ContainsFunc(common.Args, isHeader) || shape.TestsRequest(common.Signature())):
		f.emitCall(instr, ir.Call, f.refOf(fn), f.operands(make([]ir.Reg, 0, 8), common.Args, generic))
	default:
		f.opaqueCall(instr, c)
	}
}

func (f *function) modelled(instr ssa.CallInstruction, c *callee) {
	args := instr.Common().Args
	regs := f.operands(make([]ir.Reg, 0, 8), args, false)
	if c.model.Model == known.OpenFlags {
		// The bit differs between systems, so it is picked out while the target's constant is at hand.
		flag := calledFunc(instr.Common()).Pkg().Scope().Lookup("O_APPEND")
		bit := int64(known.LinuxAppend) // export data need not have it
		if flag, ok := flag.(*types.Const); ok {
			bit, _ = goconstant.Int64Val(flag.Val())
		}
		d := f.compute(nil, ir.Binary, regs[c.model.Arg+1], f.integer(bit|known.AccessMode))
		d.Ref.Name, regs[c.model.Arg+1] = "&", d.Dst
	}
	if c.model.Model == known.DelHeader {
		f.noteUnset(args[c.model.Arg])
	}
	if c.model.Model == known.Format || c.model.Model == known.Exit {
		f.passOut(args)
		regs = regs[:min(1, len(regs))]
	}
	d := f.emitCall(instr, ir.Call, c.ref, regs)
	if c.model.Model.Pure() && !slices.ContainsFunc(args, f.isBytes) {
		d.keep = ifNeeded
	}
	if c.model.Model == known.SetHeader && testsSize(instr.Block()) {
		d.Flags |= ir.IfKnown
	}
	if c.model.Model.Copies() && (c.std || c.ref.Pkg == known.ZeroCopy) {
		d.Flags |= ir.ArgSpans
	}
}

func (f *function) emitCall(instr ssa.CallInstruction, op ir.Op, ref ir.Ref, regs []ir.Reg) *draft {
	d := f.emit(op, always, regs...)
	common := instr.Common()
	d.Ref, d.pos = ref, common.Pos()
	switch v := instr.(type) {
	case *ssa.Go:
		d.Flags |= ir.Go
	case *ssa.Defer:
		d.Flags |= ir.Defer
	case *ssa.Call:
		results := common.Signature().Results()
		if n := results.Len(); n > 0 && op != ir.Opaque {
			d.N, d.Dst, d.from = int32(n), f.define(v, n), v
			if first := results.At(0).Type(); classOf(first) != ir.Signature && f.Shapes.Streams(first) {
				d.Flags |= ir.Opens
			}
			if op != ir.Call && dials(common) {
				d.Flags |= ir.Dials
			}
			last := results.At(n - 1).Type()
			if len(*v.Referrers()) > 0 && (shape.IsError(last) || last == types.Typ[types.Bool]) {
				d.Flags |= ir.Fallible | errorFlags(v)
			}
		}
	}
	for i, arg := range common.Args {
		if isReceiver := i == 0 && !common.IsInvoke() && common.Signature().Recv() != nil; !isReceiver && f.Shapes.Carries(arg.Type()) {
			d.Flags |= ir.Joins
		}
		if b, ok := arg.Type().Underlying().(*types.Basic); ok && b.Kind() == types.String || f.Shapes.Carries(arg.Type()) {
			d.Flags |= ir.Handed
		}
	}
	return d
}

// opaqueCall keeps what is left of a call that is not followed: what it is given, and whether it waits.
func (f *function) opaqueCall(instr ssa.CallInstruction, c *callee) {
	common := instr.Common()
	if _, detached := instr.(*ssa.Go); c.waits && !detached {
		f.waitIn(c.ref)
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
		if f.bytes[arg] || f.Shapes.Streams(t) || classOf(t) == ir.Signature || isHeader(arg) || known.IsOnce(c.ref) || f.hidesCode(c, arg) {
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
	if !shape.IsAny(arg.Type()) || !c.std || known.KeepsStreams(c.ref) || !f.Shapes.Streams(held) {
		return false
	}
	serves, _, _ := types.LookupFieldOrMethod(held, false, nil, known.ServeHTTP)
	return serves != nil || classOf(held) == ir.Signature || f.Shapes.IsWriter(held)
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
	return !c.std && (named.Obj().Pkg() == f.Selection.Types || f.Shapes.Carries(t) || shape.Is(t, known.RequestType))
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
			if array, ok := arg.X.(*ssa.Alloc); ok {
				for _, use := range *array.Referrers() {
					if addr, ok := use.(*ssa.IndexAddr); ok && len(*addr.Referrers()) == 1 {
						if store, ok := (*addr.Referrers())[0].(*ssa.Store); ok {
							if box, ok := store.Val.(*ssa.MakeInterface); ok {
								f.passOut([]ssa.Value{box})
							}
						}
					}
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
	if ok && fn != nil && !shape.IsAbstract(fn) && fn.Pkg() != nil && known.InMemory(fn.Pkg().Path()) &&
		f.Shapes.IsStd(fn.Pkg()) && slices.ContainsFunc(slices.Collect(iface.Methods()), shape.IsIO) {
		d := f.compute(v, ir.Box, 0)
		d.Ref = ir.Ref{Pkg: fn.Pkg().Name(), Name: fn.Name()}
		return
	}
	f.opaque(v)
}

func (f *function) builtin(instr ssa.CallInstruction, name string) {
	args := instr.Common().Args
	v, _ := instr.(*ssa.Call)
	if v == nil { // it is deferred, so nothing says when it changes its first argument
		if name == "copy" && f.Shapes.Carries(args[0].Type()) {
			f.change(ir.Overwrite, args[0], f.reg(args[0]))
		}
		return
	}
	carries := len(args) > 0 && f.Shapes.Carries(args[0].Type())
	switch {
	case name == "len" && (carries || isCollection(args[0]) && f.reg(args[0]) != 0):
		f.compute(v, ir.Len, f.reg(args[0]))
	case name == "append" && carries && len(args) == 2:
		if d := f.compute(v, ir.Append, f.reg(args[0]), f.reg(args[1])); isCutShort(args[0], map[ssa.Value]bool{}) {
			d.keep, d.Flags = always, ir.Late
		}
	case name == "copy" && carries:
		f.change(ir.CopyElems, args[0], f.reg(args[0]), f.reg(args[1]))
	case name == "delete" && isHeader(args[0]):
		f.deleteKey(args[0], args[1])
	case (name == "clear" || name == "delete") && carries:
		f.change(ir.Overwrite, args[0], f.reg(args[0])).N = ir.ByNil
	case name == "min" && len(args) == 2 && isInteger(v.Type()):
		f.compute(v, ir.Binary, f.reg(args[0]), f.reg(args[1])).Ref.Name = name
	case name == "ssa:wrapnilchk":
		f.regs[v] = f.reg(args[0])
	default:
		f.opaque(v)
	}
}

// wait records that the function may hold up a copy.
func (f *function) wait(why string) { f.waitAs(stream.Controls, why) }

func (f *function) waitAs(use stream.Use, why string) *draft {
	d := f.emit(ir.Wait, always)
	d.N, d.Ref.Name = int32(use), why
	return d
}

// waitIn records a call of a function that waits.
func (f *function) waitIn(callee ir.Ref) {
	d := f.waitAs(known.WaitUse(callee), known.WaitReason(callee))
	if known.ChecksContext(callee) {
		d.Flags |= ir.Cancels
	}
}

// dials reports whether a call has the form of a Dial or an Accept.
func dials(call *ssa.CallCommon) bool {
	sig := call.Signature()
	isAddress := func(v *types.Var) bool { return v.Type() == types.Typ[types.String] }
	return shape.Is(sig.Results().At(0).Type(), known.Conn.Decl) &&
		(call.IsInvoke() && call.Method.Name() == "Accept" || slices.ContainsFunc(slices.Collect(sig.Params().Variables()), isAddress))
}
