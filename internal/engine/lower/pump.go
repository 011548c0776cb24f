package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A pump is a loop that reads into a buffer and writes it out, and what else it does.
type pump struct {
	read, write *transfer
	loop        []*ssa.BasicBlock
	bounded     bool // it stops after some number of bytes
	use         stream.Use
	why         string
}

func (p *pump) raise(use stream.Use, why string) {
	if use > p.use {
		p.use, p.why = use, why
	}
}

// findPumps finds the function's pumps, by their Write.
func (f *function) findPumps() {
	f.pumps = nil
	for i, head := range slices.Backward(f.layout.order) { // inner loops first
		if p := f.layout.of(head); p.isHead {
			loop := f.layout.order[i:p.loopEnd]
			if callsMove(loop) {
				continue // that call stands for the loop
			}
			if found := pumpIn(loop); found != nil && f.pumps[found.write.Call] == nil && f.layout.loopOf(found.read.Block()) == head {
				if f.pumps == nil {
					f.pumps = map[ssa.Instruction]*pump{}
				}
				f.judgePump(found)
				f.pumps[found.write.Call] = found
			}
		}
	}
}

// callsMove reports whether a loop leaves its bulk to zerocopy.Move.
func callsMove(loop []*ssa.BasicBlock) bool {
	for _, b := range loop {
		for _, instr := range b.Instrs {
			call, ok := instr.(*ssa.Call)
			if ok && calledFunc(call.Common()) != nil && known.CopyOp(shape.RefOf(calledFunc(call.Common()))) == stream.Move {
				return true
			}
		}
	}
	return false
}

// pumpIn returns the pump of a loop's first Read and the Write of what that read, or nil.
func pumpIn(loop []*ssa.BasicBlock) *pump {
	p := &pump{loop: loop}
	for _, b := range loop {
		for _, instr := range b.Instrs {
			call, ok := instr.(*ssa.Call)
			switch {
			case !ok:
			case p.read == nil:
				p.read = asRead(call)
			default:
				if p.write = asWrite(call); p.write != nil && p.writesWhatWasRead() {
					return p
				}
			}
		}
	}
	return nil
}

// emitPump adds the instruction that stands for a whole loop.
func (f *function) emitPump(p *pump) {
	d := f.emit(ir.Pump, always, f.boxed(p.write.stream), f.boxed(p.read.stream))
	d.N, d.Ref.Name, d.pos = int32(p.use), p.why, p.read.Pos()
	if p.bounded {
		d.Flags |= ir.Trims
	}
	if p.read.offset != nil || p.write.offset != nil {
		d.Flags |= ir.AtOffset
	}
}

// judgePump sorts what a loop does beside its Read and Write, as package wrapper does for a method.
func (f *function) judgePump(p *pump) {
	loop, read, write := p.loop, p.read.Call, p.write.Call
	isBuffer := func(v ssa.Value) bool {
		return v == unsliced(p.write.bytes) || sameVariable(unsliced(v), unsliced(p.read.bytes))
	}
	isEnd := func(v ssa.Value) bool {
		v = unboxed(v)
		return sameVariable(v, unboxed(p.read.stream)) || sameVariable(v, unboxed(p.write.stream))
	}
	for _, b := range loop {
		waitsAs := func(use stream.Use, why string) {
			if guard := guardOf(b); guard != "" && use == stream.Controls {
				p.raise(stream.Rarely, why+" if "+guard+" is set")
			} else {
				p.raise(use, why)
			}
		}
		waits := func(why string) { waitsAs(stream.Controls, why) }
		for _, instr := range b.Instrs {
			var operands [8]*ssa.Value
			uses := func(match func(ssa.Value) bool) bool {
				return slices.ContainsFunc(instr.Operands(operands[:0]), func(v *ssa.Value) bool { return *v != nil && match(*v) })
			}
			switch v := instr.(type) {
			case *ssa.Slice, *ssa.Phi, *ssa.Extract, *ssa.BinOp, *ssa.FieldAddr:
			case *ssa.If:
				leaves := !slices.Contains(loop, b.Succs[0]) || !slices.Contains(loop, b.Succs[1])
				skips := b.Dominates(write.Block()) && b != write.Block() && slices.ContainsFunc(b.Succs, func(s *ssa.BasicBlock) bool {
					return len(s.Preds) == 1 && s.Dominates(write.Block())
				})
				repeatsWrite := f.layout.loopOf(b) != loop[0] && sumOf(v.Cond, loop).plain
				switch {
				case !leaves && !skips, repeatsWrite, isAbout(v.Cond, read, write, 0):
				case p.followsProgress(v.Cond):
					p.bounded = true
				default:
					p.raise(stream.Controls, "decides for itself when to stop")
				}
			case *ssa.UnOp:
				if v.Op == token.ARROW {
					waits("waits on a channel")
				}
			case *ssa.Select:
				p.raise(stream.Counts, "")
				for _, state := range v.States {
					if state.Dir == types.RecvOnly {
						waitsAs(receiving(v, state))
					}
				}
			case *ssa.Send:
				if p.raise(stream.Counts, ""); isToken(v.Chan) {
					waits("waits on a channel")
				} else if uses(isBuffer) {
					p.raise(stream.Needs, "reads or changes the bytes")
				}
			case *ssa.Store:
				if isBuffer(v.Val) && !isLocal(v.Addr) {
					p.raise(stream.Needs, "reads or changes the bytes")
				} else if !isLocal(rootOf(v.Addr)) {
					p.raise(stream.Counts, "")
				}
			case ssa.CallInstruction:
				call, _ := v.(*ssa.Call)
				switch fn := calledFunc(v.Common()); {
				case call == read || call == write || call != nil && (isErrorsIs(call) || isBuiltin(call, "len", "cap", "min", "max")):
				case uses(isBuffer):
					p.raise(stream.Needs, "reads or changes the bytes")
				case fn != nil && f.callee(fn).model.Model == known.Exit:
				case fn != nil && f.MayWait(fn, f.callee(fn).ref):
					waitsAs(known.WaitUse(f.callee(fn).ref), known.WaitReason(f.callee(fn).ref))
				case fn != nil && known.SoundsLikeWaiting(fn.Name()):
					waits("may wait in " + fn.Name())
				case fn != nil && (fn.Name() == "Flush" || fn.Name() == "Sync"):
					p.raise(stream.Controls, "flushes between calls")
				case uses(isEnd) && (fn == nil || !known.Harmless(f.callee(fn).ref.Pkg, f.callee(fn).ref.Name)):
					p.raise(stream.Needs, "also reads or writes bytes of its own")
				default:
					p.raise(stream.Counts, "")
				}
			default:
				if uses(isBuffer) {
					p.raise(stream.Needs, "reads or changes the bytes")
				}
			}
		}
	}
	p.judgeRange()
}

// judgeRange notes if the bytes that a loop moves may be other than one unbroken range.
func (p *pump) judgeRange() {
	for _, offset := range []ssa.Value{p.read.offset, p.write.offset} {
		if offset != nil && !p.followsProgress(offset) {
			p.raise(stream.Needs, "moves scattered blocks")
		}
	}
	length := lengthOf(p.read.bytes)
	isFramed := length != nil && !sumOf(length, p.loop).plain
	if isFramed || p.writesWholeBuffer() && !p.bounded && p.read.offset == nil {
		p.raise(stream.Controls, "moves one record at a time")
	}
}

// followsProgress reports whether v is arithmetic on a running total of the bytes.
func (p *pump) followsProgress(v ssa.Value) bool {
	s := sumOf(v, p.loop)
	return s.plain && slices.ContainsFunc(s.terms, p.isTotal)
}

// isTotal reports whether v is a variable that each round moves by its count.
func (p *pump) isTotal(v ssa.Value) bool {
	var next []ssa.Value
	switch v := v.(type) {
	case *ssa.Phi:
		for i, edge := range v.Edges {
			if v.Block() == p.loop[0] && slices.Contains(p.loop, v.Block().Preds[i]) {
				next = append(next, edge)
			}
		}
	case *ssa.UnOp:
		next = storedIn(v.X, p.loop)
	}
	return slices.ContainsFunc(next, func(v ssa.Value) bool { return slices.ContainsFunc(sumOf(v, p.loop).terms, p.isCount) })
}

// isCount reports whether v says how many bytes one round moves.
func (p *pump) isCount(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Extract:
		if v.Tuple == p.read.Call || v.Tuple == p.write.Call {
			return true
		}
	case *ssa.Call:
		if isBuiltin(v, "len") {
			return sameVariable(unsliced(v.Call.Args[0]), unsliced(p.read.bytes))
		}
	}
	return p.read.fills && sameNumber(v, lengthOf(p.read.bytes))
}

// lengthOf returns the length that a slice is cut to or made with, or nil.
func lengthOf(slice ssa.Value) ssa.Value {
	switch v := slice.(type) {
	case *ssa.Slice:
		return v.High
	case *ssa.MakeSlice:
		return v.Len
	}
	return nil
}

func unsliced(v ssa.Value) ssa.Value {
	if s, ok := v.(*ssa.Slice); ok {
		return unsliced(s.X)
	}
	return v
}

func unboxed(v ssa.Value) ssa.Value {
	switch v := v.(type) {
	case *ssa.MakeInterface:
		return unboxed(v.X)
	case *ssa.ChangeInterface:
		return unboxed(v.X)
	}
	return v
}

func isErrorsIs(call *ssa.Call) bool {
	fn := calledFunc(call.Common())
	return fn != nil && shape.RefOf(fn) == known.ErrorsIs
}

// sameVariable reports whether a and b are one value, or loads of one variable that the loop leaves alone.
func sameVariable(a, b ssa.Value) bool {
	switch a := a.(type) {
	case *ssa.UnOp:
		b, ok := b.(*ssa.UnOp)
		return ok && sameVariable(a.X, b.X)
	case *ssa.FieldAddr:
		b, ok := b.(*ssa.FieldAddr)
		return ok && a.Field == b.Field && sameVariable(a.X, b.X)
	}
	return a == b
}

// isAbout reports whether a test looks only at errors, and at whether the two calls moved anything.
func isAbout(v ssa.Value, read, write *ssa.Call, depth int) bool {
	const maxDepth = 4
	if isFromError(v) {
		return true
	}
	switch v := v.(type) {
	case *ssa.Phi: // as when io.Copy's own loop takes an impossible count for 0
		return depth < maxDepth && !slices.ContainsFunc(v.Edges, func(edge ssa.Value) bool { return !isAbout(edge, read, write, depth+1) })
	case *ssa.Const:
		return v.Value == nil || v.Value.String() == "0"
	case *ssa.Extract:
		poll, isSelect := v.Tuple.(*ssa.Select) // which is judged by itself
		return v.Tuple == read || v.Tuple == write || isSelect && !poll.Blocking
	case *ssa.BinOp:
		one, _ := v.Y.(*ssa.Const)
		isAboutNothing := (v.Op == token.LSS || v.Op == token.GEQ) && one != nil && one.Value != nil && one.Value.String() == "1"
		return depth < maxDepth && isAbout(v.X, read, write, depth+1) && (isAboutNothing || isAbout(v.Y, read, write, depth+1))
	case *ssa.UnOp:
		return v.Op == token.NOT && isAbout(v.X, read, write, depth)
	case *ssa.Call:
		return isBuiltin(v, "len") && slices.Contains(write.Call.Args, v.Call.Args[0])
	}
	return false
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
