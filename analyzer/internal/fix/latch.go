package fix

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// The statements of a Read or Write that have an effect only the first time.
// The new method need not repeat them, since it sends its first bytes the old way.

func (b *body) isLatch(f *frame, s ast.Stmt) bool {
	if b.mentions(s, func(obj types.Object) bool { return obj == b.buf || obj == b.n || obj == b.err || obj == f.count }) {
		return b.isLatchOnBytes(f, s)
	}
	switch s := s.(type) {
	case *ast.AssignStmt:
		return s.Tok == token.ASSIGN && len(s.Lhs) == 1 && b.isState(f, s.Lhs[0]) && b.constant(s.Rhs[0]) != nil && b.isOnlySet(s.Lhs[0])
	case *ast.IfStmt:
		return s.Init == nil && s.Else == nil && b.isGuarded(f, s.Cond, s.Body)
	case *ast.ExprStmt:
		call, fn := b.asCall(s.X)
		if fn == nil || b.receiverOf(call) == nil || !b.isState(f, b.receiverOf(call)) {
			return false
		}
		constants := !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return b.constant(arg) == nil })
		if isStd(fn, "sync/atomic", "Store", "CompareAndSwap") {
			return constants && b.isOnlySet(b.receiverOf(call))
		}
		return fn.FullName() == "(*sync.Once).Do" && b.persists(b.receiverOf(call)) || constants && b.runsOnce(f, fn)
	}
	return false
}

// isLatchOnBytes reads a latch that waits for the first byte: if n > 0 && !x.seen { ... }.
func (b *body) isLatchOnBytes(f *frame, s ast.Stmt) bool {
	branch, ok := s.(*ast.IfStmt)
	if !ok || branch.Init != nil || branch.Else != nil {
		return false
	}
	both, ok := branch.Cond.(*ast.BinaryExpr)
	if !ok || both.Op != token.LAND {
		return false
	}
	for _, pair := range [][2]ast.Expr{{both.X, both.Y}, {both.Y, both.X}} {
		if test, ok := pair[0].(*ast.BinaryExpr); ok && test.Op == token.GTR && b.isCount(f, test.X) && b.isInt(test.Y, 0) {
			return b.isLatch(f, &ast.IfStmt{Cond: pair[1], Body: branch.Body})
		}
	}
	return false
}

// isOnlySet reports whether nothing else can undo the setting of a flag between two calls.
// A flag that a watchdog clears is a sign of life, and not a latch.
func (b *body) isOnlySet(flag ast.Expr) bool {
	obj := b.object(flag)
	return obj != nil && !slices.ContainsFunc(b.uses[obj], func(use cursor) bool {
		use = whole(use)
		if decl, ok := funcOf(use).Node().(*ast.FuncDecl); ok && (decl == b.decl || decl.Name.Name == "WriteHeader") {
			return false
		}
		if assign, ok := use.Parent().Node().(*ast.AssignStmt); ok && isWritten(use) {
			_, inLoop := loopOf(use)
			_, inLiteral := funcOf(use).Node().(*ast.FuncLit)
			return (inLoop || inLiteral) && !b.isSet(assign.Rhs[0])
		}
		call, fn := b.asCall(use.Parent().Parent().Node())
		return fn != nil && isStd(fn, "sync/atomic", "Store", "Swap", "CompareAndSwap") && !b.isSet(call.Args[len(call.Args)-1]) || isAddressed(use)
	})
}

// persists reports whether a change to e outlives the call, as one to a value receiver's field does not.
func (b *body) persists(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		s := b.Info.Selections[e]
		return s == nil || s.Indirect() || isPointer(s.Type()) || b.persists(e.X)
	case *ast.Ident:
		return b.localVar(e) == nil
	}
	return true
}

// isGuarded reports whether a block runs only while some flag is unset, and sets it.
func (b *body) isGuarded(f *frame, cond ast.Expr, block *ast.BlockStmt) bool {
	if contains[*ast.ReturnStmt](block) || contains[*ast.DeferStmt](block) || contains[*ast.BranchStmt](block) {
		return false
	}
	if call, fn := b.asCall(cond); fn != nil && isStd(fn, "sync/atomic", "CompareAndSwap") {
		flag := b.receiverOf(call)
		return flag != nil && b.isState(f, flag) && b.constant(call.Args[0]) != nil && !b.isSet(call.Args[0]) && b.isSet(call.Args[1]) && b.isOnlySet(flag)
	}
	flag := b.unsetFlag(cond)
	return flag != nil && b.isState(f, flag) && b.persists(flag) && b.isOnlySet(flag) && b.sets(f, block.List, b.object(flag), nil)
}

// unsetFlag returns the x of !x, x == 0 or x.IsZero(), or nil.
func (b *body) unsetFlag(cond ast.Expr) ast.Expr {
	switch cond := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if cond.Op == token.NOT {
			return cond.X
		}
	case *ast.BinaryExpr:
		if cond.Op == token.EQL && b.constant(cond.Y) != nil && !b.isSet(cond.Y) {
			return cond.X
		}
	case *ast.CallExpr:
		if b.callee(cond) == "(time.Time).IsZero" {
			return b.receiverOf(cond)
		}
	}
	return nil
}

// isSet reports whether e cannot be a zero value.
func (b *body) isSet(e ast.Expr) bool {
	switch v := b.constant(e); {
	case v == nil:
		return b.callee(e) == "time.Now" || b.callee(e) == "time.Since"
	case v.Kind() == constant.Bool:
		return constant.BoolVal(v)
	case v.Kind() == constant.String:
		return constant.StringVal(v) != ""
	default:
		return constant.Sign(v) != 0
	}
}

// sets reports whether statements leave an unset flag set. The parameter given, if any, is not zero.
func (b *body) sets(f *frame, list []ast.Stmt, flag, given types.Object) (set bool) {
	for _, s := range list {
		switch s := s.(type) {
		case *ast.AssignStmt:
			for i, lhs := range s.Lhs {
				if b.object(lhs) == flag {
					set = len(s.Lhs) == len(s.Rhs) && b.persists(lhs) && (b.isSet(s.Rhs[i]) || given != nil && b.object(s.Rhs[i]) == given)
				}
			}
		case *ast.IfStmt:
			if unset := b.unsetFlag(s.Cond); unset != nil && b.object(unset) == flag {
				set = set || b.sets(f, s.Body.List, flag, given)
			} else if !set && contains[*ast.ReturnStmt](s) && !b.mentions(s.Cond, func(obj types.Object) bool { return obj == flag || obj == given }) {
				return false
			}
		case *ast.ExprStmt:
			call, fn := b.asCall(s.X)
			if inner := b.enter(fn, f.depth+1); inner != nil && !set && b.receiverOf(call) != nil && b.object(b.receiverOf(call)) == f.self {
				var param types.Object
				if len(call.Args) == 1 && b.isSet(call.Args[0]) {
					param = fn.Signature().Params().At(0)
				}
				_, decl := b.declOf(fn)
				set = b.sets(inner, decl.Body.List, flag, param)
			}
		}
	}
	return set
}

// runsOnce reports whether a method does all its work under a flag that it sets.
func (b *body) runsOnce(f *frame, fn *types.Func) bool {
	inner := b.enter(fn, f.depth+1)
	if inner == nil {
		return false
	}
	_, decl := b.declOf(fn)
	if len(decl.Body.List) == 0 {
		return false
	}
	guard, ok := decl.Body.List[0].(*ast.IfStmt)
	if !ok || guard.Init != nil || guard.Else != nil {
		return false
	}
	if len(decl.Body.List) == 1 {
		return b.isGuarded(inner, guard.Cond, guard.Body)
	}
	if len(guard.Body.List) != 1 {
		return false
	}
	_, leaves := guard.Body.List[0].(*ast.ReturnStmt)
	return leaves && b.isGuarded(inner, &ast.UnaryExpr{Op: token.NOT, X: guard.Cond}, &ast.BlockStmt{List: decl.Body.List[1:]})
}
