package misuse

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/cfg"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// A graph is the control flow of a function. Each call is a step of its own,
// before the statement that holds it, so that a path can enter it and come back.
type graph struct {
	entry *step
	calls map[*ast.CallExpr]*step
}

// A step with two successors is a branch on its node, which is nil for a range, select or type switch.
type step struct {
	fn   ast.Node
	node ast.Node
	next []*step
}

func (x *index) graph(fn ast.Node) *graph {
	if g := x.graphs[fn]; g != nil {
		return g
	}
	_, body := x.signature(fn)
	blocks := cfg.New(body, func(call *ast.CallExpr) bool { return x.builtin(call) != "panic" && x.model(call) != known.Exit }).Blocks
	heads := make([]step, len(blocks))
	g := &graph{&heads[0], map[*ast.CallExpr]*step{}}
	for i, b := range blocks {
		last := &heads[i]
		add := func(n ast.Node) {
			last.next = []*step{{fn: fn, node: n}}
			last = last.next[0]
		}
		if b.Kind == cfg.KindRangeBody {
			add(b.Stmt)
		}
		for _, n := range b.Nodes {
			for _, call := range x.callsIn(n) {
				add(call)
				g.calls[call] = last
			}
			if _, isExpr := n.(ast.Expr); !isExpr {
				add(n)
			}
		}
		if len(b.Succs) == 2 {
			add(condition(b))
		}
		for _, succ := range b.Succs {
			last.next = append(last.next, &heads[succ.Index])
		}
	}
	x.graphs[fn] = g
	return g
}

// condition returns the expression that a block branches on, or nil.
func condition(b *cfg.Block) ast.Node {
	if len(b.Nodes) == 0 {
		return nil
	}
	last, _ := b.Nodes[len(b.Nodes)-1].(ast.Expr)
	switch s := b.Succs[0].Stmt.(type) {
	case *ast.IfStmt, *ast.ForStmt:
		return last
	case *ast.CaseClause:
		if slices.Contains(s.List, last) {
			return last
		}
	}
	return nil
}

// callsIn returns the calls that n makes at once, innermost first.
func (x *index) callsIn(n ast.Node) (calls []*ast.CallExpr) {
	for n := range ast.Preorder(n) {
		if call, ok := n.(*ast.CallExpr); ok && !x.Info.Types[call.Fun].IsType() {
			calls = append(calls, call)
		}
	}
	calls = slices.DeleteFunc(calls, func(call *ast.CallExpr) bool {
		switch x.parent(call).(type) {
		case *ast.GoStmt, *ast.DeferStmt:
			return true
		}
		return within(x.enclosing(call), n)
	})
	slices.SortFunc(calls, func(a, b *ast.CallExpr) int { return int(a.End() - b.End()) })
	return calls
}

// A chain is a stack of calls, outermost first, that ends at the call under study.
type chain []*step

// chains returns the ways in which this package reaches a call, each from as far out as is in sight.
func (x *index) chains(call *ast.CallExpr) (all []chain) {
	var extend func(chain, *ast.CallExpr)
	extend = func(inner chain, call *ast.CallExpr) {
		fn := x.enclosing(call)
		if fn == nil || len(all) >= maxChains || slices.ContainsFunc(inner, func(s *step) bool { return s.fn == fn }) {
			return
		}
		s := x.graph(fn).calls[call]
		if s == nil {
			return
		}
		c, before := slices.Concat(chain{s}, inner), len(all)
		if len(c) <= maxDepth {
			for _, caller := range x.callers()[fn] {
				extend(c, caller)
			}
		}
		if len(all) == before {
			all = append(all, c)
		}
	}
	extend(nil, call)
	return all
}

func (c chain) call() *ast.CallExpr { return c[len(c)-1].node.(*ast.CallExpr) }

// has reports whether a function of the chain makes a call that matches.
func (c chain) has(match func(*ast.CallExpr) bool) bool {
	return slices.ContainsFunc(c, func(s *step) bool { return has(s.fn, match) })
}
