package lower

import (
	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// builtin lowers the calls of those built-in functions that move streams, or that a test of them may use.
func (f *function) builtin(instr ssa.CallInstruction, name string) {
	args := instr.Common().Args
	v, _ := instr.(*ssa.Call)
	if v == nil { // it is deferred, so nothing says when it changes its first argument
		if name == "copy" && f.Shapes.Carries(args[0].Type()) {
			f.change(ir.Overwrite, args[0], f.reg(args[0]))
		}
		return
	}
	carries := len(args) > 0 && f.Shapes.Carries(args[0].Type())
	isFollowedCollection := name == "len" && isCollection(args[0]) && f.reg(args[0]) != 0 // if len(hooks) == 0
	switch {
	case name == "len" && (carries || isFollowedCollection):
		f.compute(v, ir.Len, f.reg(args[0]))
	case name == "append" && carries && len(args) == 2:
		d := f.compute(v, ir.Append, f.reg(args[0]), f.reg(args[1]))
		if isCutShort(args[0], map[ssa.Value]bool{}) { // append(all[:0], r) stores to all[0]
			d.keep, d.Flags = always, ir.Late
		}
	case name == "copy" && carries:
		f.change(ir.CopyElems, args[0], f.reg(args[0]), f.reg(args[1]))
	case name == "delete" && isHeader(args[0]):
		f.deleteKey(args[0], args[1])
	case (name == "clear" || name == "delete") && carries:
		f.change(ir.Overwrite, args[0], f.reg(args[0])).N = ir.ByNil
	case name == "min" && len(args) == 2 && isInteger(v.Type()):
		f.compute(v, ir.Binary, f.reg(args[0]), f.reg(args[1])).Operator = ir.Min
	case name == "ssa:wrapnilchk": // it returns its argument, or panics
		f.regs[v] = f.reg(args[0])
	default:
		f.opaque(v)
	}
}
