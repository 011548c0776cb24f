package lower

import (
	"go/types"
	"net/textproto"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// The values of a header are slices, which summaries do not follow. Whoever has one can edit the header:
//
//	w.Header()["Content-Length"][0] = ""
//
// So a header escapes where one is taken out of it, unless that is evidently only read.

// noteHeaderValues lets a header escape if instr takes values out of it that may be edited, and that may frame a message.
func (f *function) noteHeaderValues(instr ssa.Instruction) {
	var header, key ssa.Value // with no key, it may be any
	switch v := instr.(type) {
	case *ssa.Lookup:
		header, key = v.X, v.Index
	case *ssa.Next:
		header = v.Iter.(*ssa.Range).X
	case *ssa.Call:
		if fn := calledFunc(v.Common()); fn != nil && f.callee(fn).model.Model == known.ReadHeader && isTextList(v.Type()) {
			header, key = v.Call.Args[0], v.Call.Args[len(v.Call.Args)-1]
		}
	}
	if header == nil || !isTextList(elemOf(header.Type())) { // a conversion may have hidden its type
		return
	}
	name, isConstant := textOf(key)
	mayFrame := !isConstant || slices.Contains(known.FramingKeys, textproto.CanonicalMIMEHeaderKey(name))
	if mayFrame && !f.isOnlyRead(instr.(ssa.Value)) {
		f.escape(f.regs[header], ir.Shared)
	}
}

// isTextList reports whether t, which may be nil, is a []string.
func isTextList(t types.Type) bool {
	if t == nil {
		return false
	}
	slice, ok := t.Underlying().(*types.Slice)
	return ok && slice.Elem() == types.Typ[types.String]
}

// isOnlyRead reports whether no use of a []string, or of a tuple with one, changes or keeps it.
func (f *function) isOnlyRead(list ssa.Value) bool {
	onlyReads := func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.BinOp:
			return true
		case *ssa.Extract:
			return !isTextList(use.Type()) || f.isOnlyRead(use)
		case *ssa.IndexAddr:
			return onlyLoad(use, *use.Referrers())
		case *ssa.Call:
			if isBuiltin(use, "append", "copy") {
				return use.Call.Args[0] != list
			}
			// A function that returns a slice may return this one.
			return classOf(use.Type()) == ir.Scalar && (isBuiltin(use, "len", "cap") || f.keepsElements(calledFunc(use.Common())))
		}
		return false
	}
	return !slices.ContainsFunc(*list.Referrers(), func(use ssa.Instruction) bool { return !onlyReads(use) })
}

// keepsElements reports whether fn, which may be nil, is a standard function that changes no slice which it is given.
func (f *function) keepsElements(fn *types.Func) bool {
	if fn == nil || !f.Shapes.IsStd(fn.Pkg()) {
		return false
	}
	ref := shape.RefOf(fn)
	return ref.Pkg == "strings" || known.KeepsStreams(ref)
}

// deleteKey lowers the removal of a key from a header's map.
func (f *function) deleteKey(header, key ssa.Value) {
	f.noteUnset(key)
	f.emit(ir.Call, always, f.reg(header), f.reg(key)).Ref = known.HeaderDelete
}

func isHeader(v ssa.Value) bool { return shape.Is(v.Type(), known.HeaderType) }

// soleElement returns the x of a literal []T{x} that has just one use, and so cannot be edited later. Otherwise it returns nil.
func soleElement(v ssa.Value) ssa.Value {
	all := elementsOf(v)
	if len(all) != 1 || len(*v.Referrers()) != 1 {
		return nil
	}
	const ownUses = 2 // of its array: to set the element, and to make the slice
	if len(*v.(*ssa.Slice).X.Referrers()) != ownUses {
		return nil
	}
	return all[0]
}
