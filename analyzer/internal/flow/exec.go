package flow

import (
	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A frame is one call of a function. All of its paths are run together: each
// block is visited once, under the condition that it is reached.
type frame struct {
	fn       *ir.Func
	identity *atom // its closure or receiver, to tell recursion from a chain of like handlers
	caller   *frame
	depth    int
	born     int // on the clock
	began    int // in steps of the run
	trail    *trail
	errand   *errand
	required *requirement

	regs     []value
	arrivals []arrival // by block
	defers   []deferred
	results  []value
	returns  cond.Cond
	mayFail  bool // it has passed over a branch that returns an error

	progress int // counts the steps through a slice of known length
	steps    int // that are left for its own instructions
	loopState
}

// A loopState says how far the innermost loop of a frame has got.
type loopState struct {
	repeating bool      // it is in a later round
	leaving   int32     // if it is in its last round: the index after its last block
	mark      cond.Mark // when this round began
}

// An arrival is what the edges taken so far bring to a block.
type arrival struct {
	path  cond.Cond
	moves []ir.Move
	phis  []value
}

type deferred struct {
	path cond.Cond
	in   *ir.Instr
	args []value
}

func (f *frame) typ(in *ir.Instr) *ir.Type { return f.fn.Unit().Types[in.Type] }

func (f *frame) origin(in *ir.Instr) origin {
	return origin{made: place{f.fn.Unit(), in.Span}, via: f.trail}
}

// blocks runs the blocks in [from, to).
func (r *run) blocks(f *frame, from, to int32) {
	for i := from; i < to; i++ {
		if end := f.fn.Blocks[i].LoopEnd; end > 0 {
			r.loop(f, i, end)
			i = end - 1
		} else {
			r.block(f, i)
		}
	}
}

// loop unrolls a loop while it steps through known values. Otherwise it runs a
// second round if that may see other streams, and then one that only looks for the exit.
func (r *run) loop(f *frame, head, end int32) {
	outer := f.loopState
	for round, spare := 0, 1; f.arrivals[head].path != cond.Never; round++ {
		entered, progress := f.arrivals[head], f.progress
		start, oldest := r.clock, r.oldestStore
		r.oldestStore, f.mark = start+1, r.conds.Mark()
		r.block(f, head)
		r.blocks(f, head+1, end)
		stored := r.oldestStore <= start
		r.oldestStore = min(oldest, r.oldestStore)

		back := &f.arrivals[head]
		carried := false
		for i, v := range back.phis {
			carried = carried || v.any(func(a *atom) bool {
				return a.kind > text && !entered.phis[i].any(func(b *atom) bool { return a == b })
			})
		}
		more := round < maxRounds && !r.exhausted()
		switch f.repeating = true; {
		case f.leaving == end:
			*back = arrival{}
		case more && (f.progress != progress || carried && back.path == entered.path):
		case more && (carried || stored) && spare > 0:
			spare--
		default:
			f.leaving = end
			for i, v := range back.phis {
				if v.any(func(a *atom) bool { return a.kind == integer && a.n != 1 }) {
					back.phis[i] = nil
				}
			}
		}
	}
	f.loopState = outer
}

func (r *run) block(f *frame, index int32) {
	arrived := f.arrivals[index]
	if arrived.path == cond.Never {
		return
	}
	f.arrivals[index], r.path = arrival{}, arrived.path
	for i, move := range arrived.moves {
		r.assign(f, move.Dst, r.settle(arrived.phis[i]), true)
	}
	b, mark := &f.fn.Blocks[index], r.conds.Mark()
	for i := range b.Instrs {
		r.spend()
		if r.instr(f, &b.Instrs[i]); r.path == cond.Never {
			return
		}
	}
	switch len(b.Edges) {
	case 1:
		r.jump(f, &b.Edges[0], r.path)
	case 2:
		test := r.truth(r.operand(f, b.Cond))
		if r.conds.Depth(test) > maxTestDepth {
			if test = r.conds.Given(test, r.path); r.conds.Depth(test) > maxTestDepth {
				test = r.conds.Fresh()
			}
		}
		// In a last round every path takes the first exit that it may, so that none is lost.
		if first, second := b.Edges[0].To >= f.leaving, b.Edges[1].To >= f.leaving; first != second && r.conds.IsLiteralAfter(test, f.mark) {
			test = certain(first)
		}
		// Errors are taken not to happen. On a long path, so are other early returns.
		shunned := ir.Fails
		if r.conds.Depth(r.path) > maxPathDepth {
			shunned = ir.Returns
		}
		if first, second := b.Edges[0].Exit, b.Edges[1].Exit; max(first, second) >= shunned && r.conds.IsLiteralAfter(test, mark) {
			test, f.mayFail = certain(second > first), true
		}
		yes, no := r.conds.Split(r.path, test)
		r.jump(f, &b.Edges[0], yes)
		r.jump(f, &b.Edges[1], no)
	}
}

func (r *run) jump(f *frame, edge *ir.Edge, path cond.Cond) {
	if path == cond.Never {
		return
	}
	to := &f.arrivals[edge.To]
	if to.path == cond.Never && len(edge.Moves) > 0 {
		to.moves, to.phis = edge.Moves, make([]value, len(edge.Moves))
	}
	to.path = r.conds.Or(to.path, path)
	for i, move := range edge.Moves {
		to.phis[i] = r.add(to.phis[i], path, r.operand(f, move.Src))
	}
}

// assign sets a register. Paths that left a loop in an earlier round keep what it held then.
func (r *run) assign(f *frame, dst ir.Reg, v value, outlives bool) {
	if outlives && f.repeating && f.regs[dst] != nil {
		v = r.choose(r.path, v, f.regs[dst])
	}
	f.regs[dst] = v
}

func (r *run) operand(f *frame, reg ir.Reg) value {
	if reg >= 0 {
		return f.regs[reg]
	}
	switch c := &f.fn.Consts[^reg]; c.Kind {
	case ir.Bool, ir.Int:
		return r.integer(c.Int).value()
	case ir.String:
		return r.text(c.Text).value()
	case ir.Function:
		return r.function(c.Ref).value()
	case ir.Global:
		return r.global(f.fn.Unit().Fields[c.Int]).address.value()
	}
	return r.zero.value()
}

func (r *run) operands(f *frame, in *ir.Instr) []value {
	args := make([]value, len(in.Args))
	for i, reg := range in.Args {
		args[i] = r.operand(f, reg)
	}
	return args
}

func (r *run) instr(f *frame, in *ir.Instr) {
	arg := func(i int) value { return r.operand(f, in.Args[i]) }
	set := func(i int, v value) { r.assign(f, in.Dst+ir.Reg(i), v, in.Flags&ir.Outlives != 0) }
	switch in.Op {
	case ir.Fresh:
		set(0, r.newUnknown("").value())
	case ir.Alloc:
		set(0, r.newCell(r.zero.value(), f.origin(in)).address.value())
	case ir.Make:
		set(0, r.makeContainer(arg(0)))
	case ir.FieldOf:
		set(0, r.fieldOf(arg(0), f.fn.Unit().Fields[in.N]))
	case ir.Elem:
		set(0, r.elem(f, in, arg(0), arg(1)))
	case ir.Load:
		set(0, r.deref(arg(0)))
	case ir.Store:
		r.storeAt(f, arg(0), arg(1))
	case ir.Slice:
		set(0, r.slice(in, arg(0), arg(1), arg(2)))
	case ir.Append:
		set(0, r.append(arg(0), arg(1)))
	case ir.CopyElems:
		r.copyElements(arg(0), arg(1))
	case ir.Len:
		set(0, r.length(arg(0)))
	case ir.Binary:
		set(0, r.binary(in.Ref.Name, arg(0), arg(1), f.leaving != 0))
	case ir.Not:
		set(0, r.boolean(r.conds.Not(r.truth(arg(0)))))
	case ir.Ask:
		set(0, r.boolean(r.ask(ir.Question(in.N), arg(0))))
	case ir.Box:
		if in.Type == 0 {
			set(0, r.inMemory("the result of "+shortName(in.Ref), f.origin(in)))
		} else {
			set(0, r.box(arg(0), f.typ(in), f.origin(in)))
		}
	case ir.Assert:
		v, holds := r.assert(f, arg(0), f.typ(in))
		set(0, v)
		if in.Flags&ir.Checked != 0 {
			set(1, r.boolean(holds))
		}
	case ir.Closure:
		set(0, r.newClosure(&closure{ref: in.Ref, captured: r.operands(f, in)}, f.origin(in)))
	case ir.Bind:
		set(0, r.newClosure(&closure{ref: in.Ref, receiver: arg(0), bound: true}, f.origin(in)))
	case ir.Call, ir.Dynamic, ir.Invoke, ir.Opaque:
		results := r.callInstr(f, in)
		for i := range int(in.N) {
			set(i, nth(results, i))
		}
	case ir.Defers:
		r.runDefers(f)
	case ir.Return:
		f.returns = r.conds.Or(f.returns, r.path)
		for i := range in.Args {
			f.results[i] = r.add(f.results[i], r.path, arg(i))
		}
	case ir.Forget:
		r.forget(arg(0), false)
	case ir.Pump:
		r.copy(r.siteOf(f, in), "the loop", stream.Loop, arg(0), arg(1))
	default:
		if r.probe != nil {
			r.observe(f, in)
		}
	}
}

func nth(values []value, i int) value {
	if i < len(values) {
		return values[i]
	}
	return nil
}

func (r *run) fieldOf(v value, field *ir.Field) value {
	return r.derived(v, func(a *atom) value {
		if c := r.target(a); c != nil {
			return r.part(c, field.Name, field).address.value()
		}
		if a.payload() == r.zero {
			return r.zero.value()
		}
		return nil
	})
}

// deref loads through a pointer. A nil one gives nil, so that a path that
// would panic adds nothing to the result.
func (r *run) deref(v value) value {
	return r.derived(v, func(a *atom) value {
		switch a = a.payload(); {
		case a.kind == pointer:
			return r.load(a.cell)
		case a.cell != nil:
			return r.load(a.cell)
		case a.kind == zero || a.open || a == r.tooMany || a == r.tooLong:
			return a.value()
		}
		return nil
	})
}

func (r *run) storeAt(f *frame, address, v value) {
	r.each(address, func(a *atom) {
		c := r.target(a)
		if c == nil {
			return
		}
		if c.maker == r && v.only() == r.zero && c.content.only() != r.zero {
			c.cleared = true
		}
		r.store(c, v)
		if c.field != nil && c.parent == nil {
			r.setGlobals[c.field.Owner.Pkg] = true
		}
		if c.field != nil && c.field.TypeOf().Carries && c.field.Owner.Pkg == f.fn.Unit().Path && r.probe == nil {
			r.noteStore(c)
		}
	})
}
