package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A pruner decides which drafts stay, and renumbers their operands densely.
type pruner struct {
	*function
	out     *ir.Func
	needed  []bool   // by register
	renamed []ir.Reg // by register
	leadsTo []int32  // by block: see [pruner.pass]
	pinned  []bool   // by block: it stays even if it is empty
	looping []bool   // by block: it is the head of a loop that stays
	changed bool     // the present pass has found more to keep
}

// finish prunes the drafts, and writes what is left to out.
func (f *function) finish(out *ir.Func) {
	p := pruner{
		function: f, out: out, needed: make([]bool, f.next), renamed: make([]ir.Reg, f.next),
		pinned: make([]bool, len(f.layout.order)), looping: make([]bool, len(f.layout.order)),
	}
	blocks := p.prune(f.edges())
	p.spreadEscapes()

	out.Regs = 1 + int32(len(out.Params)) + out.Free // these keep their numbers
	for r := range out.Regs {
		p.renamed[r] = ir.Reg(r)
	}
	// A function with no effect gets no blocks, and so costs a run nothing.
	if slices.ContainsFunc(f.drafts, func(d draft) bool { return d.keep == always && hasEffect(&d) }) {
		p.writeInstrs(blocks)
		p.renameJumps(blocks)
		out.Blocks, out.Traced = blocks, make([]bool, out.Regs)
		for r, renamed := range p.renamed {
			out.Traced[renamed] = renamed != 0 && f.traced[r]
		}
	}
	p.writeEscapes()
}

// writeInstrs gives the blocks the drafts that stay. All share one array, as do their operands.
func (p *pruner) writeInstrs(blocks []ir.Block) {
	kept, operands := 0, 0
	for _, d := range p.drafts {
		if d.keep == always {
			kept, operands = kept+1, operands+len(d.Args)
		}
	}
	instrs, args := make([]ir.Instr, 0, kept), make([]ir.Reg, 0, operands)
	for i := range p.drafts {
		d := &p.drafts[i]
		if d.keep != always {
			continue
		}
		in := p.enter(d)
		for _, arg := range d.Args {
			args = append(args, p.operand(arg))
		}
		in.Args = slices.Clip(args[len(args)-len(d.Args):])
		instrs = append(instrs, in)
		b := &blocks[d.block]
		b.Instrs = slices.Clip(instrs[len(instrs)-len(b.Instrs)-1:])
	}
}

// renameJumps renumbers the operands of the blocks' tests and edges.
func (p *pruner) renameJumps(blocks []ir.Block) {
	for i := range blocks {
		b := &blocks[i]
		b.Cond = p.operand(b.Cond)
		for _, e := range b.Edges {
			for k, m := range e.Moves {
				e.Moves[k] = ir.Move{Dst: p.operand(m.Dst), Src: p.operand(m.Src)}
			}
		}
	}
}

// hasEffect reports whether a draft is more than the plain end of a function.
func hasEffect(d *draft) bool {
	if d.Op == ir.Return {
		return slices.ContainsFunc(d.Args, func(r ir.Reg) bool { return r != 0 })
	}
	return d.Op != ir.Defers
}

// edges returns the function's blocks with their jumps, and no instructions yet.
func (f *function) edges() []ir.Block {
	blocks := make([]ir.Block, len(f.layout.order))
	n := 0
	for _, b := range f.layout.order {
		n += len(b.Succs)
	}
	edges, failing := make([]ir.Edge, 0, n), f.failingBlocks()
	namesTests := f.detailed && hasOptIn(f.ssa.Signature.Recv())
	for i, b := range f.layout.order {
		out := &blocks[i]
		out.LoopEnd = f.layout.of(b).loopEnd
		if f.detailed {
			out.Guard, out.Unusual = guardOf(b), isForUnusualReply(b)
		}
		if branch, ok := b.Instrs[len(b.Instrs)-1].(*ssa.If); ok {
			out.Cond = f.reg(branch.Cond)
			if namesTests {
				out.Test = testOf(branch.Cond)
			}
		}
		tested, ifNil := testedError(b)
		for j, succ := range b.Succs {
			edge := ir.Edge{To: f.layout.of(succ).position, Exit: f.exit(b, j), Moves: f.moves(b, succ)}
			edge.Failing, edge.Succeeded = failing[succ.Index], tested != nil && j == ifNil
			edges = append(edges, edge)
		}
		out.Edges = slices.Clip(edges[len(edges)-len(b.Succs):])
	}
	return blocks
}

// moves returns what the edge between two blocks sets the followed φ registers to.
func (f *function) moves(from, to *ssa.BasicBlock) (all []ir.Move) {
	pred := slices.Index(to.Preds, from)
	for _, instr := range to.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			break
		}
		if dst := f.regs[phi]; dst != 0 {
			all = append(all, ir.Move{Dst: dst, Src: f.reg(phi.Edges[pred])})
		}
	}
	return all
}

// results returns how many registers a draft sets.
func results(d *draft) ir.Reg {
	switch {
	case d.Dst == 0:
		return 0
	case d.Op == ir.Assert:
		return 2
	case d.Op.IsCall():
		return ir.Reg(d.N)
	}
	return 1
}

// operand returns the number that a register or a constant has in the finished function.
func (p *pruner) operand(r ir.Reg) ir.Reg {
	if r < 0 {
		c := p.consts[^r]
		if c.global != nil {
			c.Int = int64(p.field(nil, c.global))
		}
		if p.constRegs[c.Const] == 0 {
			p.constRegs[c.Const] = ^ir.Reg(len(p.out.Consts))
			p.out.Consts = append(p.out.Consts, c.Const)
		}
		return p.constRegs[c.Const]
	}
	if r > 0 && p.renamed[r] == 0 {
		p.renamed[r] = ir.Reg(p.out.Regs)
		p.out.Regs++
	}
	return p.renamed[r]
}

// enter returns the instruction of a draft, with its type, field and span in the unit's tables.
func (p *pruner) enter(d *draft) ir.Instr {
	in := d.Instr
	if n := results(d); n > 0 {
		in.Dst = p.operand(d.Dst)
		for r := ir.Reg(1); r < n; r++ {
			p.operand(d.Dst + r)
		}
		if p.layout.outlives(d.from) {
			in.Flags |= ir.Outlives
		}
	}
	switch d.Op {
	case ir.FieldOf:
		in.N = p.field(d.typ, structOf(d.typ).Field(int(d.N)))
	case ir.Elem:
		in.Type = p.carrying(d.typ)
	case ir.Assert:
		in.Type = p.typeIndex(d.typ, types.IsInterface(d.typ))
	case ir.Box:
		if d.typ != nil {
			becomesCarrier := d.from != nil && p.Shapes.Carries(d.from.Type())
			needsMethods := p.Shapes.Carries(d.typ) || p.hasIO(d.typ) || becomesCarrier
			in.Type = p.typeIndex(d.typ, needsMethods)
			in.Span = p.span(d)
		}
	case ir.Store:
		p.noteStorer(d.from, d.Args[1])
		if d.typ != nil {
			in.Type = p.typeIndex(d.typ, false)
		}
	case ir.Alloc:
		in.Span = p.span(d)
		if in.Span != 0 && structOf(d.from.Type()) != nil {
			in.Type = p.typeIndex(d.from.Type(), false)
		}
	case ir.Closure, ir.Bind, ir.Pump, ir.Call, ir.Dynamic, ir.Invoke:
		in.Span = p.span(d)
	}
	if d.Op.IsCall() || d.Op == ir.Pump {
		p.markPinned(&in, d.pos)
	}
	return in
}

// markPinned notes the //zcvet:require of a statement around a call at pos.
func (p *pruner) markPinned(in *ir.Instr, pos token.Pos) {
	for _, dir := range p.Directives {
		_, isFunc := dir.Node.(*ast.FuncDecl)
		pinsStatement := dir.Kind == directive.Require && dir.Node != nil && !isFunc
		if pinsStatement && dir.Node.Pos() <= pos && pos < dir.Node.End() {
			in.Flags, in.Type = in.Flags|ir.Required, p.spans.add(p.unit, dir.Pos, dir.End)
		}
	}
}

// hasIO reports whether t has a Read or a Write, even if it is no stream that is followed, as a bytes.Buffer is not.
func (p *pruner) hasIO(t types.Type) bool {
	for _, name := range []string{"Read", "Write"} {
		if obj, _, _ := types.LookupFieldOrMethod(t, false, nil, name); obj != nil {
			return true
		}
	}
	return false
}

// span enters the source range of a draft, and after it those of its arguments if it has [ir.ArgSpans].
func (p *pruner) span(d *draft) int32 {
	if !d.pos.IsValid() {
		return 0
	}
	node := p.spans.node(d.pos)
	if d.Op == ir.Pump {
		node = p.spans.loopAround(d.pos)
	}
	if node == nil {
		return p.spans.add(p.unit, d.pos, d.pos)
	}
	index := p.spans.add(p.unit, node.Pos(), node.End())
	if call, ok := node.(*ast.CallExpr); d.Flags&ir.ArgSpans != 0 {
		for i := range d.Args {
			arg := node
			if ok && len(call.Args) == len(d.Args) {
				arg = call.Args[i]
			}
			p.spans.add(p.unit, arg.Pos(), arg.End())
		}
	}
	return index
}

// noteStorer records that this function stores a stream in the field or variable at addr.
func (p *pruner) noteStorer(addr ssa.Value, value ir.Reg) {
	if value < 0 && p.consts[^value].Kind == ir.Zero {
		return
	}
	var index int32
	switch addr := addr.(type) {
	case *ssa.FieldAddr:
		index = p.field(addr.X.Type(), structOf(addr.X.Type()).Field(addr.Field))
	case *ssa.Global:
		index = p.field(nil, addr.Object().(*types.Var))
	default:
		return
	}
	field, self := p.Fields[index], int32(len(p.Funcs))
	isListed := len(field.StoredBy) > 0 && field.StoredBy[len(field.StoredBy)-1] == self
	if p.Unit.Types[field.Type].Carries && !isListed {
		field.StoredBy = append(field.StoredBy, self)
	}
}
