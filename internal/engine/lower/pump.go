package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A pump is a loop that reads into a buffer and writes it out. The summary has one instruction for it, which
// is a copy like a call of io.Copy. transfer.go has the forms that it may take, and round.go judges what else it does.
type pump struct {
	read, write *transfer
	loop        []*ssa.BasicBlock // its head first
	bounded     bool              // it stops after some number of bytes
	demand                        // the greatest of all that it does
}

// findPumps finds the function's pumps, by their Write.
func (f *function) findPumps() {
	clear(f.pumps)
	for i, head := range slices.Backward(f.layout.order) { // inner loops first
		place := f.layout.of(head)
		if !place.isHead || callsMove(f.layout.order[i:place.loopEnd]) {
			continue
		}
		p := pumpIn(f.layout.order[i:place.loopEnd])
		// A loop round a pump, such as one over files, is none.
		if p == nil || f.pumps[p.write.Call] != nil || f.layout.loopOf(p.read.Block()) != head {
			continue
		}
		f.judge(p)
		f.pumps[p.write.Call] = p
	}
}

// callsMove reports whether a loop leaves its bulk to zerocopy.Move. That call then stands for the loop.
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
				p.write = asWrite(call)
				if p.write != nil && p.writesWhatWasRead() {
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
