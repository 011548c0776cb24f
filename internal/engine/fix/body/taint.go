package body

import (
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/fix/effect"
)

// A taint is a set of things that the value of an expression depends on.
type taint uint8

const (
	byCount   taint = 1 << iota // of this call
	byRequest                   // the len(p) of a Read, which stands for the count but may be more
	byCounter                   // a variable that the work changes
	byBytes                     // their content
	byIdle                      // the result of an idle step
	byWork                      // the result of a step that adds something

	byProgress = byCount | byCounter // so a move may change it
)

// has reports whether t has any of some taints.
func (t taint) has(some taint) bool { return t&some != 0 }

// isAskable reports whether a pure expression with this taint can be evaluated before a move.
func (t taint) isAskable() bool { return t&^byCounter == 0 }

// taintOf returns the taint of a part of a step, which has the effects e.
func (s *slicer) taintOf(at step, n ast.Node, e *effect.Effects) (all taint) {
	if e.Reads.Meets(s.counters) {
		all |= byCounter
	}
	ast.Inspect(n, func(n ast.Node) bool {
		expr, ok := n.(ast.Expr)
		switch {
		case !ok:
		case s.isResult(at.vars, expr):
			if s.valueIn(at.vars, expr) == allBytes {
				all |= byCount
			}
			if s.read != nil && s.isLengthOfBytes(s.Unconvert(expr)) {
				all |= byRequest
			}
			return false
		case s.isLengthOfBytes(expr): // of a loop's buffer, which says nothing of its content
			return false
		case e.Reads.Has(s.Object(expr)):
			all |= s.taints[s.Object(expr)]
		}
		return true
	})
	if v, ok := s.bytes.(*types.Var); ok && v.IsField() && e.Reads.Has(v) {
		all |= byBytes // the buffer is a field, and a callee reads it
	}
	return all
}
