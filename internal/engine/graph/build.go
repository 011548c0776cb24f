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
	// Those that hold the address of a standard field, and whether that is a message's body. A body is followed only into a call
	// that sends the message: handlers pass requests around, and would share every body.
	bodies map[ir.Reg]bool
}

func (g *Graph) build(p *Proc) {
	b := builder{g, p, p.Func, map[ir.Reg]*Label{}, map[ir.Reg]bool{}}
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
		if args[i].Node = b.operand(r); r < 0 && args[i].Node == nil {
			args[i].Const = &b.fn.Consts[^r]
		}
	}
	return args
}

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
			b.bodies[in.Dst] = field.Name == known.BodyField
		case !field.Std && (field.Type != 0 || dst() != nil):
			b.fieldAt[in.Dst] = b.field(field)
		}
	case ir.Elem, ir.Slice: // a container is the cell of all its elements
		b.flow(arg(0), dst())
	case ir.Load:
		if cell := b.fieldOf(in.Args[0]); cell != nil {
			b.flow(cell.inside, dst())
		} else if b.bodies[in.Args[0]] {
			b.flow(b.top, dst())
		} else if dst() != nil {
			b.load(arg(0), dst())
		}
		if in.Flags&ir.Whole != 0 {
			b.shareParts(arg(0), dst())
		}
	case ir.Append:
		if in.Flags&ir.Late != 0 {
			b.store(arg(0), b.loaded(arg(1)), b.fn)
		}
		if dst() != nil {
			cell := b.newCell(at)
			b.load(arg(0), cell.inside)
			b.load(arg(1), cell.inside)
			b.add(dst(), cell)
			b.eachTarget(arg(0), func(head *Label) { shareArray(head, cell) })
		}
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
	} else {
		if in.Flags&ir.Whole != 0 && in.Args[0] > 0 {
			b.shareParts(b.operand(in.Args[1]), b.operand(in.Args[0]))
		}
		address, v := b.operand(in.Args[0]), b.operand(in.Args[1])
		b.store(address, v, by)
		if _, isField := b.bodies[in.Args[0]]; by != nil && !isField && b.isUsers(b.fn) {
			b.indirect = append(b.indirect, indirectStore{address, v})
		}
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

func (b *builder) box(in *ir.Instr, at ir.Place) {
	t, dst, v := b.fn.Unit().Types[in.Type], b.proc.reg(in.Dst), b.operand(in.Args[0])
	made := Label{Kind: Box, Type: t, At: at, Instr: in, inside: v}
	if in.Flags&ir.AsAny != 0 && b.isUsers(b.fn) {
		b.untyped = append(b.untyped, dst)
	}
	switch {
	case in.Type != 0 && !t.Listed && !t.Carries:
		// A number or a plain struct, on its way to a log.
	case t.Std && t.Class == ir.Pointer && (known.Types[t.ID] != nil || v != nil):
		// A model has made it, unless it is a literal or comes from out of sight.
		b.each(v, func(l *Label) {
			if l.Type != nil || l.Kind == Top && t.ID == known.File { // its type does not say what a file is
				b.add(dst, l)
			} else if l.Kind == Cell {
				literal := made
				if l.parts == nil {
					l.parts = map[string]*Label{}
				}
				literal.parts = l.parts
				b.add(dst, b.newLabel(literal))
			}
		})
		dst.dependOn(v)
		b.ifEmpty(dst, func() { b.add(dst, b.newLabel(made)) })
	default:
		b.add(dst, b.newBox(made))
	}
}

func (n *Node) dependOn(other *Node) {
	if n != nil && other != nil {
		n.preds = append(n.preds, other)
	}
}

// newBox returns the label of a value in an interface, and reaches the methods that
// no call in the graph would: those that a copy calls, and those that take no stream.
func (g *Graph) newBox(made Label) *Label {
	t := made.Type
	near := g.program.Header(t.Decl.Pkg).IsNear(g.header)
	for i := range t.Methods {
		m := &t.Methods[i]
		if m.Owner.Name == "" || t.Std {
			continue
		}
		if known.CalledByCopy(m.Name) {
			if fn := ir.Lookup(g.program, m.Ref()); fn != nil {
				g.reach(fn)
			}
		} else if near && !t.IsStream() {
			if fn := ir.Lookup(g.program, m.Ref()); fn != nil && !fn.Streams {
				g.madeAt(m.Ref(), made.At)
			}
		}
	}
	return g.newLabel(made)
}

func (b *builder) assert(v *Node, t *ir.Type, dst *Node) {
	if dst == nil {
		return
	}
	dst.dependOn(v)
	b.each(v, func(l *Label) {
		switch {
		case l.Kind == Top:
			b.add(dst, l)
		case l.Type == nil || !l.Type.Satisfies(t):
		case l.Kind == Box && t.Class != ir.Interface && (!t.Std || t.Class != ir.Pointer):
			b.flow(l.inside, dst)
		default:
			b.add(dst, l)
		}
	})
}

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
