package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A subject is the code that is read: a method, or one round of a loop.
type subject struct {
	*Reader
	stmts       []ast.Stmt
	own         syntax.Span   // the variables that are declared here last for only one call or round
	read, write *ast.CallExpr // the inner calls; a method has only one
	bytes       types.Object  // the method's parameter, or the loop's buffer
	results     []*types.Var  // of a method
	isLoop      bool
}

// A trace is the way that one call takes through a Read or Write, or one round through a
// copy loop, given how the inner calls turn out. Tests of their results are decided, whatever
// their order and form. When all goes well,
//
//	n, err := c.r.Read(p)
//	if err != nil {
//		return n, fmt.Errorf("reading: %w", err)
//	}
//	if n > 0 && c.stats != nil {
//		c.stats.in += n
//	}
//	return n, nil
//
// has three steps: the inner call, an if that asks only c.stats != nil, and the last return.
type trace struct {
	*subject
	outcome
	vars     values
	steps    []step
	switches int  // how many statements that a break would leave enclose the present one
	asides   int  // how many branches that may not be taken do
	defers   bool // its last steps are those of a deferred function
	keepsErr bool // it stores the inner call's error in a field
	lost     bool // it has met something that it cannot follow
}

// A step is a statement that the outcome does not decide.
type step struct {
	ast.Stmt
	vars values // as they are before it

	call   *ast.CallExpr // the inner call, if it makes that and nothing else
	exits  bool          // it is a return or a jump, or stands for a change to the inner call's results
	isInit bool          // it is the init statement of the next step

	cond            ast.Expr // of an if, less what is decided; a receive stands for the case of a select
	then, otherwise []step
	fork            fork
}

// A fork says which branch of an if leads to the inner call. The steps of that branch follow the if.
type fork uint8

const (
	noFork fork = iota
	viaThen
	viaElse
)

// follow returns the trace for an outcome, or nil if it is lost.
func (s *subject) follow(o outcome) *trace {
	t := &trace{subject: s, outcome: o, vars: values{}}
	t.steps = t.block(s.stmts)
	t.runDeferred()
	if t.lost {
		return nil
	}
	return t
}

func (s *subject) effects(nodes ...ast.Node) *effect.Effects { return s.EffectsOf(s.own, nodes...) }

func (s *subject) isOwn(e ast.Expr) bool { return s.IsOwn(s.own, e) }

// asInner returns e if it is an inner call, or else nil.
func (s *subject) asInner(e ast.Expr) *ast.CallExpr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && (call == s.read || call == s.write) {
		return call
	}
	return nil
}

// hasInner reports whether n holds an inner call. n may be nil.
func (s *subject) hasInner(n ast.Node) bool {
	return n != nil && syntax.Any(n, func(call *ast.CallExpr) bool { return s.asInner(call) != nil })
}

// indexOf returns the index of the step that makes an inner call, or -1.
func (t *trace) indexOf(call *ast.CallExpr) int {
	return slices.IndexFunc(t.steps, func(s step) bool { return s.call == call })
}

// exit returns the step by which some steps end, or nil if they fall off their end.
func exit(steps []step) *step {
	if len(steps) == 0 || !steps[len(steps)-1].exits {
		return nil
	}
	return &steps[len(steps)-1]
}

// endsIn reports whether some steps end in a break or a continue that has no label.
func endsIn(steps []step, tok token.Token) bool {
	if exit(steps) == nil {
		return false
	}
	jump, ok := exit(steps).Stmt.(*ast.BranchStmt)
	return ok && jump.Tok == tok && jump.Label == nil
}

func (t *trace) block(list []ast.Stmt) (steps []step) {
	for i, s := range list {
		if exit(steps) == nil {
			steps = append(steps, t.statement(s, list[i+1:])...)
		}
	}
	return steps
}

// statement returns the steps of s, which rest follows in its block.
func (t *trace) statement(s ast.Stmt, rest []ast.Stmt) []step {
	here := step{Stmt: s, vars: maps.Clone(t.vars)}
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
		return nil
	case *ast.BlockStmt:
		return t.block(s.List)
	case *ast.IfStmt:
		return t.branch(s, rest)
	case *ast.SwitchStmt:
		if s.Tag == nil || t.effects(s.Tag).IsPure() {
			return t.cases(switchAsIf(s))
		}
	case *ast.SelectStmt:
		// Any other switch or select is one step, and is judged by its effects.
		if chain := pollAsIf(s); chain != nil && (syntax.Jumps(s) || t.hasInner(s)) {
			return t.cases(chain)
		}
	case *ast.ForStmt:
		isEndless := s.Init == nil && s.Cond == nil && s.Post == nil
		if isEndless && !t.isLoop && t.hasInner(s) {
			return t.retry(s)
		}
	case *ast.BranchStmt:
		here.exits = true
		t.lost = t.lost || s.Tok == token.FALLTHROUGH
	case *ast.ReturnStmt:
		if len(s.Results) == 1 {
			here.call = t.asInner(s.Results[0])
		}
		here.exits = true
	case *ast.ExprStmt:
		here.call, here.exits = t.asInner(s.X), t.NeverReturns(s.X)
	case *ast.AssignStmt:
		if call := t.asInner(s.Rhs[0]); call != nil && len(s.Lhs) == 2 {
			here.call = call
			t.takeResults(call, s.Lhs)
			return []step{here}
		}
		if t.assignKnown(s) {
			return nil
		}
	}
	// The inner call lies deeper, as in a loop or among the arguments of another call.
	t.lost = t.lost || here.call == nil && t.hasInner(s)
	for changed := range t.effects(s).Writes {
		delete(t.vars, changed.Object)
	}
	return []step{here}
}

// takeResults gives the count and the error of an inner call to the left sides of its assignment.
func (t *trace) takeResults(call *ast.CallExpr, lhs []ast.Expr) {
	var got [2]value
	got[0], got[1] = t.resultsOf(call)
	for i, e := range lhs {
		isKeptError := i == 1 && t.Root(e) != nil && !t.isLoop // n, c.err = c.r.Read(p)
		switch {
		case t.LocalVar(e) != nil:
			t.vars[t.LocalVar(e)] = got[i]
		case isKeptError:
			t.vars[t.Object(e)], t.keepsErr = got[i], true
		case !syntax.IsBlank(e):
			t.lost = true
		}
	}
}

// assignKnown reports whether s only gives one of the subject's own variables a known value. It then takes no step.
func (t *trace) assignKnown(s *ast.AssignStmt) bool {
	last := t.LocalVar(s.Lhs[len(s.Lhs)-1])
	if last == nil || !t.own.Holds(last.Pos()) || !syntax.IsPlainAssignment(s) {
		return false
	}
	if t.asides > 0 && s.Tok == token.ASSIGN { // the variable outlasts the branch, and what is known there does not
		return false
	}
	// In timeout, ok := err.(net.Error), ok is false if there is no error.
	if assertion, ok := s.Rhs[0].(*ast.TypeAssertExpr); ok && len(s.Lhs) == 2 && t.valueIn(t.vars, assertion.X) == noError {
		t.vars[last] = untrue
		return true
	}
	// Only a copy of a result is followed. After "total := 0", a step may add to total.
	_, isNumber := types.Unalias(last.Type()).(*types.Basic)
	isCopy := len(s.Lhs) == 1 && t.isResult(t.vars, s.Rhs[0])
	if !isCopy || !isNumber && !types.IsInterface(last.Type()) {
		return false
	}
	t.vars[last] = t.valueIn(t.vars, s.Rhs[0])
	return true
}

func (t *trace) branch(s *ast.IfStmt, rest []ast.Stmt) []step {
	steps := t.statement(s.Init, nil)
	cond, holds := t.simplify(s.Cond)
	switch {
	case t.hasInner(s.Cond):
		t.lost = true
		return nil
	case cond == nil && holds:
		return append(steps, t.block(s.Body.List)...)
	case cond == nil:
		return append(steps, t.statement(s.Else, rest)...)
	}
	if len(steps) == 1 {
		steps[0].isInit = true
	}
	// A branch that misses the inner call goes on with the rest of the block, so that is a part of it.
	here, otherwise := step{Stmt: s, vars: maps.Clone(t.vars), cond: cond}, []ast.Stmt{s.Else}
	switch {
	case t.hasInner(s.Body):
		here.fork, here.otherwise = viaThen, t.aside(slices.Concat(otherwise, rest))
		return slices.Concat(steps, []step{here}, t.block(s.Body.List))
	case t.hasInner(s.Else):
		here.fork, here.then = viaElse, t.aside(slices.Concat(s.Body.List, rest))
		return slices.Concat(steps, []step{here}, t.block(otherwise))
	}
	here.then, here.otherwise = t.aside(s.Body.List), t.aside(otherwise)
	return append(steps, here)
}

// aside follows a branch that may not be taken. The trace goes on with its variables as
// they were, so a branch that changes one, as with err = io.EOF, counts as an exit.
func (t *trace) aside(list []ast.Stmt) []step {
	before := maps.Clone(t.vars)
	t.asides++
	steps := t.block(list)
	t.asides--
	for v, was := range before {
		if t.vars[v] != was && exit(steps) == nil {
			steps = append(steps, step{Stmt: &ast.EmptyStmt{}, exits: true})
		}
	}
	t.vars = before
	// A break under a condition leaves only the switch, and a chain of ifs cannot say that.
	t.lost = t.lost || t.switches > 0 && endsIn(steps, token.BREAK)
	return steps
}

// cases follows what a switch or a select has been turned into. A break leaves only that.
func (t *trace) cases(chain ast.Stmt) []step {
	t.switches++
	steps := t.statement(chain, nil)
	t.switches--
	if endsIn(steps, token.BREAK) {
		return steps[:len(steps)-1]
	}
	return steps
}

// retry follows a loop that makes the inner call again after a timeout. The trace is lost unless the first round is the last.
//
//	for {
//		n, err = c.Conn.Read(p)
//		if !os.IsTimeout(err) || c.isIdle() {
//			return n, err
//		}
//	}
func (t *trace) retry(loop *ast.ForStmt) []step {
	t.switches++
	steps := t.block(loop.Body.List)
	t.switches--
	if endsIn(steps, token.BREAK) {
		return steps[:len(steps)-1]
	}
	t.lost = t.lost || exit(steps) == nil || syntax.Is[*ast.BranchStmt](exit(steps).Stmt)
	return steps
}
