package misuse

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// How a path takes each kind of step. These methods return where it may go next, which is nowhere once it has ended.

func (p *path) step(visit visitor) []*step {
	if p.at.isBranch() {
		return p.branch(visit)
	}
	goOn := true
	switch n := p.at.node.(type) {
	case *ast.CallExpr:
		if n != p.chain.call() {
			return p.call(n, visit)
		}
		goOn = visit(p, event{kind: again, node: n})
		p.arrival = p.fingerprint()
		p.setResults(n, p.results)
	case *ast.ReturnStmt:
		return p.leave(n, visit)
	case *ast.AssignStmt:
		values := p.values(n.Rhs, len(n.Lhs))
		if !syntax.IsPlainAssignment(n) {
			op := n.Tok - token.ADD_ASSIGN + token.ADD // the two lists of tokens have one order
			values[0] = p.binary(op, p.eval(n.Lhs[0]), values[0])
		}
		for i, lhs := range n.Lhs {
			goOn = p.store(lhs, values[i], visit) && goOn
		}
	case *ast.ValueSpec:
		for i, v := range p.values(n.Values, len(n.Names)) {
			goOn = p.store(n.Names[i], v, visit) && goOn
		}
	case *ast.IncDecStmt:
		goOn = p.store(n.X, value{}.from(p.eval(n.X)), visit)
	case *ast.RangeStmt:
		goOn = p.store(n.Key, p.mentioned(n.X), visit) && p.store(n.Value, p.mentioned(n.X), visit)
	case *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
		goOn = visit(p, event{kind: stored, node: n, value: p.mentioned(n)})
	case *ast.ExprStmt:
		if syntax.Is[*ast.UnaryExpr](n.X) {
			goOn = visit(p, event{kind: received, node: n})
		}
		p.forgetResults(n)
	}
	if !goOn {
		return nil
	}
	return p.at.next
}

// values evaluates the right side of an assignment to n places.
func (p *path) values(exprs []ast.Expr, n int) []value {
	values := make([]value, n)
	for i := range values {
		switch len(exprs) {
		case n:
			values[i] = p.eval(exprs[i])
		case 0: // var n int
			values[i] = value{kind: number}
		default:
			values[i] = p.nthResult(exprs[0], i)
		}
	}
	for _, e := range exprs {
		p.forgetResults(e)
	}
	return values
}

func (p *path) nthResult(e ast.Expr, i int) value {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if v, ok := p.memory[resultOf(call, i)]; ok {
			return v
		}
	}
	return p.mentioned(e)
}

func (p *path) setResults(call *ast.CallExpr, results []value) {
	for i, v := range results {
		p.memory[resultOf(call, i)] = v
	}
}

// forgetResults drops the results of the calls within n, once they are used. They would keep equal states apart.
func (p *path) forgetResults(n ast.Node) {
	maps.DeleteFunc(p.memory, func(at place, _ value) bool { return at.result > 0 && syntax.SpanOf(n).Holds(at.pos) })
}

// store sets the left side of an assignment, which may be nil. It reports whether the path goes on.
func (p *path) store(lhs ast.Expr, v value, visit visitor) bool {
	if lhs == nil || syntax.IsBlank(lhs) {
		return true
	}
	at, ok := p.place(lhs)
	if ok {
		// A variable that is computed from itself, as in tries = tries + 1, has a new value in each round.
		if was := p.symbolOf(p.load(at)); was != 0 && was != v.symbol && p.symbols.isComputedFrom(v.symbol, was) {
			v = value{}
		}
		p.memory[at] = v
	}
	return visit(p, event{kind: stored, node: p.at.node, value: v, place: at, local: ok && p.isLocal(at)})
}

func (p *path) branch(visit visitor) []*step {
	var v value
	if cond, ok := p.at.node.(ast.Expr); ok {
		v = p.eval(cond)
		if clause, ok := p.Parent(cond).(*ast.CaseClause); ok {
			if tag := p.Parent(p.Parent(clause)).(*ast.SwitchStmt).Tag; tag != nil {
				v = p.binary(token.EQL, p.eval(tag), v)
			}
		}
		p.forgetResults(cond)
	}
	p.flags.tested = p.flags.tested || v.tainted
	switch {
	case !visit(p, event{kind: branched, node: p.at.node, value: v}):
		return nil
	case v.is(1):
		return p.at.next[:1]
	case v.is(0):
		return p.at.next[1:]
	}
	return p.at.next
}

func (p *path) call(call *ast.CallExpr, visit visitor) []*step {
	args := p.evalAll(p.Operands(call))
	all := p.eval(call.Fun).from(args...)
	isGivenSomething := all.tainted || slices.ContainsFunc(args, p.leadsToWatched)
	if fn := p.callee(call); fn != nil && p.isWorthEntering(fn, call, isGivenSomething) {
		return p.enter(fn, call, args)
	}
	for _, arg := range args {
		if arg.kind == address {
			p.memory[arg.target] = value{}.from(all)
		}
	}
	if !p.isInert(call) && !visit(p, event{kind: called, node: call, value: all, values: args}) {
		return nil
	}
	return p.at.next
}

// isWorthEntering reports whether a callee can have a part in what the check looks for.
func (p *path) isWorthEntering(fn ast.Node, call *ast.CallExpr, isGivenSomething bool) bool {
	switch {
	case len(p.stack) > 2*bound.SyntaxDepth: // as far down as the chain goes up
		return false
	case syntax.Is[*ast.FuncLit](fn): // it shares its caller's variables
		return true
	case p.chain.isIn(fn): // it leads back to the call
		return true
	}
	return isGivenSomething && p.parameters(fn, call) != nil
}

func (p *path) enter(fn ast.Node, call *ast.CallExpr, args []value) []*step {
	for result := range p.Signature(fn).Results().Variables() {
		p.memory[p.variable(result)] = value{kind: number}
	}
	for i, param := range p.parameters(fn, call) {
		p.memory[p.variable(param)] = args[i]
	}
	p.stack = append(slices.Clip(p.stack), p.at)
	return []*step{p.flowGraph(fn).entry}
}

// isInert reports whether a call neither moves bytes nor waits for a descriptor.
func (p *path) isInert(call *ast.CallExpr) bool {
	switch p.Role(call) {
	case known.Inert, known.Fd, known.ErrorIs, known.WrapError, known.NewError:
		return true
	}
	return p.BuiltIn(call) != ""
}

func (p *path) leave(ret *ast.ReturnStmt, visit visitor) []*step {
	fn, depth := p.at.fn, len(p.stack)
	declared := p.Signature(fn).Results()
	results := p.values(ret.Results, declared.Len())
	if len(ret.Results) == 0 {
		for i := range results {
			results[i] = p.load(p.variable(declared.At(i)))
		}
	}
	maps.DeleteFunc(p.memory, func(at place, _ value) bool { return syntax.SpanOf(fn).Holds(at.pos) })

	inChain := depth < len(p.chain) && slices.Equal(p.stack, p.chain[:depth]) && fn == p.chain[depth].fn
	if inChain && !visit(p, event{kind: returned, node: ret, value: value{}.from(results...), values: results}) {
		return nil
	}
	if depth == 0 {
		return nil
	}
	caller := p.stack[depth-1]
	call := caller.node.(*ast.CallExpr)
	if p.isCallback(call) {
		// RawConn's Read and Write return only once the callback returns true.
		if len(results) == 1 && !results[0].is(1) {
			if !visit(p, event{kind: parked, node: ret}) || results[0].is(0) {
				return nil
			}
		}
		results = []value{{kind: number}} // RawConn's own error is nil
	}
	p.stack = p.stack[:depth-1]
	p.setResults(call, results)
	return caller.next
}
