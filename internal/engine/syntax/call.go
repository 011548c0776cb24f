package syntax

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// What a call calls, and with what.

// AsCall returns the call that n is, or that the statement n consists of, and the function or method that it names.
// Both are nil for any other node, a call of a function value included.
func (x *Index) AsCall(n ast.Node) (*ast.CallExpr, *types.Func) {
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

// Callee returns the name by which package known has what n calls. It is zero unless n calls a declared function.
func (x *Index) Callee(n ast.Node) ir.Ref {
	if _, fn := x.AsCall(n); fn != nil {
		return shape.RefOf(fn)
	}
	return ir.Ref{}
}

// Calls reports whether n calls one of the named functions of a package. A method is named as in "Once.Do".
func (x *Index) Calls(n ast.Node, path string, names ...string) bool {
	callee := x.Callee(n)
	return callee.Pkg == path && slices.Contains(names, callee.Name)
}

// Model returns the model of what n calls, or zero.
func (x *Index) Model(n ast.Node) known.Model {
	callee := x.Callee(n)
	f, _ := known.Lookup(callee.Pkg, callee.Name)
	return f.Model
}

// Role returns the role of what n calls, or zero.
func (x *Index) Role(n ast.Node) known.Role {
	_, fn := x.AsCall(n)
	switch {
	case fn == nil:
		return 0
	case fn.Pkg() == nil: // the Error method of an error
		return known.Inert
	}
	callee := shape.RefOf(fn)
	return known.RoleOf(callee.Pkg, callee.Name)
}

// NeverReturns reports whether e panics or ends the program.
func (x *Index) NeverReturns(e ast.Expr) bool {
	return x.BuiltIn(e) == "panic" || x.Model(e) == known.Exit
}

// IsConversion reports whether a call converts its argument to a type.
func (x *Index) IsConversion(call *ast.CallExpr) bool { return x.Info.Types[call.Fun].IsType() }

// BuiltIn returns the name of the built-in function that e calls, or "".
func (x *Index) BuiltIn(e ast.Expr) string {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if builtIn, ok := x.Object(call.Fun).(*types.Builtin); ok {
			return builtIn.Name()
		}
	}
	return ""
}

// BuiltInArgs returns the arguments of e if it calls the built-in function of a name, or else nil.
func (x *Index) BuiltInArgs(e ast.Expr, name string) []ast.Expr {
	if x.BuiltIn(e) != name {
		return nil
	}
	return ast.Unparen(e).(*ast.CallExpr).Args
}

// Receiver returns the x of a method call x.m(…), or nil.
func (x *Index) Receiver(call *ast.CallExpr) ast.Expr {
	sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if s := x.Info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
		return sel.X
	}
	return nil
}

// Operands returns the arguments of a call, after its receiver if it has one.
func (x *Index) Operands(call *ast.CallExpr) []ast.Expr {
	if receiver := x.Receiver(call); receiver != nil {
		return slices.Concat([]ast.Expr{receiver}, call.Args)
	}
	return call.Args
}

// MethodCalls returns the calls x.name(arg) within n, as those of a stream's Read or Write are.
func (x *Index) MethodCalls(n ast.Node, name string) (calls []*ast.CallExpr) {
	for call := range All[*ast.CallExpr](n) {
		if x.Receiver(call) != nil && x.Object(call.Fun).Name() == name && len(call.Args) == 1 {
			calls = append(calls, call)
		}
	}
	return calls
}

// Signature returns the type of a function's declaration or literal.
func (x *Index) Signature(fn ast.Node) *types.Signature {
	if lit, ok := fn.(*ast.FuncLit); ok {
		return x.Info.TypeOf(lit).(*types.Signature)
	}
	return x.Info.Defs[fn.(*ast.FuncDecl).Name].Type().(*types.Signature)
}

// Body returns that of a function's declaration or literal.
func Body(fn ast.Node) *ast.BlockStmt {
	if lit, ok := fn.(*ast.FuncLit); ok {
		return lit.Body
	}
	return fn.(*ast.FuncDecl).Body
}

// Parameters returns the variables of fn that the [Index.Operands] of a call become.
// It is nil unless they pair up, which they do not in f(g()) or for a variadic function.
func (x *Index) Parameters(fn ast.Node, call *ast.CallExpr) []*types.Var {
	sig := x.Signature(fn)
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		params = slices.Insert(params, 0, sig.Recv())
	}
	if sig.Variadic() || len(params) != len(x.Operands(call)) {
		return nil
	}
	return params
}
