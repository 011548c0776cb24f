package survey

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// Where each sort of use takes a value on a trail.

func (x *Program) typeAt(c cursor) types.Type {
	e, _ := c.Node().(ast.Expr)
	if e == nil {
		return nil
	}
	return x.info.TypeOf(e)
}

func (t *trail) step(c cursor, result int) {
	kind, i := c.ParentEdge()
	i, parent := max(i, result), c.Parent()
	switch kind {
	case edge.AssignStmt_Rhs:
		t.store(c, parent.ChildAt(edge.AssignStmt_Lhs, i), result)
	case edge.ValueSpec_Values:
		t.store(c, parent.ChildAt(edge.ValueSpec_Names, i), result)
	case edge.ReturnStmt_Results:
		t.returned(funcOf(c), i)
	case edge.CallExpr_Args:
		t.passed(c, i)
	case edge.SendStmt_Value:
		t.pool(c, result)
	case edge.CompositeLit_Elts, edge.KeyValueExpr_Value:
		field, isField := t.storedIn(c).(*types.Var)
		if isField = isField && field.IsField(); isField {
			t.addVar(field, span{})
		}
		if kind == edge.KeyValueExpr_Value {
			parent = parent.Parent()
		}
		if t.holders || !isField {
			t.add(parent, only)
		}
	case edge.StarExpr_X, edge.UnaryExpr_X, edge.IndexExpr_X, edge.SliceExpr_X:
		t.add(parent, 0)
	case edge.RangeStmt_X:
		if v := parent.Node().(*ast.RangeStmt).Value; v != nil {
			t.store(c, parent.Child(v), only)
		}
	case edge.TypeAssertExpr_X:
		t.ends = append(t.ends, c)
		if parent.Node().(*ast.TypeAssertExpr).Type != nil {
			t.add(parent, 0)
			break
		}
		for clause := range parent.Parent().Parent().Preorder((*ast.CaseClause)(nil)) {
			if v, ok := t.info.Implicits[clause.Node()].(*types.Var); ok {
				t.addVar(v, span{})
			}
		}
	case edge.SelectorExpr_X:
		if method, ok := t.object(parent.Node().(ast.Expr)).(*types.Func); ok {
			t.ends = append(t.ends, c)
			if _, decl := t.declOf(method); decl != nil && t.holders {
				t.addVar(method.Signature().Recv(), span{})
			}
			if t.holders {
				t.add(parent, only) // a method value, or the call of a go statement
			}
		}
	case edge.CallExpr_Fun:
		if kindOf(parent) == edge.GoStmt_Call {
			t.detached = append(t.detached, parent)
		}
	case edge.AssignStmt_Lhs, edge.ExprStmt_X, edge.DeferStmt_Call, edge.GoStmt_Call, edge.RangeStmt_Key, edge.RangeStmt_Value:
	case edge.KeyValueExpr_Key:
		if v, ok := t.object(c.Node().(ast.Expr)).(*types.Var); !ok || !v.IsField() {
			t.ends = append(t.ends, c)
		}
	case edge.IndexExpr_Index:
		t.ends = append(t.ends, c)
		t.pool(c, only) // a key
	default:
		t.ends = append(t.ends, c)
	}
}

func (t *trail) store(c, target cursor, result int) {
	e := target.Node().(ast.Expr)
	v, ok := t.object(e).(*types.Var)
	switch {
	case types.ExprString(e) == "_":
	case !ok:
		t.pool(c, result)
	case t.localVar(e) == nil:
		t.detached = append(t.detached, c)
		t.addVar(v, span{})
	case t.holders:
		t.addVar(v, span{})
	default:
		t.addVar(v, t.lifetime(v, c.Parent()))
	}
}

// addVar puts a variable on the trail, within a range of its function or else anywhere.
func (t *trail) addVar(v *types.Var, live span) {
	t.once(hopKey{at: v, live: live}, func(t *trail) {
		def, declared := t.defs[v]
		if declared && v.Kind() == types.ResultVar {
			results := t.signatureOf(funcOf(def)).Results()
			t.returned(funcOf(def), slices.Index(slices.Collect(results.Variables()), v))
		}
		for _, use := range t.uses[v] {
			fn := funcOf(use)
			captured := !v.IsField() && !isGlobal(v) && !spanOf(fn.Node()).Holds(v.Pos())
			if captured && t.holders {
				for ; !spanOf(fn.Node()).Holds(v.Pos()); fn = funcOf(fn) {
					t.add(fn, only)
				}
			}
			if captured || !live.Pos.IsValid() || live.Holds(use.Node().Pos()) {
				t.add(use, only)
			}
		}
	})
}

// lifetime returns where a local variable may hold what a statement assigns to it, or the zero span for anywhere.
func (x *Program) lifetime(v *types.Var, assign cursor) span {
	fn := funcOf(assign)
	if _, loops := loopOf(assign); loops || !spanOf(fn.Node()).Holds(v.Pos()) || contains[*ast.LabeledStmt](fn.Node()) {
		return span{}
	}
	live := between(assign.Node().End(), fn.Node().End())
	for next, ok := assign.NextSibling(); ok && isInList(next); next, ok = next.NextSibling() {
		again, ok := next.Node().(*ast.AssignStmt)
		if ok && slices.ContainsFunc(again.Lhs, func(e ast.Expr) bool { return x.localVar(e) == v }) {
			live.End = again.End()
			break
		}
	}
	return live
}

func (x *Program) signatureOf(fn cursor) *types.Signature {
	if decl, ok := fn.Node().(*ast.FuncDecl); ok {
		return x.info.Defs[decl.Name].Type().(*types.Signature)
	}
	return x.typeAt(fn).(*types.Signature)
}

func (t *trail) returned(fn cursor, i int) {
	mentions := []cursor{fn}
	if decl, ok := fn.Node().(*ast.FuncDecl); ok {
		mentions = t.callers(t.info.Defs[decl.Name].(*types.Func))
	}
	for _, c := range mentions {
		if c = whole(c); kindOf(c) == edge.IndexExpr_X || kindOf(c) == edge.IndexListExpr_X {
			c = c.Parent()
		}
		if kindOf(c) == edge.CallExpr_Fun {
			t.add(c.Parent(), i)
		} else {
			t.addLoads(t.signatureOf(fn).Results().At(i).Type())
		}
	}
}

// pool follows a value that goes into a container, or through a pointer.
func (t *trail) pool(c cursor, result int) {
	held := t.typeAt(c)
	if results, ok := held.(*types.Tuple); ok {
		held = results.At(result).Type()
	}
	t.detached = append(t.detached, c)
	t.addLoads(held)
}

func (t *trail) addLoads(held types.Type) {
	t.once(hopKey{at: held}, func(t *trail) {
		for _, l := range t.loadsOf(held) {
			if id, ranged := l.Node().(*ast.Ident); ranged {
				t.addVar(t.localVar(id), span{})
			} else {
				t.add(l.cursor, l.result)
			}
		}
		// A pointer to a variable may have been the container.
		if !t.holders {
			t.addAddressed(held)
		}
	})
}

// A load is one value that comes from a container, or from a call that cannot be resolved.
type load struct {
	cursor
	result int
	typ    types.Type
}

// loadsOf returns the loads that may give a value which was stored as held. Many trails ask for the same few types.
func (x *Program) loadsOf(held types.Type) []load {
	all, ok := x.fitting.At(held).([]load)
	if !ok {
		for _, l := range x.loads {
			if fits(held, l.typ) {
				all = append(all, l)
			}
		}
		x.fitting.Set(held, all)
	}
	return all
}

func fits(held, as types.Type) bool {
	methods, isInterface := as.Underlying().(*types.Interface)
	return types.Identical(as, held) || isInterface && !methods.Empty() && types.AssignableTo(held, as)
}

// addAddressed adds the variables of some type whose address is taken.
func (t *trail) addAddressed(held types.Type) {
	for _, c := range t.addresses {
		if v, ok := t.object(c.Node().(*ast.UnaryExpr).X).(*types.Var); ok && fits(held, v.Type()) {
			t.addVar(v, span{})
		}
	}
}

// passed follows a value that is argument i of a call.
func (t *trail) passed(c cursor, i int) {
	at := c.Parent()
	call, fn := t.asCall(at.Node())
	if kindOf(at) == edge.GoStmt_Call {
		t.detached = append(t.detached, at)
	}
	switch fun := at.Node().(*ast.CallExpr).Fun; {
	case t.info.Types[fun].IsType() || t.object(fun) == types.Universe.Lookup("append"):
		t.add(at, only)
		return
	case t.info.Types[fun].IsBuiltin():
		t.ends = append(t.ends, c)
		return
	case call == nil:
		call = at.Node().(*ast.CallExpr)
	}
	var callees []*types.Signature
	if _, decl := t.declOf(fn); decl != nil {
		callees = append(callees, fn.Signature())
	} else if lit := t.literalOf(call.Fun); lit != nil {
		callees = append(callees, t.info.TypeOf(lit).(*types.Signature))
	} else {
		t.ends = append(t.ends, c)
		t.leaves(at, i, fn)
	}
	if fn != nil && isAbstract(fn) && !t.concrete {
		for _, method := range t.methods[fn.Name()] {
			if mayStandFor(fn, method) && method.Signature().Params().Len() == fn.Signature().Params().Len() {
				callees = append(callees, method.Signature())
			}
		}
	}
	for _, sig := range callees {
		t.addVar(sig.Params().At(min(i, sig.Params().Len()-1)), span{})
	}
}

// leaves follows a holder that is given to code out of sight. What that returns
// may wrap it, and if it gets a function or an empty interface it may keep that.
func (t *trail) leaves(call cursor, i int, fn *types.Func) {
	if !t.holders || isLogger(fn) {
		return
	}
	first := t.typeAt(call)
	if results, ok := first.(*types.Tuple); ok && results.Len() > 0 {
		first = results.At(0).Type()
	}
	_, isFunc := first.Underlying().(*types.Signature)
	if isFunc || hasMethod(first, "Read") || hasMethod(first, "Write") {
		t.add(call, 0)
	}
	switch as := t.parameterType(call, i).Underlying().(type) {
	case *types.Signature:
		if fn == nil || !isStd(fn, "sync", "Do", "OnceFunc", "OnceValue") {
			t.detached = append(t.detached, call)
		}
	case *types.Interface:
		if as.Empty() {
			t.detached = append(t.detached, call)
		}
	}
}

// parameterType returns the type as which a call takes argument i.
func (x *Program) parameterType(call cursor, i int) types.Type {
	sig, ok := x.info.TypeOf(call.Node().(*ast.CallExpr).Fun).Underlying().(*types.Signature)
	if !ok || sig.Params().Len() == 0 {
		return types.Universe.Lookup("any").Type()
	}
	last := sig.Params().Len() - 1
	if rest, ok := sig.Params().At(last).Type().(*types.Slice); ok && sig.Variadic() && i >= last {
		return rest.Elem()
	}
	return sig.Params().At(min(i, last)).Type()
}

// literalOf returns the function literal that e is, or that is the one value of the variable e.
func (x *Program) literalOf(e ast.Expr) *ast.FuncLit {
	if v := x.localVar(e); v != nil && x.isStable(v) {
		if c, ok := x.valueOf(v); ok {
			e = c.Node().(ast.Expr)
		}
	}
	lit, _ := ast.Unparen(e).(*ast.FuncLit)
	return lit
}
