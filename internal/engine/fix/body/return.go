package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// How a slicer sorts the ways out of a call or a round.

// leave sorts a return or a jump. One that reports all the bytes and no error is a part of the usual way.
func (s *slicer) leave(st step) (slice, bool) {
	ret, ok := st.Stmt.(*ast.ReturnStmt)
	switch {
	case s.isLoop:
		return slice{}, endsIn([]step{st}, token.CONTINUE) && s.depth == 0
	case !ok:
		return slice{}, false
	case s.defers && s.depth > 0: // the deferred steps stand only before the last return
		return slice{}, false
	case s.passesOn(ret):
		// As in "if c.stats == nil { return c.r.Read(p) }". The check can then allow a move with no work.
		hasBegun := s.past || s.worked || s.limited
		return slice{checks: []line{{text: s.pass, needed: true}}}, s.pass != "" && !hasBegun && len(s.held) == 0
	case !s.past || !s.succeeds(st, ret):
		return slice{}, false
	}
	out := slice{work: []line{{kind: returns, text: "return"}}, Traits: Traits{Returns: s.depth > 0}}
	if len(ret.Results) == 2 && s.valueIn(st.vars, ret.Results[1]) != noError { // it wraps the error
		out.Skips, out.IdleReads = true, s.effects(ret).Reads
	}
	return out, true
}

// passesOn reports whether ret only makes the same call as the inner one.
func (s *slicer) passesOn(ret *ast.ReturnStmt) bool {
	return len(ret.Results) == 1 && types.ExprString(ret.Results[0]) == types.ExprString(s.onlyInner())
}

// succeeds reports whether ret returns the inner call's count, and no error.
func (s *slicer) succeeds(at step, ret *ast.ReturnStmt) bool {
	switch len(ret.Results) {
	case 0:
		return at.vars[s.results[0]] == allBytes && at.vars[s.results[1]] == noError
	case 1:
		return false
	}
	// As in "return n, wrap(err)". Were that to make an error of nil, the first call would have ended the copy.
	wrap, _ := s.AsCall(ret.Results[1])
	isWrapped := wrap != nil && s.depth == 0 && s.onlyWraps(at, wrap)
	return s.valueIn(at.vars, ret.Results[0]) == allBytes && (s.valueIn(at.vars, ret.Results[1]) == noError || isWrapped)
}

// onlyWraps reports whether a call is given the error, and can be left out, as an idle step is.
func (s *slicer) onlyWraps(at step, call *ast.CallExpr) bool {
	e := s.effects(call)
	isError := func(arg ast.Expr) bool { return s.isResult(at.vars, arg) }
	if s.taintOf(at, call, e) != 0 || !slices.ContainsFunc(call.Args, isError) {
		return false
	}
	// A function out of sight that is given only the error and some text, such as errors.Wrap, has none of the wrapper's state.
	_, fn := s.AsCall(call)
	isState := func(arg ast.Expr) bool { return s.Constant(arg) == nil && !s.isResult(at.vars, arg) }
	if s.DeclOf(fn) == nil && !slices.ContainsFunc(s.Operands(call), isState) {
		return true
	}
	return !e.Adds && !e.Interferes() || s.returnsAtOnce(at, call)
}

// returnsAtOnce reports whether a call's callee starts as this one does, and its operands do nothing:
//
//	func wrap(err error, key string) error {
//		if err == nil {
//			return nil
//		}
func (s *slicer) returnsAtOnce(at step, call *ast.CallExpr) bool {
	_, fn := s.AsCall(call)
	decl := s.DeclOf(fn)
	if decl == nil || s.DiffersByBuild(decl) {
		return false
	}
	callee := &trace{subject: &subject{Reader: s.Reader, own: syntax.SpanOf(decl), bytes: s.bytes}, vars: values{}}
	for i, param := range s.Parameters(decl, call) {
		operand := s.Operands(call)[i]
		if !s.effects(operand).IsPure() {
			return false
		}
		callee.vars[param] = s.valueIn(at.vars, operand)
	}
	steps := callee.block(decl.Body.List)
	return len(steps) == 1 && steps[0].exits && callee.effects(steps[0].Stmt).IsPure()
}
