package lower

import (
	"go/token"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/analyzer/internal/shape"
)

// findPumps finds the loops that do nothing but read into a buffer and write it out.
func (f *function) findPumps() {
	f.pumps = nil
	for i, head := range f.layout.order {
		if p := f.layout.of(head); p.isHead {
			if read, write := pumpIn(f.layout.order[i:p.loopEnd]); write != nil {
				if f.pumps == nil {
					f.pumps = map[ssa.Instruction]ssa.CallInstruction{}
				}
				f.pumps[write] = read
			}
		}
	}
}

// pumpIn returns the two calls of a loop that does only what io.Copy does, or nils.
func pumpIn(loop []*ssa.BasicBlock) (read, write *ssa.Call) {
	var tests []ssa.Value
	for _, b := range loop {
		for _, instr := range b.Instrs {
			switch v := instr.(type) {
			case *ssa.Extract, *ssa.BinOp, *ssa.Phi, *ssa.Jump, *ssa.Slice, *ssa.Convert, *ssa.FieldAddr, *ssa.Field,
				*ssa.Alloc, *ssa.MakeSlice, *ssa.ChangeInterface:
			case *ssa.If:
				tests = append(tests, v.Cond)
			case *ssa.UnOp:
				if v.Op == token.ARROW {
					return nil, nil
				}
			case *ssa.Store:
				if _, local := v.Addr.(*ssa.Alloc); !local {
					return nil, nil
				}
			case *ssa.Call:
				switch fn := calledFunc(v.Common()); {
				case fn != nil && fn.Name() == "Read" && shape.IsIO(fn) && read == nil:
					read = v
				case fn != nil && fn.Name() == "Write" && shape.IsIO(fn) && read != nil && write == nil:
					write = v
				case !isErrorsIs(v):
					return nil, nil
				}
			default:
				return nil, nil
			}
		}
	}
	if write == nil || !writesWhatWasRead(read, write) {
		return nil, nil
	}
	for _, test := range tests {
		if !isAbout(test, read, write, 0) {
			return nil, nil
		}
	}
	return read, write
}

func isErrorsIs(call *ssa.Call) bool {
	fn := calledFunc(call.Common())
	return fn != nil && fn.FullName() == "errors.Is"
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
	if whole, ok := buffer.(*ssa.Slice); ok && buffer != part.X && whole.Low == nil && whole.High == nil {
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
		return v.Tuple == read || v.Tuple == write
	case *ssa.BinOp:
		return depth < maxDepth && isAbout(v.X, read, write, depth+1) && isAbout(v.Y, read, write, depth+1)
	case *ssa.UnOp:
		return v.Op == token.NOT && isAbout(v.X, read, write, depth)
	case *ssa.Call:
		return isErrorsIs(v)
	}
	return false
}
