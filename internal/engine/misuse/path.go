package misuse

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// A path is one way in which a program can go on after a call. A check
// supposes what the call returned, and watches the events on every path.
//
//	for left > 0 {
//		n, err := unix.Sendfile(out, in, nil, left)
//		if err != nil {
//			return err
//		}
//		left -= n
//	}
//
// Suppose that n is 0 and err nil. The test of err is then decided, and left
// keeps its value. The path comes round to the call twice in the same state, so
// the loop never ends. Had it branched on a value that can change, such as a
// counter or the result of a call, the check would have dropped it.
//
// A path returns into the callers of its chain, and enters those functions of
// the package that are given something of interest.
type path struct {
	*walk
	at      *step
	stack   chain
	memory  map[place]value
	flags   flags  // for the check's own use
	arrival string // the state in which it last reached the call
}

// A walk is what the paths from one call share.
type walk struct {
	*index
	chain      chain
	watched    []string // the symbols that are of interest, beside tainted values
	errno      int64    // the supposed error
	recognized bool     // a path has tested for just that error
}

type flags struct {
	tested  bool // it has branched on the supposed result
	bounded bool // it has passed a test that could end its loop
	opaque  bool // it has made a call that is not followed
	rewound bool // the file's offset is zero
}

// An event is something that a path does.
type event struct {
	kind   eventKind
	node   ast.Node
	value  value   // the condition, what is stored, or what the results or operands depend on
	values []value // the operands, or the results
	place  place   // where it is stored
	local  bool    // that place is gone when the chain returns
}

type eventKind uint8

const (
	called   eventKind = iota // a function that is neither followed nor inert
	branched                  //
	stored                    // or handed to a channel or goroutine
	received                  // from a channel, only to wait
	returned                  // from a function of the chain
	parked                    // RawConn waits for the descriptor, and tries again
	again                     // it reaches the call once more
)

// start returns the path that stands at the call of a chain.
func (x *index) start(c chain) *path {
	p := &path{walk: &walk{index: x, chain: c}, at: c[len(c)-1], stack: c[:len(c)-1], memory: map[place]value{}}
	for i, s := range p.stack {
		call := s.node.(*ast.CallExpr)
		for j, param := range x.parameters(c[i+1].fn, call) {
			v := p.operand(x.operands(call)[j])
			changes := slices.ContainsFunc(x.uses(param), func(id *ast.Ident) bool { _, stmt := x.assigned(id); return stmt != nil })
			if (v.kind != unknown || v.fd != 0) && !changes {
				p.memory[place{pos: param.Pos()}] = v
			}
		}
	}
	return p
}

// operand is eval, with what is known of a descriptor.
func (p *path) operand(e ast.Expr) value {
	v := p.eval(e)
	v.fd = max(v.fd, p.descriptor(e))
	return v
}

// explore follows every path from a call that has returned results. A path ends
// when visit returns false. explore reports whether it saw them all to their ends.
func (p *path) explore(results []value, visit func(*path, event) bool) (complete bool) {
	seen, steps := map[string]bool{}, 0
	p.setResults(p.chain.call(), results)
	for work := p.fork(p.at.next); len(work) > 0; {
		if steps, p.spent = steps+1, p.spent+1; steps > maxSteps || p.spent > maxPackageSteps {
			return false
		}
		p := work[len(work)-1]
		work = work[:len(work)-1]
		if len(p.at.next) == 2 {
			key := fmt.Sprintf("%p %v %s %s", p.at, p.flags, p.state(), p.arrival)
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		work = append(work, p.fork(p.step(results, func(e event) bool { return visit(p, e) }))...)
	}
	return true
}

func (p *path) state() string { return fmt.Sprint(p.stack, p.memory) }

func (p *path) fork(next []*step) (paths []*path) {
	for i, s := range next {
		q := *p
		if q.at = s; i > 0 {
			q.memory = maps.Clone(p.memory)
		}
		paths = append(paths, &q)
	}
	return paths
}

// step runs one step, and returns where the path may go next.
func (p *path) step(results []value, emit func(event) bool) []*step {
	goOn := true
	if len(p.at.next) == 2 {
		return p.branch(emit)
	}
	switch n := p.at.node.(type) {
	case *ast.CallExpr:
		if n != p.chain.call() {
			return p.call(n, emit)
		}
		goOn, p.arrival = emit(event{kind: again, node: n}), p.state()
		p.setResults(n, results)
	case *ast.ReturnStmt:
		return p.leave(n, emit)
	case *ast.AssignStmt:
		values := p.values(n.Rhs, len(n.Lhs))
		if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
			values[0] = p.binary(n.Tok-token.ADD_ASSIGN+token.ADD, p.eval(n.Lhs[0]), values[0])
			if values[0].kind == symbol && values[0] != p.eval(n.Lhs[0]) {
				values[0] = value{}
			}
		}
		for i, lhs := range n.Lhs {
			goOn = p.store(lhs, values[i], emit) && goOn
		}
	case *ast.ValueSpec:
		for i, v := range p.values(n.Values, len(n.Names)) {
			goOn = p.store(n.Names[i], v, emit) && goOn
		}
	case *ast.IncDecStmt:
		goOn = p.store(n.X, value{}.from(p.eval(n.X)), emit)
	case *ast.RangeStmt:
		goOn = p.store(n.Key, p.mentioned(n.X), emit) && p.store(n.Value, p.mentioned(n.X), emit)
	case *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
		goOn = emit(event{kind: stored, node: n, value: p.mentioned(n)})
	case *ast.ExprStmt:
		if _, isReceive := n.X.(*ast.UnaryExpr); isReceive {
			goOn = emit(event{kind: received, node: n})
		}
		p.forget(n, true)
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
		if len(exprs) == n {
			values[i] = p.eval(exprs[i])
		} else if len(exprs) == 0 {
			values[i] = value{kind: number}
		} else if call, ok := ast.Unparen(exprs[0]).(*ast.CallExpr); !ok {
			values[i] = p.mentioned(exprs[0])
		} else if values[i], ok = p.memory[resultOf(call, i)]; !ok {
			values[i] = p.mentioned(call)
		}
	}
	for _, e := range exprs {
		p.forget(e, true)
	}
	return values
}

func (p *path) setResults(call *ast.CallExpr, results []value) {
	for i, v := range results {
		p.memory[resultOf(call, i)] = v
	}
}

// forget drops the results of the calls within n, and unless onlyResults its variables.
func (p *path) forget(n ast.Node, onlyResults bool) {
	maps.DeleteFunc(p.memory, func(at place, _ value) bool {
		return n.Pos() <= at.pos && at.pos < n.End() && (at.path != "" || !onlyResults)
	})
}

func (p *path) store(lhs ast.Expr, v value, emit func(event) bool) bool {
	if id, ok := lhs.(*ast.Ident); lhs == nil || ok && id.Name == "_" {
		return true
	}
	at, ok := p.place(lhs)
	if ok {
		p.memory[at] = v
	}
	return emit(event{kind: stored, node: p.at.node, value: v, place: at, local: ok && p.isLocal(at)})
}

func (p *path) isLocal(at place) bool {
	holds := func(s *step) bool { return s.fn.Pos() <= at.pos && at.pos < s.fn.End() }
	return holds(p.at) || slices.ContainsFunc(p.stack, holds)
}

func (p *path) branch(emit func(event) bool) []*step {
	var v value
	if cond, ok := p.at.node.(ast.Expr); ok {
		v = p.eval(cond)
		if clause, ok := p.parent(cond).(*ast.CaseClause); ok {
			if tag := p.parent(p.parent(clause)).(*ast.SwitchStmt).Tag; tag != nil {
				v = p.binary(token.EQL, p.eval(tag), v)
			}
		}
		p.forget(cond, true)
	}
	p.flags.tested = p.flags.tested || v.tainted
	switch {
	case !emit(event{kind: branched, node: p.at.node, value: v}):
		return nil
	case v.kind == number:
		return p.at.next[1-v.n:][:1]
	}
	return p.at.next
}

func (p *path) call(call *ast.CallExpr, emit func(event) bool) []*step {
	args := p.evalAll(p.operands(call))
	all := p.eval(call.Fun).from(args...)
	if fn := p.callee(call); fn != nil && len(p.stack) <= 2*maxDepth {
		_, isClosure := fn.(*ast.FuncLit)
		params := p.parameters(fn, call)
		if isClosure || slices.ContainsFunc(p.chain, func(s *step) bool { return s.fn == fn }) ||
			params != nil && (all.tainted || slices.ContainsFunc(args, p.leadsToWatched)) {
			sig, _ := p.signature(fn)
			for result := range sig.Results().Variables() {
				p.memory[place{pos: result.Pos()}] = value{kind: number}
			}
			for i, param := range params {
				p.memory[place{pos: param.Pos()}] = args[i]
			}
			p.stack = append(slices.Clip(p.stack), p.at)
			return []*step{p.graph(fn).entry}
		}
	}
	for _, arg := range args {
		if arg.kind == address {
			p.memory[arg.target] = value{}.from(all)
		}
	}
	switch p.role(call) {
	case known.Inert, known.Fd, known.ErrorIs, known.WrapError, known.NewError:
	default:
		if p.builtin(call) == "" && !emit(event{kind: called, node: call, value: all, values: args}) {
			return nil
		}
	}
	return p.at.next
}

func (w *walk) leadsToWatched(v value) bool {
	return v.kind == symbol && slices.ContainsFunc(w.watched, func(name string) bool { return strings.HasPrefix(name, v.name) })
}

func (p *path) leave(ret *ast.ReturnStmt, emit func(event) bool) []*step {
	sig, _ := p.signature(p.at.fn)
	results := p.values(ret.Results, sig.Results().Len())
	if len(ret.Results) == 0 {
		for i := range results {
			results[i] = p.load(place{pos: sig.Results().At(i).Pos()})
		}
	}
	p.forget(p.at.fn, false)
	depth := len(p.stack)
	inChain := depth < len(p.chain) && slices.Equal(p.stack, p.chain[:depth]) && p.at.fn == p.chain[depth].fn
	if inChain && !emit(event{kind: returned, node: ret, value: value{}.from(results...), values: results}) || depth == 0 {
		return nil
	}
	caller := p.stack[depth-1]
	call := caller.node.(*ast.CallExpr)
	if p.isCallback(call) {
		if len(results) == 1 && !results[0].is(1) && (!emit(event{kind: parked, node: ret}) || results[0].is(0)) {
			return nil
		}
		results = []value{{kind: number}}
	}
	p.stack = p.stack[:depth-1]
	p.setResults(call, results)
	return caller.next
}
