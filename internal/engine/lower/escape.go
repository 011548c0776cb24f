package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A summary leaves most of a function out, and what it leaves out may get at a stream:
//
//	queue.PushBack(s)
//	queue.Front().Value.(*session).conn = counted(conn)
//
// So each use of a value is either recorded by an instruction, or known only to look at the
// value, or else an escape. Nothing lists the uses that do harm. An escape is a mark on the
// register, not an instruction, so it costs no step, and holds from where the value is made.

// noteEscapes marks the operands of instr that its drafts, from first on, do not account for.
func (f *function) noteEscapes(instr ssa.Instruction, first int) {
	f.noteHeaderValues(instr)
	if f.onlyLooks(instr) {
		return
	}
	var buffer [8]*ssa.Value
	for _, operand := range instr.Operands(buffer[:0]) {
		v := *operand
		if f.regs[v] <= 0 || !f.mayLeadToState(v.Type()) {
			continue
		}
		if !f.isRecorded(v, instr, f.drafts[first:]) {
			f.escape(f.regs[v], f.degreeOfEscape(v, instr))
		}
	}
}

// escape marks a register, and reports whether that is news.
func (f *function) escape(r ir.Reg, degree ir.Escape) (grown bool) {
	if r <= 0 || f.escapes[r] >= degree {
		return false
	}
	f.escapes[r] = degree
	return true
}

// onlyLooks reports whether instr neither keeps nor changes its operands, and gives no result that
// leads back to them, unless that result is followed.
func (f *function) onlyLooks(instr ssa.Instruction) bool {
	switch v := instr.(type) {
	case *ssa.If, *ssa.BinOp, *ssa.UnOp, *ssa.Phi, *ssa.Extract, *ssa.Field, *ssa.FieldAddr,
		*ssa.Index, *ssa.IndexAddr, *ssa.Lookup, *ssa.Range, *ssa.Next:
		return true
	case *ssa.Call:
		return isBuiltin(v, "len", "cap", "print", "println")
	}
	return false
}

// mayLeadToState reports whether code that has a value of type t may change something that summaries follow.
func (f *function) mayLeadToState(t types.Type) bool {
	if classOf(t) == ir.Scalar || shape.IsBytes(t) {
		return false
	}
	named := shape.Named(t)
	if named == nil || classOf(named) != ir.Struct || !f.Shapes.IsStd(named.Obj().Pkg()) {
		return true
	}
	return f.Shapes.Traced(named) || shape.Is(named, known.OnceType) // not a time.Time, or a sync.Mutex
}

// isRecorded reports whether the drafts of instr show all that it does with its operand v.
func (f *function) isRecorded(v ssa.Value, instr ssa.Instruction, drafts []draft) bool {
	switch instr := instr.(type) {
	case *ssa.MapUpdate:
		if v == instr.Key { // a range gives it back unfollowed
			return false
		}
	case *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.ChangeType, *ssa.SliceToArrayPointer:
		return f.regs[instr.(ssa.Value)] != 0
	}
	return slices.ContainsFunc(drafts, func(d draft) bool {
		replaces := d.Op == ir.Overwrite && d.N != ir.ByNil
		isSideNote := d.Op == ir.Forget || d.Op == ir.Lend || replaces
		return !isSideNote && slices.Contains(d.Args, f.regs[v])
	})
}

// degreeOfEscape returns how far v gets by a use that no draft accounts for.
func (f *function) degreeOfEscape(v ssa.Value, instr ssa.Instruction) ir.Escape {
	switch instr := instr.(type) {
	case *ssa.Convert: // to an unsafe.Pointer
		return ir.Unsafe
	case ssa.CallInstruction:
		callee := calledFunc(instr.Common())
		if shape.IsAny(v.Type()) && !f.onlyReads(callee) {
			return ir.Reflected
		}
		if f.maySetFields(callee, v.Type()) {
			return ir.Reflected
		}
	}
	return ir.Shared
}

// maySetFields reports whether fn is a standard function with no model that may change how an upload is sent, through
// an argument of type t. The graph has the program's own stores to such fields, but not these:
//
//	httputil.DumpRequestOut(req, true) // puts a buffer in req.Body
func (f *function) maySetFields(fn *types.Func, t types.Type) bool {
	shapesUpload := shape.Is(t, known.RequestType) || shape.Is(t, known.TransportType)
	if !shapesUpload || fn == nil {
		return false
	}
	return f.Shapes.IsStd(fn.Pkg()) && !known.KeepsUpload(shape.RefOf(fn))
}

// onlyReads reports whether fn, which may be nil, is a standard function that sets no field of its arguments by reflection.
func (f *function) onlyReads(fn *types.Func) bool {
	if fn == nil || !f.Shapes.IsStd(fn.Pkg()) {
		return false
	}
	ref := shape.RefOf(fn)
	return known.KeepsStreams(ref) || known.Reorders(ref)
}

// spreadEscapes passes the marks from what the pruner has dropped to what that was made of.
// If only a log gets s.peer, the load is dropped, and s escapes in its place.
func (p *pruner) spreadEscapes() {
	for grown := true; grown; {
		grown = false
		for i := range slices.Backward(p.drafts) {
			if d := &p.drafts[i]; d.keep != always {
				grown = p.spreadThrough(d) || grown
			}
		}
		for _, phi := range p.phis {
			if dst := p.regs[phi]; !p.needed[dst] {
				for _, edge := range phi.Edges {
					grown = p.escape(p.regs[edge], p.escapes[dst]) || grown
				}
			}
		}
	}
}

// spreadThrough marks the operands of a dropped draft as its result is marked, or the variable that it changes.
func (p *pruner) spreadThrough(dropped *draft) (grown bool) {
	degree := p.escapes[dropped.Dst]
	if dropped.keep == ifUsed && dropped.base > 0 {
		degree = p.escapes[dropped.base]
	}
	if dropped.from != nil && dropped.keep == ifNeeded && !p.mayLeadToState(dropped.from.Type()) {
		return false
	}
	if dropped.Op == ir.Load || dropped.Op == ir.FieldOf {
		degree = min(degree, ir.Shared) // reflection on a part does not get at the whole
	}
	for _, arg := range dropped.Args {
		grown = p.escape(arg, degree) || grown
	}
	return grown
}

// writeEscapes gives the function the marks of the registers that it has kept.
func (p *pruner) writeEscapes() {
	for r, renamed := range p.renamed {
		if renamed == 0 || p.escapes[r] == ir.Private {
			continue
		}
		if p.out.Escapes == nil {
			p.out.Escapes = make([]ir.Escape, p.out.Regs)
		}
		p.out.Escapes[renamed] = p.escapes[r]
	}
}

// isSetOnce reports whether a variable is given its value where it is made, and then only read, even by closures.
func isSetOnce(variable *ssa.Alloc) bool {
	uses := slices.Clone(*variable.Referrers())
	if len(uses) > 0 {
		first, ok := uses[0].(*ssa.Store)
		if ok && first.Addr == variable && first.Block() == variable.Block() {
			uses = uses[1:]
		}
	}
	return onlyLoad(variable, uses)
}

// onlyLoad reports whether all that some uses do with an address is load from it.
func onlyLoad(address ssa.Value, uses []ssa.Instruction) bool {
	return !slices.ContainsFunc(uses, func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.UnOp:
			return use.Op != token.MUL
		case *ssa.MakeClosure:
			captured := use.Fn.(*ssa.Function).FreeVars[slices.Index(use.Bindings, address)]
			return captured.Referrers() == nil || !onlyLoad(captured, *captured.Referrers())
		}
		return true
	})
}

// isAggregate reports whether a value of type t is copied with all its parts.
func isAggregate(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return true
	}
	return false
}
