package lower

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// Variables, fields, and what is loaded from and stored to them.

func (f *function) alloc(v *ssa.Alloc) {
	d := f.compute(v, ir.Alloc)
	if !f.Shapes.Carries(v.Type()) { // no message will point to it
		d.pos = token.NoPos
	}
	if isSetOnce(v) {
		d.Flags |= ir.SetOnce
	}
}

// load computes v from its address.
func (f *function) load(v ssa.Value, addr ir.Reg) {
	if d := f.compute(v, ir.Load, addr); isAggregate(v.Type()) {
		d.Flags |= ir.Whole
	}
}

func isStoredTo(addr ssa.Value) bool {
	for _, use := range *addr.Referrers() {
		if store, ok := use.(*ssa.Store); ok && store.Addr == addr {
			return true
		}
	}
	return false
}

// fieldAddr returns the address of a field, or 0 if it is of no interest.
func (f *function) fieldAddr(v, x ssa.Value, index int) ir.Reg {
	s := structOf(x.Type())
	if s == nil {
		return 0
	}
	field := s.Field(index)
	if f.Shapes.IsStd(field.Pkg()) {
		if field.Embedded() && !field.Exported() && v != nil {
			f.regs[v] = f.reg(x) // the receiver of a method that *net.TCPConn promotes
			return 0
		}
		if !known.FollowedField(field.Name()) && !f.Shapes.Carries(field.Type()) {
			return 0
		}
	}
	if f.reg(x) == 0 && !f.Shapes.Carries(field.Type()) && !f.Shapes.Traced(field.Type()) {
		return 0
	}
	d := f.compute(v, ir.FieldOf, f.reg(x))
	f.traced[d.Dst] = f.Shapes.Traced(field.Type())
	d.N, d.typ = int32(index), x.Type()
	return d.Dst
}

// store lowers an assignment through an address. A package variable counts only if it may hold a stream.
func (f *function) store(v *ssa.Store) {
	f.noteStore(v)
	f.noteRewrite(v.Addr)
	addr := f.reg(v.Addr)
	if addr == 0 || shape.IsError(v.Val.Type()) {
		return
	}
	if _, global := v.Addr.(*ssa.Global); global && !f.Shapes.Carries(v.Val.Type()) && !f.Shapes.Traced(v.Val.Type()) {
		return
	}
	d := f.change(ir.Store, v.Addr, addr, f.passed(v.Val))
	d.from = v.Addr
	if isAggregate(v.Val.Type()) {
		d.Flags |= ir.Whole
	}
	if f.isOpaqueStream(v.Val.Type()) { // *out = *other
		d.typ = v.Addr.Type()
	}
}

// isOpaqueStream reports whether t is a standard struct like os.File: a stream whose state only its model knows.
func (f *function) isOpaqueStream(t types.Type) bool {
	s, isStruct := t.Underlying().(*types.Struct)
	if !isStruct || !f.Shapes.Streams(t) {
		return false
	}
	for field := range s.Fields() {
		if field.Exported() || !f.Shapes.IsStd(field.Pkg()) {
			return false
		}
	}
	return true
}

// change emits an instruction that writes through addr. It is dropped if that
// is a variable of this function which nothing of interest reads.
func (f *function) change(op ir.Op, addr ssa.Value, args ...ir.Reg) *draft {
	d := f.emit(op, always, args...)
	if root := rootOf(addr); isLocal(root) {
		d.keep, d.base = ifUsed, f.reg(root)
	} else {
		d.Flags |= ir.Late
	}
	return d
}

// rootOf returns the value that an address is computed from.
func rootOf(addr ssa.Value) ssa.Value {
	for {
		switch v := addr.(type) {
		case *ssa.FieldAddr:
			addr = v.X
		case *ssa.IndexAddr:
			addr = v.X
		case *ssa.Slice:
			addr = v.X
		default:
			return addr
		}
	}
}

// isLocal reports whether the function itself makes the variable or container root.
func isLocal(root ssa.Value) bool {
	switch root.(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap, *ssa.MakeChan:
		return true
	}
	return false
}
