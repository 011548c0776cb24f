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
	isModelled := known.FollowedMethod(c.ref.Pkg, c.ref.Name) || shape.Sends(method)
	hasStreams := f.Shapes.Carries(common.Value.Type()) || c.carries
	tellsOfWrapper := f.detailed && !c.std || slices.ContainsFunc(common.Args, f.isBytes)
	if !isModelled && !hasStreams && !tellsOfWrapper {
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

// static lowers a call of a declared function: as its model, as a call of its summary, or as what is left of any other.
func (f *function) static(instr ssa.CallInstruction, c *callee, fn *ssa.Function) {
	common, model := instr.Common(), c.model.Model
	generic := fn.Origin() != nil
	carries := c.carries
	if generic { // only the instance says whether a T is a stream
		isCarrier := func(v ssa.Value) bool { return f.Shapes.Carries(v.Type()) }
		carries = f.Shapes.Carries(common.Signature()) || slices.ContainsFunc(common.Args, isCarrier)
	}
	changesHeader := model == known.SetHeader || model == known.DelHeader
	isInit := strings.HasPrefix(fn.Name(), "init#")
	switch {
	case f.askPath(instr, c):
	case changesHeader && isRequestHeader(common.Args[0]): // r.Header.Set(k, v) frames no reply
	case model == known.Put && !f.holdsStream(common.Args[len(common.Args)-1]): // hits.Store(name, 1)
		f.opaqueCall(instr, c)
	case model != 0 && (!generic || carries):
		f.modelled(instr, c)
	case isInit, c.built && (carries || f.mattersWithoutStreams(common, c, generic)):
		f.emitCall(instr, ir.Call, f.refOf(fn), f.operands(make([]ir.Reg, 0, 8), common.Args, generic))
	default:
		f.opaqueCall(instr, c)
	}
}

// mattersWithoutStreams reports whether to follow a call of a function that has a summary, but no stream in its type.
func (f *function) mattersWithoutStreams(call *ssa.CallCommon, c *callee, generic bool) bool {
	switch {
	case c.leads: // backup.Run(from, to string) makes a copy
	case c.near: // output.EnableColor() may wrap a package variable
	case c.ref.Pkg == f.Path && (f.detailed || !generic): // the same, unless it is only a set of strings
	case f.passesAny(call): // registry.Put(name, conn)
	case slices.ContainsFunc(call.Args, f.isBytes): // checksum.Update(p), in a Read
	case slices.ContainsFunc(call.Args, isHeader): // cors.Allow(w.Header()) may set a length
	case shape.TestsRequest(call.Signature()): // if isAPI(r) { w = recorded(w) }
	default:
		return false
	}
	return true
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
		d.Operator, regs[c.model.Arg+1] = ir.And, d.Dst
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
		isReceiver := i == 0 && !common.IsInvoke() && common.Signature().Recv() != nil
		if !isReceiver && f.Shapes.Carries(arg.Type()) {
			d.Flags |= ir.Joins
		}
		if b, ok := arg.Type().Underlying().(*types.Basic); ok && b.Kind() == types.String || f.Shapes.Carries(arg.Type()) {
			d.Flags |= ir.Handed
		}
	}
	return d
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
