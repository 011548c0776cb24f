package survey

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"
)

// Small questions about syntax and types.

var errorType = types.Universe.Lookup("error").Type()

// origin returns the declared form of a generic type's field or method.
func origin(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Var:
		return obj.Origin()
	case *types.Func:
		return obj.Origin()
	}
	return obj
}

func isAbstract(obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	return ok && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type())
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// namedOf returns the named type that t is or points to, or nil.
func namedOf(t types.Type) *types.Named {
	if ptr, ok := types.Unalias(t).(*types.Pointer); ok {
		t = ptr.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// hasMethod reports whether the method set of t has an exported name.
func hasMethod(t types.Type, name string) bool {
	obj, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	_, ok := obj.(*types.Func)
	return ok
}

// promotion returns an exported method of t or *t, or nil, and the embedded fields that it comes through.
func promotion(t types.Type, name string) (fn *types.Func, fields []*types.Var) {
	obj, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	if fn, _ = obj.(*types.Func); fn == nil {
		return nil, nil
	}
	return fn.Origin(), fieldsOn(t, path)
}

// fieldsOn returns the embedded fields that a selection goes through.
func fieldsOn(t types.Type, path []int) (fields []*types.Var) {
	for _, i := range path[:len(path)-1] {
		if ptr, ok := t.Underlying().(*types.Pointer); ok {
			t = ptr.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		t, fields = field.Type(), append(fields, field)
	}
	return fields
}

// isStd reports whether obj is one of the named members of a standard package.
func isStd(obj types.Object, pkg string, names ...string) bool {
	return obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == pkg && slices.Contains(names, obj.Name())
}

// object returns what a name or a selector refers to, or nil.
func (x *Program) object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return origin(x.info.ObjectOf(e))
	case *ast.SelectorExpr:
		return x.object(e.Sel)
	}
	return nil
}

// localVar returns the parameter or local variable that e names, or nil.
func (x *Program) localVar(e ast.Expr) *types.Var {
	if id, ok := ast.Unparen(e).(*ast.Ident); ok {
		if v, ok := x.info.ObjectOf(id).(*types.Var); ok && !v.IsField() && !isGlobal(v) {
			return v
		}
	}
	return nil
}

// asCall returns e and the function or method that it calls, if it is such a call.
func (x *Program) asCall(e ast.Node) (*ast.CallExpr, *types.Func) {
	if e, ok := e.(ast.Expr); ok {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			if fn, ok := typeutil.Callee(x.info, call).(*types.Func); ok {
				return call, fn.Origin()
			}
		}
	}
	return nil, nil
}

// callee returns the full name of what e calls, such as "io.Copy" or "(*sync.Once).Do", or "".
func (x *Program) callee(e ast.Node) string {
	if _, fn := x.asCall(e); fn != nil {
		return fn.FullName()
	}
	return ""
}

// receiverOf returns the x of a method call x.m(), or nil.
func (x *Program) receiverOf(call *ast.CallExpr) ast.Expr {
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if s := x.info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
			return sel.X
		}
	}
	return nil
}

// unconvert takes one conversion off e, and returns its type expression too, or nil.
func (x *Program) unconvert(e ast.Expr) (operand, to ast.Expr) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && x.info.Types[call.Fun].IsType() {
		return ast.Unparen(call.Args[0]), call.Fun
	}
	return ast.Unparen(e), nil
}

// root returns the variable from which e is reached by fields, * and & alone, or nil.
func (x *Program) root(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := x.info.ObjectOf(e).(*types.Var)
		return v
	case *ast.SelectorExpr:
		if s := x.info.Selections[e]; s == nil {
			return x.root(e.Sel)
		} else if s.Kind() == types.FieldVal {
			return x.root(e.X)
		}
	case *ast.StarExpr:
		return x.root(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return x.root(e.X)
		}
	}
	return nil
}

func (x *Program) constant(e ast.Expr) constant.Value { return x.info.Types[e].Value }

func (x *Program) isInt(e ast.Expr, want int64) bool {
	v := x.constant(e)
	return v != nil && constant.ToInt(v).Kind() == constant.Int && constant.Compare(v, token.EQL, constant.MakeInt64(want))
}

func (x *Program) isNil(e ast.Expr) bool { return x.object(e) == types.Universe.Lookup("nil") }

func (x *Program) isEOF(e ast.Expr) bool { return isStd(x.object(e), "io", "EOF") }

// mentions reports whether n names an object that matches.
func (x *Program) mentions(n ast.Node, match func(types.Object) bool) bool {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && x.info.Uses[id] != nil && match(origin(x.info.Uses[id])) {
			return true
		}
	}
	return false
}

// contains reports whether n has a node of type T.
func contains[T ast.Node](n ast.Node) bool {
	for n := range ast.Preorder(n) {
		if _, ok := n.(T); ok {
			return true
		}
	}
	return false
}

func kindOf(c cursor) edge.Kind {
	kind, _ := c.ParentEdge()
	return kind
}

// whole returns the expression that c stands for: with its parentheses, and for the f of x.f, with the x.
func whole(c cursor) cursor {
	for kindOf(c) == edge.ParenExpr_X || kindOf(c) == edge.SelectorExpr_Sel {
		c = c.Parent()
	}
	return c
}

// funcOf returns the innermost function around c, or its file.
func funcOf(c cursor) cursor {
	for fn := range c.Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.File)(nil)) {
		return fn
	}
	return c
}

// topOf returns the top-level declaration around c.
func topOf(c cursor) cursor {
	for kindOf(c) != edge.File_Decls {
		c = c.Parent()
	}
	return c
}

// loopOf returns the innermost loop around c within its function.
func loopOf(c cursor) (cursor, bool) {
	for loop := range c.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return loop, loop.Node().Pos() > funcOf(c).Node().Pos()
	}
	return c, false
}

// launcher returns the go, defer or other statement that calls the function literal c where it stands, or nil.
func launcher(c cursor) ast.Node {
	if c = whole(c); kindOf(c) == edge.CallExpr_Fun {
		return c.Parent().Parent().Node()
	}
	return nil
}

// assignedTo returns the left side that the expression c is assigned to, or nil.
// If c has several results, it is the last one's.
func assignedTo(c cursor) ast.Expr {
	kind, i := c.ParentEdge()
	switch parent := c.Parent().Node(); kind {
	case edge.AssignStmt_Rhs:
		assign := parent.(*ast.AssignStmt)
		return assign.Lhs[i+len(assign.Lhs)-len(assign.Rhs)]
	case edge.ValueSpec_Values:
		spec := parent.(*ast.ValueSpec)
		return spec.Names[i+len(spec.Names)-len(spec.Values)]
	}
	return nil
}

// parameterFor returns the parameter that the argument c is passed as, if the callee is in sight.
func (x *Program) parameterFor(c cursor) *types.Var {
	kind, i := c.ParentEdge()
	if kind != edge.CallExpr_Args {
		return nil
	}
	call, fn := x.asCall(c.Parent().Node())
	if _, decl := x.declOf(fn); decl == nil || fn.Signature().Variadic() || len(call.Args) != fn.Signature().Params().Len() {
		return nil
	}
	return fn.Signature().Params().At(i)
}

// isStable reports whether a local variable, and every field in it, keeps its first value.
func (x *Program) isStable(v *types.Var) bool {
	return !slices.ContainsFunc(x.uses[v], func(use cursor) bool {
		c := whole(use)
		for kindOf(c) == edge.SelectorExpr_X {
			s := x.info.Selections[c.Parent().Node().(*ast.SelectorExpr)]
			if s.Kind() != types.FieldVal {
				return !isPointer(s.Recv()) && isPointer(s.Obj().(*types.Func).Signature().Recv().Type())
			}
			c = whole(c.Parent())
		}
		return isWritten(c) || isAddressed(c)
	})
}

func isWritten(c cursor) bool {
	return slices.Contains([]edge.Kind{edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value}, kindOf(c))
}

func isAddressed(c cursor) bool {
	unary, ok := c.Parent().Node().(*ast.UnaryExpr)
	return ok && unary.Op == token.AND
}

func isGlobal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() }

// home returns the function that runs c: the one around it, or around a literal that is called or deferred where it stands.
func home(c cursor) (fn cursor, deferred bool) {
	for {
		if kindOf(c) == edge.DeferStmt_Call {
			deferred = true
		}
		fn = funcOf(c)
		if _, launched := launcher(fn).(*ast.GoStmt); launched || launcher(fn) == nil {
			return fn, deferred
		}
		c = whole(fn).Parent()
	}
}

// statementOf returns the innermost statement around c that is in a list, if c is in a function.
func statementOf(c cursor) (cursor, bool) {
	for s := range c.Enclosing() {
		if isInList(s) {
			return s, true
		}
	}
	return c, false
}

func is[T ast.Node](c cursor) bool {
	_, ok := c.Node().(T)
	return ok
}
