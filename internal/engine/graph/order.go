package graph

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// The graph ignores the order of statements, except in straight-line code, and for a variable that is wrapped in place:
//
//	s.h = mux
//	if logging { s.h = logged(s.h) }
//	if files { s.h = static(s.h) }
//
// If each load saw every store, logged would seem to lie outside static, and each outside
// itself. So such a load sees only the stores that lead to it, if nothing else can come between.

// A variable is a field of the struct that base points to, or the whole of what it points to.
type variable struct {
	base  ir.Reg
	field int32
}

const whole = -1

// addresses holds the variables of the registers that point to a field.
type addresses map[ir.Reg]variable

func (a addresses) of(address ir.Reg) variable {
	if v, ok := a[address]; ok {
		return v
	}
	return variable{address, whole}
}

func (a *addresses) note(in *ir.Instr) {
	if in.Op == ir.FieldOf && in.Args[0] != 0 {
		if *a == nil {
			*a = addresses{}
		}
		(*a)[in.Dst] = variable{in.Args[0], in.N}
	}
}

// A storeOrder adds the blocks of one function, in their order.
type storeOrder struct {
	*builder
	addresses addresses
	aliases   aliases
	held      []*ir.Instr             // the stores since the last flush,
	latest    map[variable]*ir.Instr  // and the latest of them to each variable
	preds     [][]int32               // by block
	atStart   map[blockVariable]*Node // nil where the function's own stores do not settle it
}

type blockVariable struct {
	block int32
	variable
}

// block adds straight-line code. There a load sees the store before it, and only a
// variable's last store counts: after "l = count(l); l = tls(l)" no one sees the plain listener.
func (o *storeOrder) block(index int32) {
	instrs := o.fn.Blocks[index].Instrs
	last := o.lastStores(instrs)
	for i := range instrs {
		in := &instrs[i]
		if !isAccess(in) {
			if storesUnseen(in) || in.Op.IsCall() && !o.onlyWraps(in) {
				o.flush()
			}
			o.instr(in)
			continue
		}
		v := o.addresses.of(in.Args[0])
		if mayHoldStream := in.Args[0] < 0 || o.fn.Traced[in.Args[0]]; mayHoldStream {
			if o.aliases.mayHave(v) {
				o.flush()
			}
			if in.Op == ir.Store {
				o.aliases.add(v)
			}
		}
		switch {
		case in.Op == ir.Store:
			o.hold(v, in)
		case o.latest[v] != nil:
			o.loadFrom(o.operand(o.latest[v].Args[1]), in)
		case last[v] > i:
			o.loadToReplace(index, i)
		default:
			o.instr(in)
		}
	}
	o.flush()
}

// isAccess reports whether an instruction loads or stores through an address that is followed.
func isAccess(in *ir.Instr) bool {
	return (in.Op == ir.Store || in.Op == ir.Load) && in.Args[0] != 0
}

// lastStores notes the addresses that a block computes, and returns the position of its last store to each variable.
func (o *storeOrder) lastStores(instrs []ir.Instr) (last map[variable]int) {
	for i := range instrs {
		in := &instrs[i]
		o.aliases.note(in)
		o.addresses.note(in)
		if in.Op == ir.Store {
			if last == nil {
				last = map[variable]int{}
			}
			last[o.addresses.of(in.Args[0])] = i
		}
	}
	return last
}

// hold keeps a store back, since another may replace it before any other code can see it.
func (o *storeOrder) hold(v variable, store *ir.Instr) {
	if o.latest == nil {
		o.latest = map[variable]*ir.Instr{}
	}
	o.latest[v], o.held = store, append(o.held, store)
}

// flush adds the latest store that is held for each variable.
func (o *storeOrder) flush() {
	for _, in := range o.held {
		if o.latest[o.addresses.of(in.Args[0])] == in {
			o.assign(in)
		}
	}
	o.held, o.latest, o.aliases.stored = o.held[:0], nil, nil
}

// storesUnseen reports whether an instruction, though no call that is followed, may store to any variable.
func storesUnseen(in *ir.Instr) bool {
	return in.Op == ir.Overwrite || in.Op == ir.Defers || in.Flags&ir.CallsBack != 0
}

// loadToReplace adds instruction i of a block, which loads a variable that the block goes on to store to.
func (o *storeOrder) loadToReplace(block int32, i int) {
	in := &o.fn.Blocks[block].Instrs[i]
	if o.proc.reg(in.Dst) != nil {
		if held := o.before(block, i, o.addresses.of(in.Args[0])); held != nil {
			o.loadFrom(held, in)
			return
		}
	}
	o.instr(in)
}

// loadFrom adds a load whose function has settled what it sees, but for any stray store.
func (o *storeOrder) loadFrom(held *Node, in *ir.Instr) {
	if dst := o.proc.reg(in.Dst); dst != nil {
		o.flow(held, dst)
		o.settled = append(o.settled, settledLoad{o.operand(in.Args[0]), dst})
	}
}

// before returns what v holds before instruction i of a block, or nil if the function's own stores do not settle that.
func (o *storeOrder) before(block int32, i int, v variable) *Node {
	instrs := o.fn.Blocks[block].Instrs
	for i--; i >= 0; i-- {
		switch in := &instrs[i]; {
		case in.Op == ir.Store:
			if stored := o.addresses.of(in.Args[0]); stored == v {
				held := &Node{proc: o.proc}
				o.flow(o.operand(in.Args[1]), held)
				return held
			} else if stored.field == v.field || stored.field == whole || v.field == whole {
				return nil // it may be the same variable
			}
		case storesUnseen(in), in.Op.IsCall() && !o.onlyBuilds(in, bound.BuildDepth):
			return nil
		}
	}
	key := blockVariable{block, v}
	held, ok := o.atStart[key]
	if !ok {
		held = o.joined(block, v)
		o.atStart[key] = held
	}
	return held
}

// joined returns what v holds at the start of a block.
func (o *storeOrder) joined(block int32, v variable) *Node {
	if o.preds == nil {
		o.preds, o.atStart = make([][]int32, len(o.fn.Blocks)), map[blockVariable]*Node{}
		for from, b := range o.fn.Blocks {
			for _, edge := range b.Edges {
				o.preds[edge.To] = append(o.preds[edge.To], int32(from))
			}
		}
	}
	preds := o.preds[block]
	if len(preds) == 0 || slices.Max(preds) >= block { // the entry, or the head of a loop
		return nil
	}
	joined := &Node{proc: o.proc}
	for _, pred := range preds {
		held := o.before(pred, len(o.fn.Blocks[pred].Instrs), v)
		if held == nil {
			return nil
		}
		o.flow(held, joined)
	}
	return joined
}

// isPureOr reports whether a call is static, and of a pure function of the standard library or of one that accept takes.
func (b *builder) isPureOr(call *ir.Instr, accept func(*ir.Func) bool) bool {
	if call.Op != ir.Call {
		return false
	}
	if f, ok := known.Lookup(call.Ref.Pkg, call.Ref.Name); ok {
		return f.Model.Pure()
	}
	fn := ir.Lookup(b.program, call.Ref)
	return fn != nil && accept(fn)
}

// onlyWraps reports whether a call cannot look at the caller's variables.
func (b *builder) onlyWraps(call *ir.Instr) bool {
	return b.isPureOr(call, func(fn *ir.Func) bool { return fn.Construct && fn.Results == 1 })
}

// onlyBuilds reports whether a call stores to nothing but what it allocates.
func (b *builder) onlyBuilds(call *ir.Instr, depth int) bool {
	return depth > 0 && b.isPureOr(call, func(fn *ir.Func) bool {
		fresh := map[ir.Reg]bool{}
		for in := range fn.Instrs() {
			switch {
			case in.Op == ir.Alloc || in.Op == ir.FieldOf && fresh[in.Args[0]]:
				fresh[in.Dst] = true
			case in.Op == ir.Store && !fresh[in.Args[0]], in.Op.IsCall() && !b.onlyBuilds(in, depth-1):
				return false
			}
		}
		return true
	})
}
