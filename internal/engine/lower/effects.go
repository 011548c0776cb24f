package lower

import (
	goconstant "go/constant"
	"go/token"
	"go/types"
	"net/textproto"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// What a function does with the bytes that it is given, and to the state around it.

// traceBytes finds the values that may be a byte slice from the caller.
func (f *function) traceBytes() {
	for _, p := range f.ssa.Params {
		if shape.IsBytes(p.Type()) {
			f.markBytes(p)
		}
	}
	for _, v := range f.ssa.FreeVars {
		if ptr, ok := v.Type().(*types.Pointer); ok && shape.IsBytes(ptr.Elem()) {
			f.markBytes(v)
		}
	}
}

func (f *function) markBytes(v ssa.Value) {
	if f.bytes[v] {
		return
	}
	f.bytes[v] = true
	for _, use := range *v.Referrers() {
		switch use := use.(type) {
		case *ssa.Slice, *ssa.Phi, *ssa.ChangeType, *ssa.UnOp:
			f.markBytes(use.(ssa.Value))
		case *ssa.Store:
			if variable, ok := use.Addr.(*ssa.Alloc); ok {
				f.markBytes(variable)
			}
		case *ssa.Call:
			if _, builtin := use.Call.Value.(*ssa.Builtin); !builtin && shape.IsBytes(use.Type()) {
				f.markBytes(use)
			}
		}
	}
}

// noteBytes records each use of the caller's bytes other than passing them on or asking their length.
func (f *function) noteBytes(instr ssa.Instruction) {
	if len(f.bytes) == 0 {
		return
	}
	switch v := instr.(type) {
	case *ssa.Slice, *ssa.Phi, *ssa.ChangeType, *ssa.UnOp, *ssa.BinOp, *ssa.Return, *ssa.MakeClosure:
		return
	case *ssa.Store:
		if f.bytes[v.Addr] {
			return
		}
	case ssa.CallInstruction:
		common := v.Common()
		builtin, ok := common.Value.(*ssa.Builtin)
		if !ok || builtin.Name() == "len" || builtin.Name() == "cap" {
			return
		}
		if builtin.Name() == "copy" && f.bytes[common.Args[0]] && !f.bytes[common.Args[1]] {
			f.emit(ir.Fill, always, f.reg(common.Args[0]))
			return
		}
	}
	var buffer [8]*ssa.Value
	for _, operand := range instr.Operands(buffer[:0]) {
		if f.bytes[*operand] {
			f.emit(ir.Inspect, always, f.reg(*operand))
		}
	}
}

// noteStore records a change to state that outlasts the call.
func (f *function) noteStore(store *ssa.Store) {
	if field, ok := store.Addr.(*ssa.FieldAddr); !f.detailed || isLocal(rootOf(store.Addr)) || ok && shape.Is(field.X.Type(), known.LimitType) {
		return
	}
	name := variableName(store.Addr)
	sum, _ := store.Val.(*ssa.BinOp)
	_, constant := store.Val.(*ssa.Const)
	op := ir.Notify
	switch {
	case constant:
		op = ir.Latch
	case sum != nil && (sum.Op == token.ADD || sum.Op == token.SUB) && (loads(sum.X, name) || loads(sum.Y, name)):
		op = ir.Count
	}
	change := f.emit(op, always)
	if change.Ref.Name = name; op != ir.Notify && f.isUnread(store.Addr) {
		change.Flags |= ir.Unread
	}
	if op == ir.Count {
		markTally(change, sum.Y)
	}
}

// markTally notes whether a count moves by a constant.
func markTally(count *draft, step ssa.Value) {
	if _, constant := step.(*ssa.Const); constant {
		count.Flags |= ir.Tally
	}
}

func (f *function) isUnread(addr ssa.Value) bool {
	field, ok := addr.(*ssa.FieldAddr)
	return ok && structOf(field.X.Type()) != nil && f.IsUnread(structOf(field.X.Type()).Field(field.Field))
}

func loads(v ssa.Value, name string) bool {
	load, ok := v.(*ssa.UnOp)
	return ok && load.Op == token.MUL && variableName(load.X) == name
}

// noteAtomic records a call into sync/atomic, and reports whether it is one.
func (f *function) noteAtomic(c *callee, args []ssa.Value) bool {
	if !known.IsAtomic(c.ref) || len(args) == 0 || !f.detailed {
		return false
	}
	_, constant := args[len(args)-1].(*ssa.Const)
	switch name := variableName(args[0]); {
	case strings.Contains(c.ref.Name, "Load"):
	case strings.Contains(c.ref.Name, "Add"):
		count := f.emit(ir.Count, always)
		count.Ref.Name = name
		markTally(count, args[len(args)-1])
	case constant:
		f.emit(ir.Latch, always).Ref.Name = name
	default:
		f.emit(ir.Notify, always).Ref.Name = name
	}
	return true
}

// noteReport records a call that is not followed, and is told how many bytes a Read or Write moved.
func (f *function) noteReport(call *ssa.CallCommon) {
	if !f.detailed || !slices.ContainsFunc(call.Args, f.isCount) {
		return
	}
	told := call.Value
	if _, static := told.(*ssa.Function); static {
		told = call.Args[0]
	}
	f.emit(ir.Count, always).Ref.Name = variableName(told)
}

// noteHook records a call, for its effect alone, of a function that a field holds.
func (f *function) noteHook(call *ssa.CallCommon) {
	if f.detailed && call.Signature().Results().Len() == 0 && isInField(call.Value) {
		f.emit(ir.Hook, always).Ref.Name = variableName(call.Value)
	}
}

// isInField reports whether v is loaded from a field, or from an element of one.
func isInField(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.UnOp:
		return isInField(v.X)
	case *ssa.IndexAddr:
		return isInField(v.X)
	case *ssa.FieldAddr, *ssa.Field:
		return true
	}
	return false
}

// noteUnset records that a constant key is deleted from a header.
func (f *function) noteUnset(key ssa.Value) {
	if name, ok := textOf(key); ok && f.detailed {
		f.emit(ir.Unset, always).Ref.Name = textproto.CanonicalMIMEHeaderKey(name)
	}
}

// textOf returns the text of v, if it is a constant string.
func textOf(v ssa.Value) (string, bool) {
	c, ok := v.(*ssa.Const)
	if !ok || c.Value == nil || c.Value.Kind() != goconstant.String {
		return "", false
	}
	return goconstant.StringVal(c.Value), true
}

func (f *function) isCount(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Convert:
		return f.isCount(v.X)
	case *ssa.Parameter: // of the function that an opt-in method returns
		method := v.Parent().Parent()
		return method != nil && known.IsOptIn(method.Name())
	case *ssa.Extract:
		call, ok := v.Tuple.(*ssa.Call)
		return ok && v.Index == 0 && isInteger(v.Type()) && slices.ContainsFunc(call.Call.Args, f.isBytes)
	}
	return false
}

// noteSend records a send on a channel. One that carries no data takes a token, and so waits.
func (f *function) noteSend(channel ssa.Value) {
	if isToken(channel) {
		f.wait("waits on a channel")
	} else if f.detailed {
		f.emit(ir.Notify, always)
	}
}

func isToken(channel ssa.Value) bool {
	s, ok := elemOf(channel.Type()).(*types.Struct)
	return ok && s.NumFields() == 0
}

// variableName returns the name that a reader of the source knows an address by.
func variableName(addr ssa.Value) string {
	switch v := addr.(type) {
	case *ssa.FieldAddr:
		if s := structOf(v.X.Type()); s != nil {
			return s.Field(v.Field).Name()
		}
	case *ssa.Field:
		if s := structOf(v.X.Type()); s != nil {
			return s.Field(v.Field).Name()
		}
	case *ssa.UnOp:
		return variableName(v.X)
	case *ssa.IndexAddr:
		return variableName(v.X)
	case *ssa.Global, *ssa.FreeVar, *ssa.Parameter:
		return v.Name()
	}
	return "a variable"
}

// noteBoxing records which of its own types the package puts in its own interfaces.
func (f *function) noteBoxing(v *ssa.MakeInterface) {
	iface, concrete := shape.Named(v.Type()), shape.Named(v.X.Type())
	if iface == nil || concrete == nil || iface.Obj().Pkg() != f.Selection.Types || !f.Shapes.Carries(iface) {
		return
	}
	boxing := ir.Boxing{Interface: iface.Obj().Name(), Type: f.typeIndex(v.X.Type(), true)}
	for _, have := range f.Boxings {
		if have == boxing {
			return
		}
	}
	f.Boxings = append(f.Boxings, boxing)
}
