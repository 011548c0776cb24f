package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// A kernel path wraps its errors, and even those of the other end, in
// *net.OpError or *os.PathError. This file follows a copy's error through the
// package, to find tests that do not look inside a wrapped error.

// isErrorCompared reports whether the error of a copy, which is a call or a loop, may meet such a test.
func (p *planner) isErrorCompared(c cursor) bool {
	if _, ok := c.Node().(*ast.ForStmt); !ok {
		return p.isCompared(c)
	}
	for call := range c.Preorder((*ast.CallExpr)(nil)) {
		if p.isCompared(call) {
			return true
		}
	}
	return false
}

// endsInError reports whether e is an error, or a call whose last result is.
func (x *index) endsInError(e ast.Expr) bool {
	t := x.Info.TypeOf(e)
	if results, ok := t.(*types.Tuple); ok && results.Len() > 0 {
		t = results.At(results.Len() - 1).Type()
	}
	return t != nil && types.Identical(t, errorType)
}

// isRelayed reports whether e yields an error that could have come from anywhere in the package.
func (x *index) isRelayed(e ast.Expr) bool {
	if !x.endsInError(e) {
		return false
	}
	if receive, ok := e.(*ast.UnaryExpr); ok {
		return receive.Op == token.ARROW
	}
	_, fn := x.asCall(e)
	return fn == nil || fn.Name() == "Wait"
}

// follow asks a question once. A cycle adds nothing to the answer.
func (p *planner) follow(key any, ask func() bool) bool {
	answer, ok := p.compared[key]
	if !ok {
		p.compared[key] = false
		answer = ask()
		p.compared[key] = answer
	}
	return answer
}

// isCompared reports whether the error that an expression yields may meet such a test.
func (p *planner) isCompared(c cursor) bool {
	c = whole(c)
	if e, ok := c.Node().(ast.Expr); !ok || !p.endsInError(e) {
		return false
	}
	switch parent := c.Parent().Node().(type) {
	case *ast.BinaryExpr:
		return !p.isUnwrapped(parent.X) && !p.isUnwrapped(parent.Y)
	case *ast.SwitchStmt:
		return slices.ContainsFunc(parent.Body.List, func(clause ast.Stmt) bool {
			return slices.ContainsFunc(clause.(*ast.CaseClause).List, func(e ast.Expr) bool { return !p.isUnwrapped(e) })
		})
	case *ast.TypeAssertExpr, *ast.CaseClause, *ast.IndexExpr:
		return true
	case *ast.SelectorExpr: // its text
		use := whole(c.Parent().Parent())
		test, ok := use.Parent().Node().(*ast.BinaryExpr)
		return ok && test.Op != token.ADD || kindOf(use) == edge.SwitchStmt_Tag
	case *ast.CallExpr:
		if param := p.parameterFor(c); param != nil {
			return p.isVarCompared(param, span{})
		}
		if p.object(parent.Fun) == types.Universe.Lookup("append") {
			return p.isRelayCompared()
		}
		_, fn := p.asCall(parent)
		if _, decl := p.declOf(fn); decl != nil && fn.Signature().Params().Len() > len(parent.Args) {
			return p.isVarCompared(fn.Signature().Params().At(fn.Signature().Params().Len()-1), span{}) // f(io.Copy(...))
		}
		if fn != nil && isStd(fn, "errors", "As", "AsType") {
			return p.asksForWrapper(parent)
		}
		return fn != nil && (isStd(fn, "os", "IsExist", "IsNotExist", "IsPermission", "IsTimeout") || isStd(fn, "errors", "Unwrap"))
	case *ast.ReturnStmt:
		return p.isResultCompared(funcOf(c))
	case *ast.SendStmt:
		return p.isRelayCompared()
	case *ast.KeyValueExpr:
		if field, ok := p.object(parent.Key).(*types.Var); ok && field.IsField() {
			return p.isVarCompared(field, span{})
		}
		return p.isRelayCompared()
	case *ast.CompositeLit:
		_, i := c.ParentEdge()
		if fields, ok := p.Info.TypeOf(parent).Underlying().(*types.Struct); ok {
			return p.isVarCompared(fields.Field(i).Origin(), span{})
		}
		return p.isRelayCompared()
	}
	target := assignedTo(c)
	if target == nil {
		return false
	}
	if v, ok := p.object(target).(*types.Var); ok {
		return p.isVarCompared(v, p.lifetime(v, c.Parent()))
	}
	return p.object(target) == nil && types.ExprString(target) != "_" && p.isRelayCompared()
}

// asksForWrapper reports whether a call of errors.As or AsType would find what a kernel path puts around an error.
func (p *planner) asksForWrapper(call *ast.CallExpr) bool {
	target := p.Info.TypeOf(call)
	if results, ok := target.(*types.Tuple); ok {
		target = results.At(0).Type()
	} else if ptr, ok := p.Info.TypeOf(call.Args[1]).(*types.Pointer); ok {
		target = ptr.Elem()
	}
	named := namedOf(target)
	return named == nil || types.IsInterface(named) || isStd(named.Obj(), "net", "OpError") || isStd(named.Obj(), "io/fs", "PathError")
}

// isUnwrapped reports whether e is an error that no kernel path wraps.
func (p *planner) isUnwrapped(e ast.Expr) bool { return p.isNil(e) || p.isEOF(e) }

// lifetime returns where a local variable may hold what a statement assigns to it, or the zero span for anywhere.
func (p *planner) lifetime(v *types.Var, assign cursor) span {
	fn := funcOf(assign)
	if _, loops := loopOf(assign); loops || v.IsField() || !spanOf(fn.Node()).holds(v.Pos()) || v.Parent() == p.Types.Scope() {
		return span{}
	}
	live := span{assign.Node().End(), fn.Node().End()}
	for next, ok := assign.NextSibling(); ok; next, ok = next.NextSibling() {
		again, ok := next.Node().(*ast.AssignStmt)
		if ok && slices.ContainsFunc(again.Lhs, func(e ast.Expr) bool { return p.localVar(e) == v }) {
			live.end = again.End()
			break
		}
	}
	return live
}

func (p *planner) isVarCompared(v *types.Var, live span) bool {
	type key struct {
		v    *types.Var
		live span
	}
	return p.follow(key{v, live}, func() bool {
		def, declared := p.defs[v]
		if declared && v.Kind() == types.ResultVar && p.isResultCompared(funcOf(def)) {
			return true
		}
		return slices.ContainsFunc(p.uses[v], func(use cursor) bool {
			sees := !live.pos.IsValid() || live.holds(use.Node().Pos()) || funcOf(use) != funcOf(def)
			return sees && p.isCompared(use)
		})
	})
}

func (p *planner) isResultCompared(fn cursor) bool {
	return p.follow(fn, func() bool {
		decl, ok := fn.Node().(*ast.FuncDecl)
		if !ok {
			return p.isRelayCompared()
		}
		return slices.ContainsFunc(p.callers(p.Info.Defs[decl.Name].(*types.Func)), func(use cursor) bool {
			if use = whole(use); kindOf(use) == edge.CallExpr_Fun {
				return p.isCompared(use.Parent())
			}
			return p.isRelayCompared()
		})
	})
}

func (p *planner) isRelayCompared() bool {
	return p.follow("relayed", func() bool {
		return slices.ContainsFunc(p.relayed, p.isCompared) ||
			slices.ContainsFunc(p.ranged, func(v *types.Var) bool { return v == nil || p.isVarCompared(v, span{}) })
	})
}
