package lower

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A demand is what one instruction asks of a copy that runs it at each call, or in each round.
//
// In a Read or a Write, it becomes an instruction of the summary, which package wrapper meets on the paths
// that the method takes. A loop is no method that could be run by itself, so its [pump] takes the greatest of them.
type demand struct {
	use   stream.Use
	why   string
	flags ir.Flags
}

var (
	counts         = demand{use: stream.Counts}
	waitsOnChannel = demand{use: stream.Controls, why: "waits on a channel"}
	scatters       = demand{use: stream.Needs, why: "moves scattered blocks"}
)

// waitIn returns the demand of a call of a function that waits.
func waitIn(callee ir.Ref) demand {
	d := demand{use: known.WaitUse(callee), why: known.WaitReason(callee)}
	if known.ChecksContext(callee) {
		d.flags = ir.Cancels
	}
	return d
}

// channelDemands returns those of a send, a receive or a select, and none for any other instruction.
func channelDemands(instr ssa.Instruction) (all []demand) {
	switch v := instr.(type) {
	case *ssa.UnOp:
		if v.Op == token.ARROW {
			return []demand{waitsOnChannel}
		}
	case *ssa.Send:
		return []demand{sendOn(v.Chan, true)}
	case *ssa.Select:
		for _, state := range v.States {
			switch {
			case state.Dir == types.SendOnly:
				all = append(all, sendOn(state.Chan, v.Blocking))
			case !v.Blocking && isToken(state.Chan):
				all = append(all, demand{use: stream.Renews, why: "checks whether to stop"})
			default:
				all = append(all, waitsOnChannel)
			}
		}
	}
	return all
}

// sendOn returns the demand of a send. One that blocks, and carries no data, takes a token. Any other reports progress.
func sendOn(channel ssa.Value, blocks bool) demand {
	if blocks && isToken(channel) {
		return waitsOnChannel
	}
	return counts
}

// isToken reports whether a channel carries no data.
func isToken(channel ssa.Value) bool {
	s, ok := elemOf(channel.Type()).(*types.Struct)
	return ok && s.NumFields() == 0
}

// inspected returns the operands of an instruction that are some bytes, if it reads or changes their content, or lets it out.
// To cut them, measure them or keep them in a variable is neither. What a callee or a closure does is for the caller to find.
func inspected(instr ssa.Instruction, isBytes func(ssa.Value) bool) []ssa.Value {
	switch v := instr.(type) {
	case *ssa.Slice, *ssa.Phi, *ssa.ChangeType, *ssa.UnOp, *ssa.BinOp, *ssa.Return, *ssa.MakeClosure:
		return nil
	case *ssa.Store:
		if isBytes(v.Addr) || isLocal(v.Addr) {
			return nil
		}
	case ssa.CallInstruction:
		if builtin, ok := v.Common().Value.(*ssa.Builtin); !ok || builtin.Name() == "len" || builtin.Name() == "cap" {
			return nil
		}
	}
	return operandsThat(isBytes, instr)
}

// operandsThat returns the operands of an instruction that match.
func operandsThat(match func(ssa.Value) bool, instr ssa.Instruction) (all []ssa.Value) {
	var buffer [8]*ssa.Value
	for _, operand := range instr.Operands(buffer[:0]) {
		if *operand != nil && match(*operand) {
			all = append(all, *operand)
		}
	}
	return all
}

// emitDemand adds the instruction by which package wrapper learns of a demand.
func (f *function) emitDemand(d demand) {
	if d != counts {
		wait := f.emit(ir.Wait, always)
		wait.N, wait.Ref.Name, wait.Flags = int32(d.use), d.why, d.flags
	} else if f.detailed {
		f.emit(ir.Notify, always)
	}
}
