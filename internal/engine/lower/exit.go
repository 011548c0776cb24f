package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// exit classifies the edge from b to its i'th successor. Most branches in Go
// only return an error, and to follow them all would show no further copy.
func (f *function) exit(b *ssa.BasicBlock, i int) ir.Exit {
	if conditionOf(b) == nil || !f.onlyReturns(b.Succs[i]) {
		return ir.Stays
	}
	tested, ifNil := testedError(b)
	switch {
	case tested != nil && i != ifNil, returnsError(b.Succs[i]):
		return ir.Fails
	case f.onlyReturns(b.Succs[1-i]):
		return ir.Stays // neither way is better, and they may give different answers
	}
	return ir.Returns
}

// returnsError reports whether b returns an error that it makes, or that a package variable holds.
func returnsError(b *ssa.BasicBlock) bool {
	for _, instr := range b.Instrs {
		v, ok := instr.(ssa.Value)
		if !ok || !shape.IsError(v.Type()) {
			continue
		}
		switch v := v.(type) {
		case *ssa.MakeInterface:
			return true
		case *ssa.UnOp:
			if _, global := v.X.(*ssa.Global); global {
				return true
			}
		case *ssa.Call:
			if fn := calledFunc(v.Common()); fn != nil && fn.Pkg() != nil && known.MakesError(fn.Pkg().Name(), fn.Name()) {
				return true
			}
		}
	}
	return false
}

// onlyReturns reports whether b ends the function with no copy, no store of a stream and no stream for a result.
func (f *function) onlyReturns(b *ssa.BasicBlock) bool {
	return len(b.Succs) == 0 && !slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
		switch v := instr.(type) {
		case *ssa.Store:
			return !isNil(v.Val) && f.Shapes.Carries(v.Val.Type())
		case *ssa.Send, *ssa.MapUpdate, *ssa.MakeClosure:
			return true
		case *ssa.Return:
			return slices.ContainsFunc(v.Results, func(result ssa.Value) bool {
				_, spilled := result.(*ssa.UnOp)
				isDeferred := spilled && f.ssa.Recover != nil // the store to the result has been looked at
				return !isNil(result) && f.Shapes.Carries(result.Type()) && !isDeferred
			})
		case ssa.CallInstruction:
			fn := calledFunc(v.Common())
			if fn == nil {
				return f.Shapes.Carries(v.Common().Signature())
			}
			c := f.callee(fn)
			return c.leads || c.model.Model.Copies() || slices.Contains([]string{known.ServeHTTP, "ReadFrom", "WriteTo"}, fn.Name())
		}
		return false
	})
}
