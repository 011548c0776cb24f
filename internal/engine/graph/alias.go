package graph

import "github.com/zcvet/zcvet/internal/engine/ir"

// A load may see only the store before it if the variable has no other name in between. In
//
//	x.r = f; y.r = counted(f); io.Copy(c, x.r)
//
// x and y may point to one struct.

// aliases tells whether a variable may be one that a stretch of code has stored to.
type aliases struct {
	fn     *ir.Func
	named  map[ir.Reg]bool // the addresses of the function's variables, and of elements
	stored map[aliasClass]variable
}

// An aliasClass is the index of a field, whose variables may all be the same, or one of these.
type aliasClass int32

const (
	byName    aliasClass = -1 // no two are the same
	byPointer aliasClass = -2 // it may be any variable
)

func (a *aliases) note(in *ir.Instr) {
	if in.Op == ir.Alloc || in.Op == ir.Elem {
		if a.named == nil {
			a.named = map[ir.Reg]bool{}
		}
		a.named[in.Dst] = true
	}
}

func (a *aliases) classOf(v variable) aliasClass {
	free := int(v.base) - 1 - len(a.fn.Params)
	isCaptured := free >= 0 && free < int(a.fn.Free)
	switch {
	case v.field != whole:
		return aliasClass(v.field)
	case v.base < 0 || a.named[v.base] || isCaptured:
		return byName
	}
	return byPointer
}

func (a *aliases) add(v variable) {
	if a.stored == nil {
		a.stored = map[aliasClass]variable{}
	}
	a.stored[a.classOf(v)] = v
}

// mayHave reports whether v may have been stored to under another name.
func (a *aliases) mayHave(v variable) bool {
	if pointer, ok := a.stored[byPointer]; ok {
		return pointer != v
	}
	class := a.classOf(v)
	other, ok := a.stored[class]
	if class == byPointer {
		return len(a.stored) > 0
	}
	return ok && class != byName && other != v
}
