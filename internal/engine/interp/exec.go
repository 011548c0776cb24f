package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// blocks runs the blocks in [from, to).
func (m *Machine) blocks(f *frame, from, to int32) {
	for i := from; i < to; i++ {
		if end := f.fn.Blocks[i].LoopEnd; end > 0 {
			m.loop(f, i, end)
			i = end - 1
		} else {
			m.block(f, i)
		}
	}
}

// block runs one block, on the paths that the edges taken so far have brought to it, and takes its own edges.
func (m *Machine) block(f *frame, index int32) {
	arrived := f.arrivals[index]
	if arrived.path == cond.Never {
		f.skipped++
		return
	}
	f.arrivals[index], m.Path = arrival{}, arrived.path
	if m.Conds.IsTangled(m.Path) {
		if weak := m.weakened(m.Path); weak != m.Path {
			m.weaken(m.Conds.And(weak, m.Conds.Fresh())) // the new variable keeps its stores from seeming certain
		}
	}
	for i, move := range arrived.moves {
		m.assign(f, move.Dst, m.settle(arrived.phis[i]), true)
	}
	b, mark := &f.fn.Blocks[index], m.Conds.Mark()
	f.callFailed, f.unusual, f.guard = cond.Never, b.Unusual, b.Guard
	if slices.Contains(f.passedGuards, b.Guard) {
		f.guard = ""
	}
	for i := range b.Instrs {
		m.Spend()
		m.instr(f, &b.Instrs[i])
		if m.Path == cond.Never { // a call that never returns
			return
		}
	}
	switch len(b.Edges) {
	case 1:
		m.jump(f, &b.Edges[0], m.Path)
	case 2:
		yes, no := m.Conds.Split(m.Path, m.test(f, b, mark))
		m.jump(f, &b.Edges[0], yes)
		m.jump(f, &b.Edges[1], no)
		if no == cond.Never {
			f.passGuard(b, b.Edges[0])
		} else if yes == cond.Never {
			f.passGuard(b, b.Edges[1])
		}
	}
}

// passGuard notes that every path takes an edge from b, which may be the way past a guard.
func (f *frame) passGuard(b *ir.Block, edge ir.Edge) {
	if guard := f.fn.Blocks[edge.To].Guard; guard != "" && guard != b.Guard {
		f.passedGuards = append(f.passedGuards, guard)
	}
}

// test returns the condition on which a block takes its first edge. mark is where the block began.
func (m *Machine) test(f *frame, b *ir.Block, mark cond.Mark) cond.Cond {
	test := m.shallow(m.agreed(f, b.Test, m.Truth(m.operand(f, b.Cond))))

	// In a last round every path takes the first exit that it may, so that none is lost.
	firstLeaves, secondLeaves := b.Edges[0].To >= f.leaving, b.Edges[1].To >= f.leaving
	if firstLeaves != secondLeaves && m.Conds.IsLiteralAfter(test, f.mark) {
		return cond.Certain(firstLeaves)
	}
	if m.avoidsExit(f, b, test, mark) {
		f.mayFail = true
		return cond.Certain(b.Edges[1].Exit > b.Edges[0].Exit)
	}
	return test
}

// avoidsExit reports whether the run takes a block not to leave its function early. Errors are
// taken not to happen. On a long path, so are other early returns, which would each lengthen it:
//
//	if !authorized(r) { return }
func (m *Machine) avoidsExit(f *frame, b *ir.Block, test cond.Cond, mark cond.Mark) bool {
	isProbed := f.fn.Detailed && m.Watcher != nil && !m.AssumeSuccess // what a Read does on an error counts
	if isProbed || m.followsFailures() {
		return false
	}
	avoided := ir.Fails
	if m.Conds.Depth(m.Path) > bound.PathDepth {
		avoided = ir.Returns
	}
	if max(b.Edges[0].Exit, b.Edges[1].Exit) < avoided {
		return false
	}
	// A test that the run knows something of, or that sorts streams by their type, is followed.
	return m.Conds.IsLiteralAfter(test, mark) && !slices.Contains(m.typeTests(), test)
}

// jump adds some paths to those that arrive at the target of an edge, with their values of its φ registers.
func (m *Machine) jump(f *frame, edge *ir.Edge, path cond.Cond) {
	path = m.alongEdge(f, edge, path)
	if path == cond.Never {
		return
	}
	to := &f.arrivals[edge.To]
	if to.path == cond.Never && len(edge.Moves) > 0 {
		to.moves, to.phis = edge.Moves, make([]Value, len(edge.Moves))
	}
	to.path = m.Conds.Or(to.path, path)
	for i, move := range edge.Moves {
		to.phis[i] = m.Add(to.phis[i], path, m.operand(f, move.Src))
	}
}

// assign sets a register. Paths that left a loop in an earlier round keep what it held then.
func (m *Machine) assign(f *frame, dst ir.Reg, v Value, outlives bool) {
	if outlives && f.repeating && f.regs[dst] != nil {
		v = m.Choose(m.Path, v, f.regs[dst])
	}
	f.regs[dst] = m.widen(v, f.fn, dst)
	m.Escape(v, f.fn.EscapeOf(dst))
}

func (m *Machine) operand(f *frame, reg ir.Reg) Value {
	if reg >= 0 {
		return f.regs[reg]
	}
	c := &f.fn.Consts[^reg]
	if c.Kind == ir.Global {
		return m.global(f.fn.Unit().Fields[c.Int]).Address.Value()
	}
	return m.constant(c)
}

func (m *Machine) operands(f *frame, in *ir.Instr) []Value {
	args := make([]Value, len(in.Args))
	for i, reg := range in.Args {
		args[i] = m.operand(f, reg)
	}
	return args
}

func (m *Machine) instr(f *frame, in *ir.Instr) {
	arg := func(i int) Value { return m.operand(f, in.Args[i]) }
	set := func(i int, v Value) { m.assign(f, in.Dst+ir.Reg(i), v, in.Flags&ir.Outlives != 0) }
	switch in.Op {
	case ir.Fresh:
		set(0, m.fresh(in))
	case ir.Alloc:
		c := m.newCell(m.Zero.Value(), f.origin(in))
		c.setOnce = in.Flags&ir.SetOnce != 0
		set(0, c.Address.Value())
	case ir.Make:
		set(0, m.makeContainer(arg(0)))
	case ir.FieldOf:
		set(0, m.fieldOf(arg(0), f.fn.Unit().Fields[in.N]))
	case ir.Elem:
		set(0, m.elem(f, in, arg(0), arg(1)))
	case ir.Load:
		set(0, m.deref(arg(0), func(c *Cell) Value { return m.read(c, f.fn, in) }))
	case ir.Store:
		m.Each(arg(0), func(a *Atom) {
			if c := m.Target(a); c != nil {
				m.storeInstr(f, in, c, arg(1))
			}
		})
	case ir.Slice:
		set(0, m.slice(in, arg(0), arg(1), arg(2)))
	case ir.Append:
		set(0, m.append(arg(0), arg(1)))
	case ir.CopyElems:
		m.copyElements(arg(0), arg(1))
	case ir.Len:
		set(0, m.length(arg(0)))
	case ir.Binary:
		set(0, m.binary(in.Operator, arg(0), arg(1), ir.IntRange(in.N), f.leaving != 0))
	case ir.Narrow:
		set(0, m.convertInteger(arg(0), ir.IntRange(in.N)))
	case ir.Not:
		set(0, m.Boolean(m.Conds.Not(m.Truth(arg(0)))))
	case ir.Box:
		set(0, m.boxInstr(f, in, arg(0)))
	case ir.Assert:
		v, holds := m.assert(f, arg(0), f.typ(in))
		set(0, v)
		if in.Flags&ir.Checked != 0 {
			set(1, m.Boolean(holds))
		}
	case ir.Closure:
		set(0, m.newClosure(&Closure{Ref: in.Ref, captured: m.operands(f, in)}, f.origin(in)))
	case ir.Bind:
		set(0, m.newClosure(&Closure{Ref: in.Ref, receiver: arg(0), bound: true}, f.origin(in)))
	case ir.Call, ir.Dynamic, ir.Invoke, ir.Opaque:
		results := m.callInstr(f, in)
		for i := range int(in.N) {
			set(i, Nth(results, i))
		}
	case ir.Pump:
		m.callInstr(f, in)
	case ir.Defers:
		m.runDefers(f)
	case ir.Return:
		f.returns = m.Conds.Or(f.returns, m.Path)
		for i := range in.Args {
			f.results[i] = m.Add(f.results[i], m.Path, arg(i))
		}
	case ir.Forget:
		if !m.Strict { // a strict run has let it escape instead
			m.forget(arg(0))
		}
	case ir.Lend:
		if m.Strict && m.Watcher == nil {
			m.lend(m.siteOf(f, in), m.operands(f, in))
		}
	case ir.Overwrite:
		if in.N == ir.BySibling && m.Strict { // the graph has all the elements as one
			m.Escape(arg(0), ir.Shared)
		} else {
			m.overwrite(arg(0), in.N == ir.ByNil)
		}
	default: // what a method of a wrapper does with the bytes, or beside them
		if m.Watcher != nil {
			m.Watcher.Observe(in, m.operands(f, in))
		} else if in.Op == ir.Wait {
			m.starved = true // a goroutine that waits may see later stores
		}
	}
}

// fresh returns the result of an [ir.Fresh]. A strict run does not trust a function's name to show that this is not nil.
func (m *Machine) fresh(in *ir.Instr) Value {
	a := NewUnknown("")
	if m.Strict && in.Flags&ir.Guessed != 0 {
		a.role = printed
	} else if in.N != 0 {
		a.role = constructed
	}
	return a.Value()
}

func (m *Machine) boxInstr(f *frame, in *ir.Instr, v Value) Value {
	if in.Type == 0 {
		return m.InMemory("the result of "+in.Ref.Short(), f.origin(in))
	}
	if m.Strict && in.Flags&ir.Converts != 0 {
		v = m.convert(v, f.typ(in), f.origin(in))
	} else {
		v = m.box(v, f.typ(in), f.origin(in))
	}
	if m.OnBox != nil && m.Watcher == nil {
		m.OnBox(f.fn, in, v)
	}
	return v
}
