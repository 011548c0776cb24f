package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A pump is a loop that reads into a buffer and writes it out, and what else it does.
type pump struct {
	read *ssa.Call
	use  stream.Use
	why  string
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
			if read, write := readAndWrite(loop); write != nil && f.pumps[write] == nil && f.layout.loopOf(read.Block()) == head {
				if f.pumps == nil {
					f.pumps = map[ssa.Instruction]*pump{}
				}
				f.pumps[write] = f.judgePump(loop, read, write)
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

// readAndWrite returns a loop's first Read and the Write of what that read, or nils.
func readAndWrite(loop []*ssa.BasicBlock) (read, write *ssa.Call) {
	for _, b := range loop {
		for _, instr := range b.Instrs {
			call, ok := instr.(*ssa.Call)
			if !ok {
				continue
			}
			switch fn := calledFunc(call.Common()); {
			case fn == nil || !shape.IsIO(fn):
			case fn.Name() == "Read" && read == nil:
				read = call
			case fn.Name() == "Write" && read != nil && writesWhatWasRead(read, call):
				return read, call
			}
		}
	}
	return nil, nil
}

// judgePump sorts what a loop does beside its Read and Write, as package wrapper does for a method.
func (f *function) judgePump(loop []*ssa.BasicBlock, read, write *ssa.Call) *pump {
	p := &pump{read: read}
	buffer := write.Call.Args[len(write.Call.Args)-1].(*ssa.Slice).X
	isBuffer := func(v ssa.Value) bool { return sameVariable(unsliced(v), unsliced(buffer)) }
	isEnd := func(v ssa.Value) bool {
		v = unboxed(v)
		return sameVariable(v, unboxed(receiverOf(read))) || sameVariable(v, unboxed(receiverOf(write)))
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
				if (leaves || skips) && !isAbout(v.Cond, read, write, 0) {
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
	return p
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

func writesWhatWasRead(read, write *ssa.Call) bool {
	last := func(c *ssa.Call) ssa.Value { return c.Call.Args[len(c.Call.Args)-1] }
	part, ok := last(write).(*ssa.Slice)
	if !ok {
		return false
	}
	if low, ok := part.Low.(*ssa.Const); part.Low != nil && (!ok || low.Int64() != 0) {
		return false
	}
	count, ok := part.High.(*ssa.Extract)
	buffer := last(read)
	if whole, ok := buffer.(*ssa.Slice); ok && buffer != part.X && (whole.Low == nil || isZeroOrLess(whole.Low)) && whole.High == nil {
		buffer = whole.X
	}
	return ok && count.Tuple == read && sameVariable(buffer, part.X)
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
	if shape.IsError(v.Type()) {
		return true
	}
	switch v := v.(type) {
	case *ssa.Const:
		return v.Value == nil || v.Value.String() == "0"
	case *ssa.Extract:
		poll, isSelect := v.Tuple.(*ssa.Select) // which is judged by itself
		return v.Tuple == read || v.Tuple == write || isSelect && !poll.Blocking
	case *ssa.BinOp:
		return depth < maxDepth && isAbout(v.X, read, write, depth+1) && isAbout(v.Y, read, write, depth+1)
	case *ssa.UnOp:
		return v.Op == token.NOT && isAbout(v.X, read, write, depth)
	case *ssa.Call:
		return isErrorsIs(v)
	}
	return false
}
