package survey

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
		return s.Tok == token.ASSIGN && len(s.Lhs) == 1 && b.isState(f, s.Lhs[0]) && b.constant(s.Rhs[0]) != nil && b.latch(s.Lhs[0])
	case *ast.IfStmt:
		return s.Init == nil && s.Else == nil && b.isGuarded(f, s.Cond, s.Body)
	case *ast.ExprStmt:
		call, fn := b.asCall(s.X)
		if fn == nil || b.receiverOf(call) == nil || !b.isState(f, b.receiverOf(call)) {
			return false
		}
		constants := !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return b.constant(arg) == nil })
		if isStd(fn, "sync/atomic", "Store", "CompareAndSwap") {
			return constants && b.latch(b.receiverOf(call))
		}
		return fn.FullName() == "(*sync.Once).Do" && b.persists(b.receiverOf(call)) && b.latch(b.receiverOf(call)) || constants && b.runsOnce(f, fn)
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

// latch notes a flag, and reports whether this is the only place that sets it.
func (b *body) latch(flag ast.Expr) bool {
	obj := b.object(flag)
	again := slices.Contains(b.flags, obj)
	b.flags, b.shared = append(b.flags, obj), b.shared || isPointer(b.info.TypeOf(flag))
	return obj != nil && !again
}

// persists reports whether a change to e outlives the call, as one to a value receiver's field does not.
func (b *body) persists(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		s := b.info.Selections[e]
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
		return flag != nil && b.isState(f, flag) && b.constant(call.Args[0]) != nil && !b.isSet(call.Args[0]) && b.isSet(call.Args[1]) && b.latch(flag)
	}
	flag := b.unsetFlag(cond)
	if flag == nil || !b.isState(f, flag) || !b.persists(flag) || !b.sets(f, block.List, b.object(flag)) {
		return false
	}
	b.guarded[b.object(flag)] = true
	return b.latch(flag)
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
	return isNonzero(b.constant(e)) || b.callee(e) == "time.Now" || b.callee(e) == "time.Since"
}

func isNonzero(v constant.Value) bool {
	switch {
	case v == nil:
		return false
	case v.Kind() == constant.Bool:
		return constant.BoolVal(v)
	case v.Kind() == constant.String:
		return constant.StringVal(v) != ""
	default:
		return constant.Sign(v) != 0
	}
}

// A setting is a run through the statements that should set a flag.
type setting struct {
	flag  types.Object
	known map[types.Object]constant.Value // the parameters that get constants
	set   bool
}

// sets reports whether statements leave an unset flag set.
func (b *body) sets(f *frame, list []ast.Stmt, flag types.Object) bool {
	s := &setting{flag: flag, known: map[types.Object]constant.Value{}}
	b.run(f, list, s)
	return s.set
}

// run follows statements as far as they are sure to be reached, and reports whether that is their end.
func (b *body) run(f *frame, list []ast.Stmt, s *setting) bool {
	for _, stmt := range list {
		switch stmt := stmt.(type) {
		case *ast.AssignStmt:
			for i, lhs := range stmt.Lhs {
				if delete(s.known, b.object(lhs)); b.object(lhs) == s.flag {
					s.set = len(stmt.Lhs) == len(stmt.Rhs) && b.persists(lhs) && (b.isSet(stmt.Rhs[i]) || isNonzero(b.evaluate(stmt.Rhs[i], s)))
				}
			}
			continue
		case *ast.ExprStmt:
			b.runCall(f, stmt.X, s)
			continue
		case *ast.IfStmt:
			if holds := b.evaluate(stmt.Cond, s); holds != nil && stmt.Init == nil {
				if isNonzero(holds) && !b.run(f, stmt.Body.List, s) || !isNonzero(holds) && stmt.Else != nil && !b.run(f, []ast.Stmt{stmt.Else}, s) {
					return false
				}
				continue
			}
		case *ast.BlockStmt:
			if !b.run(f, stmt.List, s) {
				return false
			}
			continue
		}
		if contains[*ast.ReturnStmt](stmt) {
			return false
		}
	}
	return true
}

// runCall follows a call of one of the receiver's methods.
func (b *body) runCall(f *frame, e ast.Expr, s *setting) {
	call, fn := b.asCall(e)
	inner := b.enter(fn, f.depth+1)
	if inner == nil || b.receiverOf(call) == nil || b.object(b.receiverOf(call)) != f.self {
		return
	}
	if len(call.Args) == 1 && fn.Signature().Params().Len() == 1 {
		s.known[fn.Signature().Params().At(0)] = b.evaluate(call.Args[0], s)
	}
	_, decl := b.declOf(fn)
	b.run(inner, decl.Body.List, s)
}

// evaluate returns the value of an expression, or nil if that is not certain.
func (b *body) evaluate(e ast.Expr, s *setting) constant.Value {
	if unset := b.unsetFlag(e); unset != nil && b.object(unset) == s.flag {
		return constant.MakeBool(!s.set)
	}
	if v := b.constant(e); v != nil {
		return v
	}
	test, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok {
		if b.object(e) == s.flag && types.Identical(s.flag.Type(), types.Typ[types.Bool]) {
			return constant.MakeBool(s.set)
		}
		return s.known[b.object(e)]
	}
	if test.Op == token.NEQ && b.object(test.X) == s.flag && b.isInt(test.Y, 0) {
		return constant.MakeBool(s.set)
	}
	switch x, y := b.evaluate(test.X, s), b.evaluate(test.Y, s); {
	case test.Op == token.LAND || test.Op == token.LOR:
		for _, v := range []constant.Value{x, y} {
			if v != nil && isNonzero(v) == (test.Op == token.LOR) {
				return v
			}
		}
		if x != nil {
			return y
		}
	case x != nil && y != nil && test.Op.Precedence() == token.EQL.Precedence():
		return constant.MakeBool(constant.Compare(x, test.Op, y))
	}
	return nil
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
