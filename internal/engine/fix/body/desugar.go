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

// A trace knows only sequences and ifs, so these turn other statements into those. The new nodes have no position.

// switchAsIf returns a chain of ifs that does what s does, if its tag may be evaluated once for each case.
func switchAsIf(s *ast.SwitchStmt) ast.Stmt {
	var chain ast.Stmt
	for _, clause := range s.Body.List {
		if clause := clause.(*ast.CaseClause); clause.List == nil { // the default, wherever it stands
			chain = &ast.BlockStmt{List: clause.Body}
		}
	}
	for _, clause := range slices.Backward(s.Body.List) {
		clause := clause.(*ast.CaseClause)
		var cond ast.Expr
		for _, test := range clause.List {
			if s.Tag != nil {
				test = &ast.BinaryExpr{X: s.Tag, Op: token.EQL, Y: test}
			}
			if cond != nil {
				test = &ast.BinaryExpr{X: cond, Op: token.LOR, Y: test}
			}
			cond = test
		}
		if cond != nil {
			chain = &ast.IfStmt{Cond: cond, Body: &ast.BlockStmt{List: clause.Body}, Else: chain}
		}
	}
	return &ast.BlockStmt{List: slices.DeleteFunc([]ast.Stmt{s.Init, chain}, func(s ast.Stmt) bool { return s == nil })}
}

// pollAsIf returns a chain of ifs for a select that only looks for signals, or else nil. The condition of each is its receive:
//
//	select {
//	case <-ctx.Done():
//		return 0, ctx.Err()
//	default:
//	}
func pollAsIf(s *ast.SelectStmt) ast.Stmt {
	otherwise := syntax.DefaultOf(s)
	if otherwise == nil {
		return nil
	}
	var chain ast.Stmt = &ast.BlockStmt{List: otherwise.Body}
	for _, clause := range slices.Backward(s.Body.List) {
		clause := clause.(*ast.CommClause)
		switch comm := clause.Comm.(type) {
		case nil:
		case *ast.ExprStmt:
			chain = &ast.IfStmt{Cond: comm.X, Body: &ast.BlockStmt{List: clause.Body}, Else: chain}
		default:
			return nil
		}
	}
	return chain
}

// polled returns the channel of a step that [pollAsIf] has made, or nil.
func (s step) polled() ast.Expr {
	if receive, ok := s.cond.(*ast.UnaryExpr); ok && receive.Op == token.ARROW && !s.Pos().IsValid() {
		return receive.X
	}
	return nil
}

// runDeferred moves the body of each "defer func() { c.n += n }()" to where the method returns.
func (t *trace) runDeferred() {
	var deferred []ast.Stmt // the last one first
	var rest []step
	for _, st := range t.steps {
		if body := t.deferredBody(st.Stmt); body != nil {
			deferred = slices.Insert(deferred, 0, ast.Stmt(body))
			continue
		}
		// A later defer that stays where it is, such as an Unlock, would have to run first.
		if deferred != nil && !t.isLoop && syntax.Contains[*ast.DeferStmt](st.Stmt) {
			t.lost = true
		}
		rest = append(rest, st)
	}
	last := exit(rest)
	if deferred == nil || t.isLoop || last == nil {
		return
	}
	ret, ok := last.Stmt.(*ast.ReturnStmt)
	if !ok {
		return
	}
	// The return statement becomes an assignment to the results, which the deferred code may read.
	t.vars = maps.Clone(last.vars)
	if last.call != nil {
		last.exits = false
		t.vars[t.results[0]], t.vars[t.results[1]] = t.resultsOf(last.call)
	} else {
		for i, result := range ret.Results {
			t.vars[t.results[i]] = t.valueIn(last.vars, result)
		}
		rest = rest[:len(rest)-1]
	}
	rest = append(rest, t.block(deferred)...)
	t.steps = append(rest, step{Stmt: &ast.ReturnStmt{}, vars: t.vars, exits: true})
	t.defers = true
}

// deferredBody returns what s defers, if that could as well stand at the end of the function, or else nil.
func (r *Reader) deferredBody(s ast.Stmt) *ast.BlockStmt {
	stmt, ok := s.(*ast.DeferStmt)
	if !ok || len(stmt.Call.Args) > 0 { // arguments are evaluated at once
		return nil
	}
	// A deferred Unlock stays where it is, for the slicer to pair with its Lock.
	if _, fn := r.AsCall(stmt.Call); r.DeclOf(fn) != nil && effect.LockOpOf(fn) == 0 {
		return &ast.BlockStmt{List: []ast.Stmt{&ast.ExprStmt{X: stmt.Call}}}
	}
	lit, ok := stmt.Call.Fun.(*ast.FuncLit)
	if !ok {
		return nil
	}
	recovers := r.Mentions(lit, func(obj types.Object) bool { return obj == types.Universe.Lookup("recover") })
	if recovers || syntax.Jumps(lit.Body) || syntax.Contains[*ast.DeferStmt](lit.Body) {
		return nil
	}
	return lit.Body
}
