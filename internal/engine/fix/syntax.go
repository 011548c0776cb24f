package fix

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"
)

// Small questions about syntax and types.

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

func isGlobal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() }

// namedOf returns the named type that t is or points to, or nil.
func namedOf(t types.Type) *types.Named {
	if ptr, ok := types.Unalias(t).(*types.Pointer); ok {
		t = ptr.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// isStd reports whether obj is one of the named members of a standard package.
func isStd(obj types.Object, pkg string, names ...string) bool {
	return obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == pkg && slices.Contains(names, obj.Name())
}

// isStdType reports whether t is, or points to, one of the named types of a standard package.
func isStdType(t types.Type, pkg string, names ...string) bool {
	return namedOf(t) != nil && isStd(namedOf(t).Obj(), pkg, names...)
}

// hasMethod reports whether the method set of t has an exported name.
func hasMethod(t types.Type, name string) bool {
	if t == nil {
		return false
	}
	obj, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	_, ok := obj.(*types.Func)
	return ok
}

// hasMember reports whether t has a field or method of this name at any depth, even an ambiguous one.
func hasMember(t types.Type, name string) bool {
	obj, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return obj != nil || path != nil
}

func isStream(t types.Type) bool { return t != nil && (hasMember(t, "Read") || hasMember(t, "Write")) }

// promotion returns an exported method of t or *t, or nil, and the embedded fields that it comes through.
func promotion(t types.Type, name string) (fn *types.Func, fields []*types.Var) {
	obj, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	if fn, _ = obj.(*types.Func); fn == nil {
		return nil, nil
	}
	for _, i := range path[:len(path)-1] {
		if ptr, ok := t.Underlying().(*types.Pointer); ok {
			t = ptr.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		t, fields = field.Type(), append(fields, field)
	}
	return fn.Origin(), fields
}

// object returns what a name or a selector refers to, or nil.
func (x *program) object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return origin(x.Info.ObjectOf(e))
	case *ast.SelectorExpr:
		return x.object(e.Sel)
	}
	return nil
}

// localVar returns the parameter or local variable that e names, or nil.
func (x *program) localVar(e ast.Expr) *types.Var {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok {
		return nil
	}
	if v, ok := x.Info.ObjectOf(id).(*types.Var); ok && !v.IsField() && !isGlobal(v) {
		return v
	}
	return nil
}

// asCall returns n and the function or method that it calls, if it is such a call.
func (x *program) asCall(n ast.Node) (*ast.CallExpr, *types.Func) {
	if stmt, ok := n.(*ast.ExprStmt); ok {
		n = stmt.X
	}
	e, _ := n.(ast.Expr)
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if fn, ok := typeutil.Callee(x.Info, call).(*types.Func); ok {
			return call, fn.Origin()
		}
	}
	return nil, nil
}

// callee returns the full name of what n calls, such as "io.Copy" or "(*sync.Once).Do", or "".
func (x *program) callee(n ast.Node) string {
	if _, fn := x.asCall(n); fn != nil {
		return fn.FullName()
	}
	return ""
}

// asBuiltIn returns the arguments of e if it calls the built-in function of a name, or else nil.
func (x *program) asBuiltIn(e ast.Expr, name string) []ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && x.object(call.Fun) == types.Universe.Lookup(name) {
		return call.Args
	}
	return nil
}

// receiverOf returns the x of a method call x.m(), or nil.
func (x *program) receiverOf(call *ast.CallExpr) ast.Expr {
	sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if s := x.Info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
		return sel.X
	}
	return nil
}

// unconvert takes the conversions off e.
func (x *program) unconvert(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && x.Info.Types[call.Fun].IsType() {
		return x.unconvert(call.Args[0])
	}
	return ast.Unparen(e)
}

// root returns the variable from which e is reached by fields, * and & alone, or nil.
func (x *program) root(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := x.Info.ObjectOf(e).(*types.Var)
		return v
	case *ast.SelectorExpr:
		switch s := x.Info.Selections[e]; {
		case s == nil:
			return x.root(e.Sel)
		case s.Kind() == types.FieldVal:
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

// target returns the field or variable that a store to e, or through it, changes. It may be nil.
func (x *program) target(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return x.target(e.X)
	case *ast.UnaryExpr:
		return x.target(e.X)
	case *ast.IndexExpr:
		return x.target(e.X)
	}
	return x.object(e)
}

func (x *program) constant(e ast.Expr) constant.Value { return x.Info.Types[e].Value }

func (x *program) isZero(e ast.Expr) bool {
	v := x.constant(e)
	return v != nil && v.Kind() == constant.Int && constant.Sign(v) == 0
}

func (x *program) isNil(e ast.Expr) bool { return x.object(e) == types.Universe.Lookup("nil") }

func isBlank(e ast.Expr) bool { return types.ExprString(e) == "_" }

func (x *program) isEOF(e ast.Expr) bool { return isStd(x.object(e), "io", "EOF") }

// mentions reports whether n names an object that matches.
func (x *program) mentions(n ast.Node, match func(types.Object) bool) bool {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && x.Info.Uses[id] != nil && match(origin(x.Info.Uses[id])) {
			return true
		}
	}
	return false
}

// where says where pos is, as in "store.go:41".
func (x *program) where(pos token.Pos) string {
	at := x.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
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
	for loop := range c.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return loop, loop.Node().Pos() > funcOf(c).Node().Pos()
	}
	return c, false
}

func isInList(c cursor) bool {
	return slices.Contains([]edge.Kind{edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body}, kindOf(c))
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

// isInTransfer reports whether c is in a WriteTo or ReadFrom method.
func isInTransfer(c cursor) bool {
	decl, ok := topOf(c).Node().(*ast.FuncDecl)
	return ok && decl.Recv != nil && (decl.Name.Name == "WriteTo" || decl.Name.Name == "ReadFrom")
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

// valueOf returns the expression that a local variable is declared with, if it never gets another.
// For the first of several results, that is the call.
func (x *program) valueOf(v *types.Var) (cursor, bool) {
	def, ok := x.defs[v]
	if !ok || !x.isStable(v) {
		return def, false
	}
	kind, i := def.ParentEdge()
	switch decl := def.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Lhs && i < len(decl.Rhs) {
			return def.Parent().Child(decl.Rhs[i]), true
		}
	case *ast.ValueSpec:
		if i < len(decl.Values) {
			return def.Parent().Child(decl.Values[i]), true
		}
	}
	return def, false
}

// definedBy returns the local variable that takes both its value and its type from c, or nil.
func (x *program) definedBy(c cursor) *types.Var {
	name, ok := assignedTo(c).(*ast.Ident)
	if spec, isSpec := c.Parent().Node().(*ast.ValueSpec); !ok || isSpec && spec.Type != nil {
		return nil
	}
	if x.Info.Defs[name] == nil {
		return nil
	}
	return x.localVar(name)
}

// isStable reports whether a variable keeps its first value.
func (x *program) isStable(v *types.Var) bool {
	return !slices.ContainsFunc(x.uses[v], func(use cursor) bool { return isWritten(whole(use)) || isAddressed(whole(use)) })
}

func isWritten(c cursor) bool {
	return slices.Contains([]edge.Kind{edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value}, kindOf(c))
}

func isAddressed(c cursor) bool {
	unary, ok := c.Parent().Node().(*ast.UnaryExpr)
	return ok && unary.Op == token.AND
}

// fieldsOf returns the value that a struct literal gives each field.
func (x *program) fieldsOf(lit *ast.CompositeLit) map[*types.Var]ast.Expr {
	t := x.Info.TypeOf(lit).Underlying()
	if ptr, ok := t.(*types.Pointer); ok {
		t = ptr.Elem().Underlying()
	}
	fields, ok := t.(*types.Struct)
	if !ok {
		return nil
	}
	values := map[*types.Var]ast.Expr{}
	for i, value := range lit.Elts {
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			values[x.object(pair.Key).(*types.Var)] = pair.Value
		} else {
			values[fields.Field(i).Origin()] = value
		}
	}
	return values
}

// asLiteral returns the T{…} of T{…} or &T{…}, or nil.
func asLiteral(n ast.Node) *ast.CompositeLit {
	if address, ok := n.(*ast.UnaryExpr); ok {
		n = address.X
	}
	lit, _ := n.(*ast.CompositeLit)
	return lit
}

// takenAs returns the type that the expression c is passed, returned or assigned as, or nil.
func (x *program) takenAs(c cursor) types.Type {
	kind, i := c.ParentEdge()
	switch kind {
	case edge.CallExpr_Args:
		call := c.Parent().Node().(*ast.CallExpr)
		if sig, ok := x.Info.TypeOf(call.Fun).Underlying().(*types.Signature); ok && (i < sig.Params().Len()-1 || !sig.Variadic()) {
			return sig.Params().At(i).Type()
		}
	case edge.ReturnStmt_Results:
		var sig types.Type
		switch fn := funcOf(c).Node().(type) {
		case *ast.FuncDecl:
			sig = x.Info.TypeOf(fn.Name)
		case *ast.FuncLit:
			sig = x.Info.TypeOf(fn)
		}
		return sig.(*types.Signature).Results().At(i).Type()
	case edge.KeyValueExpr_Value:
		if field, ok := x.object(c.Parent().Node().(*ast.KeyValueExpr).Key).(*types.Var); ok && field.IsField() {
			return field.Type()
		}
	default:
		if lhs := assignedTo(c); lhs != nil {
			return x.Info.TypeOf(lhs)
		}
	}
	return nil
}

// goesToInterface reports whether the type of an expression can change, since it is at once taken as an interface.
func (x *program) goesToInterface(c cursor) bool {
	as := x.takenAs(c)
	return as != nil && types.IsInterface(as)
}
