package graph

import (
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A builder adds the edges and rules of one function.
type builder struct {
	*Graph
	proc *Proc
	fn   *ir.Func
	// The registers that hold a field's address. Most loads and stores go through one, and need no rule.
	fieldAt map[ir.Reg]*Label
	// Those that hold the address of a standard field, by its name.
	stdFieldAt map[ir.Reg]string
}

// build adds the instructions of a function that has been reached.
func (g *Graph) build(p *Proc) {
	b := builder{g, p, p.Func, map[ir.Reg]*Label{}, map[ir.Reg]string{}}
	stores := storeOrder{builder: &b, aliases: aliases{fn: b.fn}}
	for i := range b.fn.Blocks {
		stores.block(int32(i))
	}
	for _, block := range b.fn.Blocks {
		for _, edge := range block.Edges {
			for _, move := range edge.Moves {
				if dst := p.reg(move.Dst); dst != nil {
					g.flow(b.operand(move.Src), dst)
				}
			}
		}
	}
	for _, c := range b.fn.Consts {
		if c.Kind == ir.Function {
			b.madeAt(c.Ref, ir.Place{Func: b.fn, Span: b.fn.Span})
		}
	}
}

// madeAt reaches a function that is used as a value, since code that the graph does not follow may call it.
func (g *Graph) madeAt(ref ir.Ref, at ir.Place) *Proc {
	fn := ir.Lookup(g.program, ref)
	if fn == nil {
		return nil
	}
	p := g.reach(fn)
	p.makers = append(p.makers, at)
	return p
}

// operand returns the node of an operand, or nil for a constant or a register that is not traced.
func (b *builder) operand(r ir.Reg) *Node {
	switch {
	case r == 0:
		return b.top
	case r > 0:
		if cell := b.fieldAt[r]; cell != nil && b.proc.reg(r) != nil {
			b.add(b.proc.reg(r), cell)
		}
		return b.proc.reg(r)
	}
	switch c := &b.fn.Consts[^r]; c.Kind {
	case ir.Function:
		if b.funcs[c.Ref] == nil {
			b.funcs[c.Ref] = b.newLabel(Label{Kind: Func, Ref: c.Ref})
		}
		return b.holding(b.funcs[c.Ref])
	case ir.Global:
		return b.holding(b.fieldOf(r))
	}
	return nil
}

// fieldOf returns the field or package variable whose address r is, or nil.
func (b *builder) fieldOf(r ir.Reg) *Label {
	if r < 0 && b.fn.Consts[^r].Kind == ir.Global {
		return b.field(b.fn.Unit().Fields[b.fn.Consts[^r].Int])
	}
	return b.fieldAt[r]
}

func (b *builder) args(regs []ir.Reg) []Arg {
	args := make([]Arg, len(regs))
	for i, r := range regs {
		args[i].Node = b.operand(r)
		if r < 0 && args[i].Node == nil {
			args[i].Const = &b.fn.Consts[^r]
		}
	}
	return args
}

// instr adds the edges and rules of an instruction. Stores are left to [storeOrder], which calls assign.
func (b *builder) instr(in *ir.Instr) {
	unit, at := b.fn.Unit(), ir.Place{Func: b.fn, Span: in.Span}
	arg := func(i int) *Node { return b.operand(in.Args[i]) }
	dst := func() *Node { return b.proc.reg(in.Dst) }
	switch in.Op {
	case ir.Fresh:
		b.flow(b.top, dst())
	case ir.Alloc, ir.Make:
		if in.Type != 0 {
			owner := unit.Types[in.Type].Decl
			b.allocs[owner] = append(b.allocs[owner], at)
		}
		if dst() != nil {
			b.add(dst(), b.newCell(at))
		}
	case ir.FieldOf:
		switch field := unit.Fields[in.N]; {
		case field.Std && dst() != nil:
			b.flow(b.partOf(arg(0), field.Name), dst())
			b.stdFieldAt[in.Dst] = field.Name
		case !field.Std && (field.Type != 0 || dst() != nil):
			b.fieldAt[in.Dst] = b.field(field)
		}
	case ir.Elem, ir.Slice: // a container is the cell of all its elements
		b.flow(arg(0), dst())
	case ir.Load:
		b.loadInstr(in)
	case ir.Append:
		b.append(in, at)
	case ir.CopyElems:
		b.store(arg(0), b.loaded(arg(1)), b.fn)
	case ir.Overwrite:
		if in.N == ir.ByAnything {
			b.store(arg(0), b.top, nil)
		}
	case ir.Box:
		b.box(in, at)
	case ir.Assert:
		b.assert(arg(0), unit.Types[in.Type], dst())
	case ir.Closure, ir.Bind:
		b.closure(in, at)
	case ir.Call, ir.Dynamic, ir.Invoke, ir.Opaque:
		b.call(in, at)
	case ir.Pump:
		b.Copies = append(b.Copies, &Copy{At: at, Instr: in, Dst: arg(0), Src: arg(1)})
	case ir.Return:
		for i, r := range in.Args {
			if v := b.operand(r); v != nil && r != 0 {
				b.flow(v, b.proc.result(i))
			}
		}
	}
}

func (b *builder) loadInstr(in *ir.Instr) {
	address, dst := in.Args[0], b.proc.reg(in.Dst)
	switch cell := b.fieldOf(address); {
	case cell != nil:
		b.flow(cell.inside, dst)
	case b.stdFieldAt[address] == known.BodyField:
		// A body is followed only into a call that sends its message: handlers pass requests around, and would share every body.
		b.flow(b.top, dst)
	case dst != nil:
		b.load(b.operand(address), dst)
	}
	if in.Flags&ir.Whole != 0 {
		b.shareParts(b.operand(address), dst)
	}
}

// append makes a new slice with the elements of both operands.
func (b *builder) append(in *ir.Instr, at ir.Place) {
	head, tail := b.operand(in.Args[0]), b.operand(in.Args[1])
	if in.Flags&ir.Late != 0 { // append(all[:0], r) also stores to all
		b.store(head, b.loaded(tail), b.fn)
	}
	if dst := b.proc.reg(in.Dst); dst != nil {
		longer := b.newCell(at)
		b.load(head, longer.inside)
		b.load(tail, longer.inside)
		b.add(dst, longer)
		b.eachTarget(head, func(head *Label) { shareArray(head, longer) })
	}
}

// assign adds a store. One that changes a variable which was made elsewhere is also listed with
// that, for the runs that must allow for it. The others only give a new variable its first value.
func (b *builder) assign(in *ir.Instr) {
	var by *ir.Func
	if in.Flags&ir.Late != 0 {
		by, b.proc.stores = b.fn, true
		if in.Type != 0 {
			b.overwritten[b.fn.Unit().Types[in.Type].ID] = true
		}
	}
	if r := in.Args[1]; r < 0 && b.fn.Consts[^r].Kind == ir.Zero {
		if by != nil {
			b.clear(in.Args[0])
		}
		return
	}
	if cell := b.fieldOf(in.Args[0]); cell != nil {
		b.storeIn(cell, b.operand(in.Args[1]), by)
		return
	}
	v, address := b.operand(in.Args[1]), b.operand(in.Args[0])
	if in.Flags&ir.Whole != 0 && in.Args[0] > 0 {
		b.shareParts(v, address)
	}
	b.store(address, v, by)
	if _, isField := b.stdFieldAt[in.Args[0]]; by != nil && !isField && b.isUsers(b.fn) {
		b.indirect = append(b.indirect, indirectStore{address, v})
	}
}

// shareParts lets a copy of a standard struct stand for its original, whose parts it has:
//
//	shadow := *server
//	shadow.Serve(l)
func (b *builder) shareParts(original, copied *Node) {
	if copied == nil {
		return
	}
	copied.dependOn(original)
	b.eachTarget(original, func(l *Label) {
		if l.Kind == Cell {
			b.add(copied, l)
		}
	})
}

// clear notes that the variable at an address may be set to nil.
func (b *builder) clear(address ir.Reg) {
	if cell := b.fieldOf(address); cell != nil {
		cell.cleared = true
	} else {
		b.eachTarget(b.operand(address), func(l *Label) { l.cleared = true })
	}
}

// dependOn notes that a rule, and no edge, takes labels from other to n. A slice goes back along both.
func (n *Node) dependOn(other *Node) {
	if n != nil && other != nil {
		n.preds = append(n.preds, other)
	}
}

// closure adds a literal or a method value. What it captures flows to its function at once, and not with each call.
func (b *builder) closure(in *ir.Instr, at ir.Place) {
	made := Label{Kind: Func, At: at, Ref: in.Ref, Args: b.args(in.Args), Bound: in.Op == ir.Bind}
	if p := b.madeAt(in.Ref, at); p != nil {
		first := len(p.Func.Params)
		if made.Bound {
			first = 0
		}
		for i, captured := range made.Args {
			b.flow(captured.Node, p.reg(ir.Reg(1+first+i)))
		}
	}
	if dst := b.proc.reg(in.Dst); dst != nil {
		b.add(dst, b.newLabel(made))
	}
}
