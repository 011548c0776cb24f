package lower

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// What a round of a pump does beside its Read and its Write.

var needsBytes = demand{use: stream.Needs, why: "reads or changes the bytes"}

// judge gives a pump the greatest [demand] of its instructions, and of the way in which it ends.
func (f *function) judge(p *pump) {
	for _, b := range p.loop {
		for _, instr := range b.Instrs {
			for _, d := range channelDemands(instr) {
				p.raise(underGuard(d, b))
			}
			if len(inspected(instr, p.isBuffer)) > 0 {
				p.raise(needsBytes)
			}
			switch v := instr.(type) {
			case *ssa.If:
				f.judgeBranch(p, v)
			case *ssa.Store:
				if !isLocal(rootOf(v.Addr)) {
					p.raise(counts)
				}
			case *ssa.Select:
				p.raise(counts)
			case *ssa.MakeClosure:
				if p.isGiven(v, p.isBuffer) {
					p.raise(needsBytes)
				}
			case ssa.CallInstruction:
				p.raise(f.callDemand(p, v))
			}
		}
	}
	p.judgeRange()
}

func (p *pump) raise(d demand) {
	if d.use > p.use {
		p.demand = d
	}
}

// underGuard lowers a wait in block b to one that is rare, if a setting must be on for it.
func underGuard(d demand, b *ssa.BasicBlock) demand {
	if guard := guardOf(b); guard != "" && d.use == stream.Controls {
		return demand{use: stream.Rarely, why: d.why + " if " + guard + " is set"}
	}
	return d
}

func (p *pump) isBuffer(v ssa.Value) bool {
	return v == unsliced(p.write.bytes) || sameVariable(unsliced(v), unsliced(p.read.bytes))
}

func (p *pump) isEnd(v ssa.Value) bool {
	return sameVariable(unboxed(v), unboxed(p.read.stream)) || sameVariable(unboxed(v), unboxed(p.write.stream))
}

func (p *pump) isGiven(instr ssa.Instruction, match func(ssa.Value) bool) bool {
	return len(operandsThat(match, instr)) > 0
}

// callDemand returns that of a call in a pump. No callee is followed: the index of its package tells whether it waits.
func (f *function) callDemand(p *pump, instr ssa.CallInstruction) demand {
	call, _ := instr.(*ssa.Call)
	switch {
	case call == p.read.Call, call == p.write.Call:
		return demand{}
	case call != nil && isBuiltin(call, "len", "cap", "min", "max"):
		return demand{}
	case p.isGiven(instr, p.isBuffer):
		return needsBytes
	}
	touchesEnd := demand{use: stream.Needs, why: "also reads or writes bytes of its own"}
	fn := calledFunc(instr.Common())
	if fn == nil { // a function value
		if p.isGiven(instr, p.isEnd) {
			return touchesEnd
		}
		return counts
	}
	switch c := f.callee(fn); {
	case c.ref == known.ErrorsIs, c.model.Model == known.Exit:
		return demand{}
	case f.MayWait(fn, c.ref):
		return underGuard(waitIn(c.ref), instr.Block())
	case known.SoundsLikeWaiting(fn.Name()):
		return underGuard(demand{use: stream.Controls, why: "may wait in " + fn.Name()}, instr.Block())
	case fn.Name() == "Flush", fn.Name() == "Sync":
		return demand{use: stream.Controls, why: "flushes between calls"}
	case p.isGiven(instr, p.isEnd) && !known.Harmless(c.ref.Pkg, c.ref.Name):
		return touchesEnd
	}
	return counts
}

// judgeBranch looks at a test that may end the loop or skip its Write. io.Copy ends only for an error or a limit.
func (f *function) judgeBranch(p *pump, branch *ssa.If) {
	b, write := branch.Block(), p.write.Block()
	leaves := slices.ContainsFunc(b.Succs, func(next *ssa.BasicBlock) bool { return !slices.Contains(p.loop, next) })
	leadsToWrite := func(next *ssa.BasicBlock) bool { return len(next.Preds) == 1 && next.Dominates(write) }
	skipsWrite := b != write && b.Dominates(write) && slices.ContainsFunc(b.Succs, leadsToWrite)
	switch {
	case !leaves && !skipsWrite:
	case f.layout.loopOf(b) != p.loop[0] && sumOf(branch.Cond, p.loop).plain: // for sent < n { dst.Write(buf[sent:n]) … }
	case p.isAboutResults(branch.Cond, map[ssa.Value]bool{}): // err != nil, n == 0, nw != nr
	case p.followsProgress(branch.Cond): // total < size
		p.bounded = true
	default:
		p.raise(demand{use: stream.Controls, why: "decides for itself when to stop"})
	}
}

// isAboutResults reports whether a test looks only at errors, and at whether this round's two calls moved anything.
// answers has those for the values so far.
func (p *pump) isAboutResults(v ssa.Value, answers map[ssa.Value]bool) (is bool) {
	if answer, ok := answers[v]; ok || isFromError(v) {
		return answer || !ok
	}
	answers[v] = false // a value that depends on itself, such as a total, goes back to earlier rounds
	switch v := v.(type) {
	case *ssa.Phi: // as when io.Copy's own loop takes an impossible count for 0
		is = !slices.ContainsFunc(v.Edges, func(edge ssa.Value) bool { return !p.isAboutResults(edge, answers) })
	case *ssa.Const:
		is = v.Value == nil || isInt(v, 0)
	case *ssa.Extract:
		poll, isSelect := v.Tuple.(*ssa.Select) // which has a demand of its own
		is = p.isResult(v) || isSelect && !poll.Blocking
	case *ssa.BinOp:
		asksForAny := (v.Op == token.LSS || v.Op == token.GEQ) && isInt(v.Y, 1) // n < 1
		is = p.isAboutResults(v.X, answers) && (asksForAny || p.isAboutResults(v.Y, answers))
	case *ssa.UnOp:
		is = v.Op == token.NOT && p.isAboutResults(v.X, answers)
	case *ssa.Call: // nw != len(chunk)
		is = isBuiltin(v, "len") && slices.Contains(p.write.Call.Call.Args, v.Call.Args[0])
	}
	answers[v] = is
	return is
}

// isResult reports whether v is a result of the Read or of the Write.
func (p *pump) isResult(v *ssa.Extract) bool {
	return v.Tuple == p.read.Call || v.Tuple == p.write.Call
}

// isFromError reports whether v is an error, or the answer to a question about one, as in err.(net.Error) or os.IsTimeout(err).
func isFromError(v ssa.Value) bool {
	if shape.IsAnyError(v.Type()) {
		return true
	}
	switch v := v.(type) {
	case *ssa.Extract:
		assert, ok := v.Tuple.(*ssa.TypeAssert)
		return ok && isFromError(assert.X)
	case *ssa.Call:
		if v.Call.IsInvoke() {
			return isFromError(v.Call.Value)
		}
		return len(v.Call.Args) > 0 && isFromError(v.Call.Args[0])
	}
	return false
}
