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
)

// call lowers a call, a go statement or a defer statement.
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
	if call, ok := instr.(*ssa.Call); ok && slices.ContainsFunc(common.Args, f.isBytes) && f.isScattered(call) {
		f.emitDemand(scatters)
	}
	method := calledFunc(common)
	switch static := common.StaticCallee(); {
	case common.IsInvoke():
		f.invoke(instr, method)
	case method == nil || len(static.FreeVars) > 0: // a function value, a literal or a method value
		f.noteReport(common)
		f.noteHook(common)
		f.emitCall(instr, ir.Dynamic, ir.Ref{}, f.operands([]ir.Reg{f.reg(common.Value)}, common.Args, false))
	case shape.IsIO(method) || shape.IsAbstract(method):
		// A concrete stream is a layer like any other.
		receiver := f.boxed(receiverOf(instr))
		f.emitCall(instr, ir.Invoke, ir.Ref{Name: method.Name()}, f.operands([]ir.Reg{receiver}, common.Args[1:], false))
	default:
		f.static(instr, f.callee(method), static)
	}
}

// operands appends those of some arguments to regs. A generic callee gets each stream with its type attached.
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

// invoke lowers a call of an interface's method.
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
		f.emitDemand(waitIn(c.ref))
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

// modelled lowers a call of a function that the later stages have a model of.
func (f *function) modelled(instr ssa.CallInstruction, c *callee) {
	args := instr.Common().Args
	regs := f.operands(make([]ir.Reg, 0, 8), args, false)
	if c.model.Model == known.OpenFlags {
		regs[c.model.Arg+1] = f.openFlags(calledFunc(instr.Common()).Pkg(), regs[c.model.Arg+1])
	}
	if c.model.Model == known.DelHeader {
		f.noteUnset(args[c.model.Arg])
	}
	if c.model.Model == known.Format || c.model.Model == known.Exit {
		f.passOut(args)
		regs = regs[:min(1, len(regs))] // the model reads only the format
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

// openFlags returns the access mode and the bit O_APPEND of a file's flags. That bit differs
// between systems, so it is picked out while the constant of the target's package os is at hand.
func (f *function) openFlags(os *types.Package, flags ir.Reg) ir.Reg {
	bit := int64(known.LinuxAppend) // export data need not have it
	if flag, ok := os.Scope().Lookup("O_APPEND").(*types.Const); ok {
		bit, _ = goconstant.Int64Val(flag.Val())
	}
	d := f.compute(nil, ir.Binary, flags, f.integer(bit|known.AccessMode))
	d.Operator = ir.And
	return d.Dst
}

// emitCall adds the draft of a call, with the flags that its types give it.
func (f *function) emitCall(instr ssa.CallInstruction, op ir.Op, ref ir.Ref, regs []ir.Reg) *draft {
	d := f.emit(op, always, regs...)
	common := instr.Common()
	d.Ref, d.pos, d.Flags = ref, common.Pos(), f.argumentFlags(common)
	switch v := instr.(type) {
	case *ssa.Go:
		d.Flags |= ir.Go
	case *ssa.Defer:
		d.Flags |= ir.Defer
	case *ssa.Call:
		if n := common.Signature().Results().Len(); n > 0 && op != ir.Opaque {
			d.N, d.Dst, d.from = int32(n), f.define(v, n), v
			d.Flags |= f.resultFlags(v, op)
		}
	}
	return d
}

func (f *function) argumentFlags(call *ssa.CallCommon) (flags ir.Flags) {
	for i, arg := range call.Args {
		isReceiver := i == 0 && !call.IsInvoke() && call.Signature().Recv() != nil
		carries := f.Shapes.Carries(arg.Type())
		if carries && !isReceiver {
			flags |= ir.Joins
		}
		basic, _ := arg.Type().Underlying().(*types.Basic)
		if mayBePath := basic != nil && basic.Kind() == types.String; mayBePath || carries {
			flags |= ir.Handed
		}
	}
	return flags
}

// resultFlags returns the flags of a call that has results.
func (f *function) resultFlags(call *ssa.Call, op ir.Op) (flags ir.Flags) {
	results := call.Call.Signature().Results()
	first, last := results.At(0).Type(), results.At(results.Len()-1).Type()
	if classOf(first) != ir.Signature && f.Shapes.Streams(first) {
		flags |= ir.Opens
	}
	if op != ir.Call && dials(call.Common()) {
		flags |= ir.Dials
	}
	mayRefuse := shape.IsError(last) || last == types.Typ[types.Bool]
	if mayRefuse && len(*call.Referrers()) > 0 {
		flags |= ir.Fallible | errorFlags(call)
	}
	return flags
}

// dials reports whether a call has the form of a Dial or an Accept.
func dials(call *ssa.CallCommon) bool {
	sig := call.Signature()
	isAddress := func(v *types.Var) bool { return v.Type() == types.Typ[types.String] }
	if !shape.Is(sig.Results().At(0).Type(), known.Conn.Decl) {
		return false
	}
	accepts := call.IsInvoke() && call.Method.Name() == "Accept"
	return accepts || slices.ContainsFunc(slices.Collect(sig.Params().Variables()), isAddress)
}
