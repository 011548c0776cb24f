package syntax

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// What an expression is. These methods need no table, so they also take nodes that are not in sight, and nil.

// Object returns what a name or a selector refers to, or nil.
func (x *Index) Object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return origin(x.Info.ObjectOf(e))
	case *ast.SelectorExpr:
		return x.Object(e.Sel)
	}
	return nil
}

// LocalVar returns the parameter, result or local variable that e names, or nil.
func (x *Index) LocalVar(e ast.Expr) *types.Var {
	if id, ok := ast.Unparen(e).(*ast.Ident); ok && IsLocal(x.Info.ObjectOf(id)) {
		return x.Info.ObjectOf(id).(*types.Var)
	}
	return nil
}

// Root returns the variable from which e is reached by fields, * and & alone, or nil. That of &c.stats.in is c.
func (x *Index) Root(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := x.Info.ObjectOf(e).(*types.Var)
		return v
	case *ast.SelectorExpr:
		switch s := x.Info.Selections[e]; {
		case s == nil: // a variable of another package
			return x.Root(e.Sel)
		case s.Kind() == types.FieldVal:
			return x.Root(e.X)
		}
	case *ast.StarExpr:
		return x.Root(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return x.Root(e.X)
		}
	}
	return nil
}

// Target returns the field or variable that a store to e, or through it, changes, or nil. That of c.sizes[i] is sizes.
func (x *Index) Target(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return x.Target(e.X)
	case *ast.UnaryExpr:
		return x.Target(e.X)
	case *ast.IndexExpr:
		return x.Target(e.X)
	}
	return x.Object(e)
}

// Unconvert takes the parentheses and conversions off e.
func (x *Index) Unconvert(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && x.IsConversion(call) {
		return x.Unconvert(call.Args[0])
	}
	return ast.Unparen(e)
}

// Strip is like [Index.Unconvert], but takes off type assertions too.
func (x *Index) Strip(e ast.Expr) ast.Expr {
	e = x.Unconvert(e)
	if assertion, ok := e.(*ast.TypeAssertExpr); ok {
		return x.Strip(assertion.X)
	}
	return e
}

// Constant returns the value of e, or nil if it is no constant.
func (x *Index) Constant(e ast.Expr) constant.Value { return x.Info.Types[e].Value }

// Int returns the value of e if it is a constant integer.
func (x *Index) Int(e ast.Expr) (n int64, ok bool) {
	if v := x.Constant(e); v != nil {
		return constant.Int64Val(constant.ToInt(v))
	}
	return 0, false
}

// IsZero reports whether e is the constant 0.
func (x *Index) IsZero(e ast.Expr) bool {
	n, ok := x.Int(e)
	return ok && n == 0
}

// IsNil reports whether e is the predeclared nil.
func (x *Index) IsNil(e ast.Expr) bool { return x.Object(e) == types.Universe.Lookup("nil") }

// IsEOF reports whether e is io.EOF.
func (x *Index) IsEOF(e ast.Expr) bool { return IsNamed(x.Object(e), "io", "EOF") }

// IsTerminal reports whether e is os.Stdout or os.Stderr.
func (x *Index) IsTerminal(e ast.Expr) bool { return IsNamed(x.Object(e), "os", "Stdout", "Stderr") }

// IsBlank reports whether e is the identifier _.
func IsBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == "_"
}

// Mentions reports whether n refers to an object that matches.
func (x *Index) Mentions(n ast.Node, match func(types.Object) bool) bool {
	return Any(n, func(id *ast.Ident) bool { return x.Info.Uses[id] != nil && match(origin(x.Info.Uses[id])) })
}

// AsLiteral returns the T{…} of T{…} or &T{…}, or nil.
func AsLiteral(n ast.Node) *ast.CompositeLit {
	if address, ok := n.(*ast.UnaryExpr); ok {
		n = address.X
	}
	lit, _ := n.(*ast.CompositeLit)
	return lit
}

// FieldsOf returns the value that a literal gives each field. It is empty unless the literal is that of a struct.
func (x *Index) FieldsOf(lit *ast.CompositeLit) map[*types.Var]ast.Expr {
	// In []*T{{…}}, the type of the inner literal is *T.
	fields, ok := Deref(x.Info.TypeOf(lit)).Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	values := map[*types.Var]ast.Expr{}
	for i, element := range lit.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			values[x.Object(pair.Key).(*types.Var)] = pair.Value
		} else {
			values[fields.Field(i).Origin()] = element
		}
	}
	return values
}
