package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// Backwards: where a value comes from.

// Origins returns all the expressions that may give e its value. It looks through conversions,
// assertions and local variables. A call stands for its first result, and a variable that
// cannot be followed for itself, so there is always at least one. The zero of "var x T" is no expression, and no origin.
func (x *Index) Origins(e ast.Expr) (all []ast.Expr) {
	seen := map[ast.Expr]bool{}
	for work := []ast.Expr{e}; len(work) > 0; work = work[1:] {
		next := x.Strip(work[0])
		if seen[next] {
			continue
		}
		seen[next] = true
		if values := x.Reaching(next); values != nil {
			work = append(work, values...)
		} else {
			all = append(all, next)
		}
	}
	if all == nil { // the variables are only set from each other
		return []ast.Expr{x.Strip(e)}
	}
	return all
}

// Origin returns the one expression that gives e its value, or nil if there may be several.
func (x *Index) Origin(e ast.Expr) ast.Expr {
	if all := x.Origins(e); len(all) == 1 {
		return all[0]
	}
	return nil
}

// ComesFrom reports whether every origin of e matches.
func (x *Index) ComesFrom(e ast.Expr, match func(ast.Expr) bool) bool {
	return !slices.ContainsFunc(x.Origins(e), func(e ast.Expr) bool { return !match(e) })
}

// Reaching returns the values that a local variable may hold at a use: its reaching definitions.
// It returns nil if one of them is unknown, or if use is anything else.
//
//	buf := given       // does not reach, since the next store is on every path
//	buf = small
//	for more() {
//		use(buf)
//		buf = large    // reaches, by way of the loop
//	}
func (x *Index) Reaching(use ast.Expr) (values []ast.Expr) {
	v := x.LocalVar(use)
	if v == nil {
		return nil
	}
	// The variable of a type switch has a value, but no declaration.
	def, ok := x.Def(v)
	if !ok || def.Node() == use {
		return nil
	}
	hasGoto := Any(FuncOf(def).Node(), func(jump *ast.BranchStmt) bool { return jump.Tok == token.GOTO })
	var anyTime []ast.Expr // the values of stores that no other can be shown to come after
	var last ast.Node      // the latest store that is on every path to the use
	for _, s := range x.Stores(v) {
		isEarlier, fn := s.Node.End() <= use.Pos(), x.FuncAround(s.Node)
		switch {
		case hasGoto, !Within(use, fn): // the latter is in a closure
			anyTime = append(anyTime, s.Value)
		case isEarlier && s.Kind == Addressed: // the pointer may be kept
			return nil
		case isEarlier && x.dominates(s.Node, use):
			values, last = []ast.Expr{s.Value}, s.Node
		case isEarlier, fn != x.FuncAround(use), x.Repeats(s.Node, use, last): // a use in a closure may come after any store
			values = append(values, s.Value)
		}
	}
	values = append(values, anyTime...)
	if slices.Contains(values, nil) {
		return nil
	}
	return values
}

// dominates reports whether a node runs on every path to a later one, as it does if its block holds both.
func (x *Index) dominates(earlier, later ast.Node) bool {
	for c := range x.At(earlier).Enclosing() {
		switch c.Node().(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			return Within(later, c.Node())
		}
		// These may not run either, though no braces say so.
		if kind := c.ParentEdgeKind(); kind == edge.ForStmt_Post || kind == edge.IfStmt_Else {
			return Within(later, c.Node())
		}
	}
	return false
}

// Repeats reports whether a loop can lead from a later node back to an earlier one, without running reset.
// If reset is nil, any loop round both will do.
func (x *Index) Repeats(later, earlier, reset ast.Node) bool {
	for c := range x.At(later).Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		loop := c.Node()
		if !Within(earlier, loop) {
			continue
		}
		// The init statement is within the loop, but runs only once.
		return reset == nil || !Within(reset, loop) || x.Parent(reset) == loop
	}
	return false
}

// Returned returns the first result of each return statement of a function, or nil if one is bare.
func (x *Index) Returned(fn ast.Node) (results []ast.Expr) {
	for c := range x.At(fn).Preorder((*ast.ReturnStmt)(nil)) {
		switch ret := c.Node().(*ast.ReturnStmt); {
		case FuncOf(c).Node() != fn: // that of a literal within it
		case len(ret.Results) == 0:
			return nil
		default:
			results = append(results, ret.Results[0])
		}
	}
	return results
}

// Function returns the declaration or literal of the function that e surely is, or nil.
func (x *Index) Function(e ast.Expr) ast.Node {
	if _, ok := x.Info.TypeOf(e).(*types.Signature); !ok {
		return nil
	}
	return x.asFunction(x.Origin(e))
}

func (x *Index) asFunction(e ast.Expr) ast.Node {
	if lit, ok := e.(*ast.FuncLit); ok {
		return lit
	}
	fn, _ := x.Object(e).(*types.Func)
	if decl := x.DeclOf(fn); decl != nil {
		return decl
	}
	return nil
}

// Sources returns the expressions in sight that e may be a copy of, e included. Unlike [Index.Origins] it ignores
// the order of statements, and so can follow fields, arguments and results too. There may be others, out of sight.
func (x *Index) Sources(e ast.Expr) (all []ast.Expr) {
	seen := map[types.Object]bool{}
	for work := []ast.Expr{e}; len(work) > 0; work = work[1:] {
		next := x.Unconvert(work[0])
		if next == nil {
			continue
		}
		all = append(all, next)
		if _, fn := x.AsCall(next); x.DeclOf(fn) != nil && !seen[fn] {
			seen[fn] = true
			work = append(work, x.Returned(x.DeclOf(fn))...)
		}
		if v, ok := x.Object(next).(*types.Var); ok && !seen[v] {
			seen[v] = true
			for _, s := range x.Stores(v) {
				work = append(work, s.Value)
			}
			work = append(work, x.arguments(v)...)
		}
	}
	return all
}

// Functions returns the declarations and literals among the sources of e.
func (x *Index) Functions(e ast.Expr) (funcs []ast.Node) {
	for _, source := range x.Sources(e) {
		if fn := x.asFunction(source); fn != nil {
			funcs = append(funcs, fn)
		}
	}
	return funcs
}

// arguments returns what the calls in sight pass for a parameter of a declared function.
func (x *Index) arguments(param *types.Var) (args []ast.Expr) {
	def, ok := x.Def(param)
	if !ok || param.Kind() != types.ParamVar {
		return nil
	}
	decl, ok := FuncOf(def).Node().(*ast.FuncDecl)
	if !ok {
		return nil
	}
	i := slices.Index(slices.Collect(x.Signature(decl).Params().Variables()), param)
	for _, use := range x.Uses(x.Info.Defs[decl.Name]) {
		if fun := Whole(use); i >= 0 && fun.ParentEdgeKind() == edge.CallExpr_Fun {
			args = append(args, nth(fun.Parent().Node().(*ast.CallExpr).Args, i))
		}
	}
	return args
}
