package misuse

import (
	"cmp"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/cfg"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A flowGraph is the control flow of a function. Each call is a step of its own,
// before the statement that holds it, so that a path can enter it and come back.
type flowGraph struct {
	entry *step
	calls map[*ast.CallExpr]*step
}

// A step is a call, a statement or a branch.
type step struct {
	fn   ast.Node
	node ast.Node // for a branch, its condition; nil for that of a range, a select or a type switch
	next []*step  // for a branch, where it goes if the condition holds, and where if not
}

func (s *step) isBranch() bool { return len(s.next) == 2 }

func (x *index) flowGraph(fn ast.Node) *flowGraph {
	if g := x.graphs[fn]; g != nil {
		return g
	}
	blocks := cfg.New(syntax.Body(fn), func(call *ast.CallExpr) bool { return !x.NeverReturns(call) }).Blocks
	heads := make([]step, len(blocks)) // an empty step for each block to begin with
	g := &flowGraph{&heads[0], map[*ast.CallExpr]*step{}}
	for i, b := range blocks {
		last := &heads[i]
		add := func(n ast.Node) {
			last.next = []*step{{fn: fn, node: n}}
			last = last.next[0]
		}
		if b.Kind == cfg.KindRangeBody {
			add(b.Stmt) // which sets the key and the value
		}
		for _, n := range b.Nodes {
			for _, call := range x.callsIn(n) {
				add(call)
				g.calls[call] = last
			}
			if !syntax.Is[ast.Expr](n) {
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
	for call := range syntax.All[*ast.CallExpr](n) {
		parent := x.Parent(call)
		isPutOff := syntax.Is[*ast.GoStmt](parent) || syntax.Is[*ast.DeferStmt](parent)
		isInLiteral := syntax.Within(x.FuncAround(call), n)
		if !x.IsConversion(call) && !isPutOff && !isInLiteral {
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(a, b *ast.CallExpr) int { return cmp.Compare(a.End(), b.End()) })
	return calls
}

// A chain is a stack of calls, outermost first, that ends at the call under study.
type chain []*step

// chains returns the ways in which this package reaches a call, each from as far out as is in sight.
func (x *index) chains(call *ast.CallExpr) (all []chain) {
	var extend func(inner chain, call *ast.CallExpr)
	extend = func(inner chain, call *ast.CallExpr) {
		fn := x.FuncAround(call)
		if fn == nil || inner.isIn(fn) || len(all) >= bound.CallChains {
			return
		}
		s := x.flowGraph(fn).calls[call]
		if s == nil {
			return // its results go nowhere, as with go and defer
		}
		longer, before := slices.Concat(chain{s}, inner), len(all)
		if len(longer) <= bound.SyntaxDepth {
			for _, caller := range x.callers()[fn] {
				extend(longer, caller)
			}
		}
		if len(all) == before {
			all = append(all, longer)
		}
	}
	extend(nil, call)
	return all
}

func (c chain) call() *ast.CallExpr { return c[len(c)-1].node.(*ast.CallExpr) }

// isIn reports whether fn makes one of the chain's calls.
func (c chain) isIn(fn ast.Node) bool {
	return slices.ContainsFunc(c, func(s *step) bool { return s.fn == fn })
}

// mayCall reports whether a function of the chain has a call that matches, on any of its paths.
func (c chain) mayCall(match func(*ast.CallExpr) bool) bool {
	return slices.ContainsFunc(c, func(s *step) bool { return syntax.Any(s.fn, match) })
}
