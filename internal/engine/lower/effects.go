package lower

import (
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

// What a function does with the bytes that it is given, and to the state around it. These instructions change no value.
// Package wrapper watches them to tell what a Read or Write is for:
//
//	n, err := c.r.Read(p)
//	c.total += n        // Count total
//	c.started = true    // Latch started
//	c.last = p[n-1]     // Inspect p, and Notify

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

// markBytes marks v, and all that may share its array.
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
	if call, ok := instr.(*ssa.Call); ok && isBuiltin(call, "copy") {
		if to, from := call.Call.Args[0], call.Call.Args[1]; f.bytes[to] && !f.bytes[from] {
			f.emit(ir.Fill, always, f.reg(to))
			return
		}
	}
	for _, bytes := range inspected(instr, f.isBytes) {
		f.emit(ir.Inspect, always, f.reg(bytes))
	}
}

// noteStore records a change to state that outlasts the call.
func (f *function) noteStore(store *ssa.Store) {
	if !f.detailed || isLocal(rootOf(store.Addr)) {
		return
	}
	if field, ok := store.Addr.(*ssa.FieldAddr); ok && shape.Is(field.X.Type(), known.LimitType) {
		return // a WriteTo or ReadFrom that spends its argument's limit does only what a Read of that would
	}
	name := variableName(store.Addr)
	step := stepOf(store.Val, name)
	op := ir.Notify
	if isConst(store.Val) {
		op = ir.Latch
	} else if step != nil {
		op = ir.Count
	}
	change := f.emit(op, always)
	change.Ref.Name = name
	if op != ir.Notify && f.isUnread(store.Addr) {
		change.Flags |= ir.Unread
	}
	if op == ir.Count {
		markTally(change, step)
	}
}

// stepOf returns the second operand of v, if that is a sum or a difference with the variable of some name. Otherwise it returns nil.
func stepOf(v ssa.Value, name string) ssa.Value {
	sum, ok := v.(*ssa.BinOp)
	if !ok || sum.Op != token.ADD && sum.Op != token.SUB {
		return nil
	}
	if !loads(sum.X, name) && !loads(sum.Y, name) {
		return nil
	}
	return sum.Y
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

// isCount reports whether v is the number of bytes that a call has moved.
func (f *function) isCount(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Convert:
		return f.isCount(v.X)
	case *ssa.Parameter: // of the function that an opt-in method returns
		method := v.Parent().Parent()
		return method != nil && known.IsOptIn(method.Name())
	case *ssa.Extract:
		call, ok := v.Tuple.(*ssa.Call)
		isFirstInteger := v.Index == 0 && isInteger(v.Type())
		return ok && isFirstInteger && slices.ContainsFunc(call.Call.Args, f.isBytes)
	}
	return false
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
