package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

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
	*program
	own         span          // the variables that are declared here are the trace's own
	read, write *ast.CallExpr // the inner calls; a method has only one
	bytes       types.Object  // the method's parameter, or the loop's buffer
	results     []*types.Var  // of a method
	isLoop      bool

	outcome
	vars     values
	steps    []step
	switches int  // how many enclose the present statement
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

// follow returns the trace of some statements, or nil if it is lost.
func (t trace) follow(body []ast.Stmt, o outcome) *trace {
	t.outcome, t.vars = o, values{}
	t.steps = t.block(body)
	if t.runDeferred(); t.lost {
		return nil
	}
	return &t
}

// runDeferred moves the body of each "defer func() { c.n += n }()" to where the method returns.
func (t *trace) runDeferred() {
	var bodies []ast.Stmt
	rest := slices.DeleteFunc(slices.Clone(t.steps), func(st step) bool {
		body := t.deferredBody(st.Stmt)
		if body != nil {
			bodies = slices.Insert(bodies, 0, ast.Stmt(body))
		}
		return body != nil
	})
	last := exit(rest)
	if bodies == nil || t.isLoop || last == nil {
		return
	}
	ret, ok := last.Stmt.(*ast.ReturnStmt)
	if !ok {
		return
	}
	t.vars = maps.Clone(last.vars)
	if last.exits = false; last.call != nil {
		t.vars[t.results[0]], t.vars[t.results[1]] = t.of(last.call)
	} else {
		for i, result := range ret.Results {
			t.vars[t.results[i]] = t.valueIn(last.vars, result)
		}
		rest = rest[:len(rest)-1]
	}
	rest = append(rest, t.block(bodies)...)
	t.steps, t.defers = append(rest, step{Stmt: &ast.ReturnStmt{}, vars: t.vars, exits: true}), true
}

// deferredBody returns what s defers, if that could as well stand at the end of the function.
func (x *program) deferredBody(s ast.Stmt) *ast.BlockStmt {
	stmt, ok := s.(*ast.DeferStmt)
	if !ok || len(stmt.Call.Args) > 0 {
		return nil
	}
	if _, fn := x.asCall(stmt.Call); fn != nil && !isLocking(fn) && x.declOf(fn) != nil {
		return &ast.BlockStmt{List: []ast.Stmt{&ast.ExprStmt{X: stmt.Call}}}
	}
	lit, ok := stmt.Call.Fun.(*ast.FuncLit)
	recovers := func(obj types.Object) bool { return obj == types.Universe.Lookup("recover") }
	if !ok || jumps(lit.Body) || contains[*ast.DeferStmt](lit.Body) || x.mentions(lit, recovers) {
		return nil
	}
	return lit.Body
}

// exit returns the step by which some steps end, or nil if they fall off their end.
func exit(steps []step) *step {
	if len(steps) == 0 || !steps[len(steps)-1].exits {
		return nil
	}
	return &steps[len(steps)-1]
}

func (t *trace) block(list []ast.Stmt) (steps []step) {
	for i, s := range list {
		if exit(steps) == nil {
			steps = append(steps, t.statement(s, list[i+1:])...)
		}
	}
	return steps
}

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
		return t.cases(switchAsIf(s))
	case *ast.SelectStmt:
		if chain := t.pollAsIf(s); chain != nil {
			return t.cases(chain)
		}
	case *ast.BranchStmt:
		here.exits, t.lost = true, t.lost || s.Tok == token.FALLTHROUGH
	case *ast.ReturnStmt:
		if len(s.Results) == 1 && t.isInner(s.Results[0]) {
			here.call = ast.Unparen(s.Results[0]).(*ast.CallExpr)
		}
		here.exits = true
	case *ast.ExprStmt:
		if t.isInner(s.X) {
			here.call = ast.Unparen(s.X).(*ast.CallExpr)
		}
		here.exits = t.isFatal(s.X)
	case *ast.AssignStmt:
		if t.isInner(s.Rhs[0]) && len(s.Lhs) == 2 {
			here.call = ast.Unparen(s.Rhs[0]).(*ast.CallExpr)
			t.takeResults(here.call, s.Lhs)
			return []step{here}
		}
		if t.assign(s) {
			return nil
		}
	}
	t.lost = t.lost || here.call == nil && t.leadsOn(s)
	for changed := range t.effectsOf(t.own, s).writes {
		delete(t.vars, changed.Object)
	}
	return []step{here}
}

func (t *trace) isInner(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok && (call == t.read || call == t.write)
}

// leadsOn reports whether n holds an inner call.
func (t *trace) leadsOn(n ast.Node) bool {
	if n == nil {
		return false
	}
	for n := range ast.Preorder(n) {
		if e, ok := n.(ast.Expr); ok && t.isInner(e) {
			return true
		}
	}
	return false
}

func (t *trace) takeResults(call *ast.CallExpr, results []ast.Expr) {
	var got [2]value
	got[0], got[1] = t.of(call)
	for i, result := range results {
		if v := t.localVar(result); v != nil {
			t.vars[v] = got[i]
		} else if i == 1 && t.root(result) != nil && !t.isLoop {
			t.vars[t.object(result)], t.keepsErr = got[i], true
		} else if !isBlank(result) {
			t.lost = true
		}
	}
}

// assign reports whether s only gives one of the trace's own variables a known value.
func (t *trace) assign(s *ast.AssignStmt) bool {
	last := t.localVar(s.Lhs[len(s.Lhs)-1])
	if last == nil || !t.own.Holds(last.Pos()) || s.Tok != token.DEFINE && s.Tok != token.ASSIGN {
		return false
	}
	if assertion, ok := s.Rhs[0].(*ast.TypeAssertExpr); ok && len(s.Lhs) == 2 && t.valueIn(t.vars, assertion.X) == noError {
		t.vars[last] = untrue
		return true
	}
	// Only a copy of a result is followed. After "total := 0", a step may add to total.
	v := t.valueIn(t.vars, s.Rhs[0])
	_, isNumber := types.Unalias(last.Type()).(*types.Basic)
	isCopy := len(s.Lhs) == 1 && t.isResult(t.vars, s.Rhs[0]) && (isNumber || types.IsInterface(last.Type()))
	if isCopy {
		t.vars[last] = v
	}
	return isCopy
}

func (t *trace) branch(s *ast.IfStmt, rest []ast.Stmt) []step {
	steps := t.statement(s.Init, nil)
	cond, holds := t.simplify(s.Cond)
	switch {
	case t.leadsOn(s.Cond):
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
	here, otherwise := step{Stmt: s, vars: maps.Clone(t.vars), cond: cond}, []ast.Stmt{s.Else}
	switch {
	case t.leadsOn(s.Body):
		here.fork, here.otherwise = viaThen, t.aside(slices.Concat(otherwise, rest))
		return slices.Concat(steps, []step{here}, t.block(s.Body.List))
	case t.leadsOn(s.Else):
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
	steps := t.block(list)
	for v, was := range before {
		if t.vars[v] != was && exit(steps) == nil {
			steps = append(steps, step{Stmt: &ast.EmptyStmt{}, exits: true})
		}
	}
	t.vars, t.lost = before, t.lost || t.switches > 0 && isBreak(exit(steps))
	return steps
}

// cases follows what a switch or a select has been turned into. A break leaves only that.
func (t *trace) cases(chain ast.Stmt) []step {
	t.switches++
	steps := t.statement(chain, nil)
	t.switches--
	if isBreak(exit(steps)) {
		return steps[:len(steps)-1]
	}
	return steps
}

func isBreak(s *step) bool {
	if s == nil {
		return false
	}
	jump, ok := s.Stmt.(*ast.BranchStmt)
	return ok && jump.Tok == token.BREAK && jump.Label == nil
}

// switchAsIf returns a chain of ifs that does what s does.
func switchAsIf(s *ast.SwitchStmt) ast.Stmt {
	var chain ast.Stmt
	for _, clause := range s.Body.List {
		if clause := clause.(*ast.CaseClause); clause.List == nil {
			chain = &ast.BlockStmt{List: clause.Body}
		}
	}
	for _, clause := range slices.Backward(s.Body.List) {
		var cond ast.Expr
		for _, test := range clause.(*ast.CaseClause).List {
			if s.Tag != nil {
				test = &ast.BinaryExpr{X: s.Tag, Op: token.EQL, Y: test}
			}
			if cond != nil {
				test = &ast.BinaryExpr{X: cond, Op: token.LOR, Y: test}
			}
			cond = test
		}
		if cond != nil {
			chain = &ast.IfStmt{Cond: cond, Body: &ast.BlockStmt{List: clause.(*ast.CaseClause).Body}, Else: chain}
		}
	}
	return &ast.BlockStmt{List: slices.DeleteFunc([]ast.Stmt{s.Init, chain}, func(s ast.Stmt) bool { return s == nil })}
}

// pollAsIf returns a chain of ifs for a select that only looks for signals, or else nil.
func (t *trace) pollAsIf(s *ast.SelectStmt) ast.Stmt {
	otherwise := defaultOf(s)
	if otherwise == nil || !jumps(s) && !t.leadsOn(s) {
		return nil
	}
	var chain ast.Stmt = &ast.BlockStmt{List: otherwise.Body}
	for _, clause := range slices.Backward(s.Body.List) {
		switch comm := clause.(*ast.CommClause).Comm.(type) {
		case nil:
		case *ast.ExprStmt:
			chain = &ast.IfStmt{Cond: comm.X, Body: &ast.BlockStmt{List: clause.(*ast.CommClause).Body}, Else: chain}
		default:
			return nil
		}
	}
	return chain
}

// polled returns the channel of a step that stands for the case of a select, or nil.
func (s step) polled() ast.Expr {
	if receive, ok := s.cond.(*ast.UnaryExpr); ok && receive.Op == token.ARROW && !s.Pos().IsValid() {
		return receive.X
	}
	return nil
}

func defaultOf(s *ast.SelectStmt) *ast.CommClause {
	for _, clause := range s.Body.List {
		if clause := clause.(*ast.CommClause); clause.Comm == nil {
			return clause
		}
	}
	return nil
}

// jumps reports whether s has a return or a jump, other than in a function literal.
func jumps(s ast.Stmt) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			found = true
		case *ast.FuncLit:
			return false
		}
		return true
	})
	return found
}

func (x *program) isFatal(e ast.Expr) bool {
	return x.asBuiltIn(e, "panic") != nil || slices.Contains([]string{"os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln"}, x.callee(e))
}
