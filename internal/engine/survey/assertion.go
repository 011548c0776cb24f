package survey

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// A new method can make a type assertion succeed, and send the program down a
// branch that zcvet has not run. The simulator knows those in a WriteTo or ReadFrom.

// targets returns the types that an assertion or a type switch asks for.
func targets(assertion cursor) []ast.Expr {
	if t := assertion.Node().(*ast.TypeAssertExpr).Type; t != nil {
		return []ast.Expr{t}
	}
	var all []ast.Expr
	for _, clause := range assertion.Parent().Parent().Node().(*ast.TypeSwitchStmt).Body.List {
		all = append(all, clause.(*ast.CaseClause).List...)
	}
	return all
}

// asksForMethod reports whether an assertion tests for a method that a fix may add, to do more than io.Copy would.
func (x *Program) asksForMethod(assertion cursor) bool {
	return !isInTransfer(assertion) && !x.isLikeCopy(assertion) && slices.ContainsFunc(targets(assertion), func(e ast.Expr) bool {
		t := x.info.TypeOf(e)
		return t != nil && types.IsInterface(t) && (hasMethod(t, "WriteTo") || hasMethod(t, "ReadFrom") || hasMethod(t, "SyscallConn"))
	})
}

// isLikeCopy reports whether an assertion is that of: if t, ok := x.(T); ok { return t.Method(...) }; return io.Copy(...).
func (x *Program) isLikeCopy(assertion cursor) bool {
	if kindOf(assertion.Parent()) != edge.IfStmt_Init {
		return false
	}
	returned := func(s ast.Node) string {
		if ret, ok := s.(*ast.ReturnStmt); ok && len(ret.Results) == 1 {
			if _, fn := x.asCall(ret.Results[0]); fn != nil && fn.Pkg() != nil && fn.Pkg().Path() == "io" {
				return fn.Name()
			}
		}
		return ""
	}
	branch := assertion.Parent().Parent().Node().(*ast.IfStmt)
	next, ok := assertion.Parent().Parent().NextSibling()
	return ok && branch.Else == nil && len(branch.Body.List) == 1 && returned(next.Node()) == "Copy" &&
		slices.Contains([]string{"WriteTo", "ReadFrom"}, returned(branch.Body.List[0]))
}

// wouldPass reports whether some such assertion may be made of a type, and would succeed once that has a method.
func (x *Program) wouldPass(from *pkg, t types.Type, gained string) bool {
	has := func(iface types.Type, with string) bool {
		methods, ok := iface.Underlying().(*types.Interface)
		return ok && !slices.ContainsFunc(slices.Collect(methods.Methods()), func(m *types.Func) bool {
			obj, _, _ := types.LookupFieldOrMethod(t, true, m.Pkg(), m.Name())
			return obj == nil && m.Name() != with
		})
	}
	return slices.ContainsFunc(x.assertions, func(c cursor) bool {
		return x.together(from, x.pkgAt(c)) && has(x.info.TypeOf(c.Node().(*ast.TypeAssertExpr).X), "") && slices.ContainsFunc(targets(c), func(e ast.Expr) bool {
			return has(x.info.TypeOf(e), gained) && !has(x.info.TypeOf(e), "")
		})
	})
}
