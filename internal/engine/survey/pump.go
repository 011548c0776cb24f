package survey

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// A loop is held against io.Copy by running its body once for each way in which
// a Read and a Write can turn out, whatever the order and form of its tests.

// A value is what a variable holds in such a round.
type value uint8

const (
	unknown value = iota
	noError
	endOfFile
	failure // of the Read or the Write, whichever fails in this round
	none    // bytes
	fewer   // than were read
	all     // that were read
)

// An event is how the two calls of a round turn out.
type event struct{ read, readErr, written, writeErr value }

// A pump is the parts of a loop, as its rounds come upon them.
type pump struct {
	*Program
	loop          *ast.ForStmt
	src, dst, buf ast.Expr
	add           *ast.AssignStmt // total += n, if it has that

	// What it does beside copying, as the round in which all goes well shows.
	learning bool
	work     []ast.Stmt
	guards   []ast.Expr          // the tests under which it sets deadlines
	skipped  []ast.Stmt          // the statements of both
	counts   map[*types.Var]bool // the variables that hold the number of bytes
}

// A round is one run of a loop's body.
type round struct {
	*pump
	event
	vars                 map[*types.Var]value
	outer                []*types.Var // the error variables from outside the loop that it has set
	didRead, wrote, adds bool

	tail []ast.Stmt  // what it does on its way out
	exit token.Token // BREAK, RETURN or CONTINUE; ILLEGAL while it runs
}

// run returns the round for an event, or nil if the loop does something that io.Copy does not.
func (p *pump) run(e event) *round {
	r := &round{pump: p, event: e, vars: map[*types.Var]value{}}
	if !r.statements(p.loop.Body.List) || !r.didRead {
		return nil
	}
	if r.exit == token.ILLEGAL {
		r.exit = token.CONTINUE
	}
	if r.exit == token.CONTINUE && len(r.tail) > 0 {
		return nil
	}
	return r
}

func (r *round) statements(list []ast.Stmt) bool {
	for _, s := range list {
		if r.exit == token.ILLEGAL && !r.statement(s) {
			return false
		}
	}
	return true
}

// learn takes a statement for the loop's other work, or for a guard, if it can be one.
func (r *round) learn(s ast.Stmt) bool {
	inLoop := func(obj types.Object) bool {
		return obj != nil && spanOf(r.loop).Holds(obj.Pos()) && !spanOf(s).Holds(obj.Pos())
	}
	isTracked := func(obj types.Object) bool {
		v, _ := obj.(*types.Var)
		return r.vars[v] != unknown
	}
	isOpaque := func(obj types.Object) bool {
		v, _ := obj.(*types.Var)
		return r.buf != nil && obj == r.object(r.buf) || (inLoop(obj) || isTracked(obj)) && r.vars[v] != all
	}
	branch, _ := s.(*ast.IfStmt)
	switch {
	case !r.learning:
		return false
	case r.didRead && !r.mentions(s, isOpaque) && r.isAside(s, isTracked) && !declares(s):
		r.work = append(r.work, s)
	case branch != nil && branch.Init == nil && branch.Else == nil && !contains[*ast.CallExpr](branch.Cond) &&
		!r.mentions(branch.Cond, func(obj types.Object) bool { return inLoop(obj) || isTracked(obj) }) && r.setsDeadline(s):
		r.guards = append(r.guards, branch.Cond)
	default:
		return false
	}
	r.skipped = append(r.skipped, s)
	return true
}

func declares(s ast.Stmt) bool {
	assign, ok := s.(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE
}

func (r *round) setsDeadline(s ast.Stmt) bool {
	return r.mentions(s, func(obj types.Object) bool { return controlsRE.MatchString(obj.Name()) })
}

func (r *round) statement(s ast.Stmt) bool {
	if slices.Contains(r.skipped, s) {
		return true
	}
	switch s := s.(type) {
	case nil:
		return true
	case *ast.BlockStmt:
		return r.statements(s.List)
	case *ast.IfStmt:
		if !r.statement(s.Init) {
			return false
		}
		holds, ok := r.test(s.Cond)
		if !ok {
			return r.learn(s)
		} else if holds {
			return r.statement(s.Body)
		}
		return r.statement(s.Else)
	case *ast.SwitchStmt:
		return r.statement(s.Init) && r.choose(s)
	case *ast.BranchStmt:
		r.exit = s.Tok
		return s.Label == nil && (s.Tok == token.BREAK || s.Tok == token.CONTINUE)
	case *ast.ReturnStmt:
		r.exit = token.RETURN
	case *ast.AssignStmt:
		if done, ok := r.assign(s); done {
			return ok
		}
		if s.Tok == token.DEFINE || slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool { return r.vars[r.localVar(e)] != unknown }) {
			return false
		}
	case *ast.ExprStmt:
		if r.isFatal(s.X) {
			r.exit = token.RETURN
		}
	case *ast.SendStmt, *ast.IncDecStmt:
	default:
		return false
	}
	if r.learning {
		return r.learn(s)
	}
	r.tail = append(r.tail, s)
	return !contains[*ast.FuncLit](s)
}

func (r *round) isFatal(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && r.object(call.Fun) == types.Universe.Lookup("panic") ||
		slices.Contains([]string{"os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln"}, r.callee(e))
}

func (r *round) choose(s *ast.SwitchStmt) bool {
	var chosen []ast.Stmt
search:
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		if clause.List == nil {
			chosen = clause.Body
		}
		for _, cond := range clause.List {
			if s.Tag != nil {
				cond = &ast.BinaryExpr{X: s.Tag, Op: token.EQL, Y: cond}
			}
			if holds, ok := r.test(cond); !ok {
				return false
			} else if holds {
				chosen = clause.Body
				break search
			}
		}
	}
	ok := r.statements(chosen)
	if r.exit == token.BREAK { // only of the switch
		r.exit = token.ILLEGAL
	}
	return ok
}

// assign runs the Read, the Write, the addition to a total, or an assignment of an error. It is not done with any other.
func (r *round) assign(s *ast.AssignStmt) (done, ok bool) {
	if call, fn := r.asCall(s.Rhs[0]); fn != nil && len(s.Lhs) == 2 && len(call.Args) == 1 && r.receiverOf(call) != nil {
		switch arg := ast.Unparen(call.Args[0]); fn.Name() {
		case "Read":
			ok = !r.didRead && len(r.tail) == 0 && r.isPart(&r.src, r.receiverOf(call)) && r.isPart(&r.buf, unsliced(arg))
			r.didRead = true
			return true, ok && r.set(s.Lhs[0], r.read) && r.set(s.Lhs[1], r.readErr)
		case "Write":
			part, ok := arg.(*ast.SliceExpr)
			ok = ok && !r.wrote && len(r.tail) == 0 && (part.Low == nil || r.isInt(part.Low, 0)) && part.High != nil &&
				r.value(part.High) == r.read && r.isPart(&r.buf, part.X) && r.isPart(&r.dst, r.receiverOf(call))
			r.wrote = true
			return true, ok && r.set(s.Lhs[0], r.written) && r.set(s.Lhs[1], r.writeErr)
		}
	}
	if len(s.Lhs) != 1 {
		return false, false
	}
	if call, ok := s.Rhs[0].(*ast.CallExpr); ok && s.Tok == token.DEFINE && r.object(call.Fun) == types.Universe.Lookup("make") {
		return true, !r.didRead && r.isPart(&r.buf, s.Lhs[0])
	}
	switch held := r.value(s.Rhs[0]); {
	case s.Tok == token.ADD_ASSIGN && held >= none && r.object(s.Lhs[0]) != nil:
		if r.add != nil && r.add != s {
			return true, r.learn(s)
		}
		ok = !r.adds && len(r.tail) == 0 && !spanOf(r.loop).Holds(r.object(s.Lhs[0]).Pos())
		r.adds, r.add = true, s
		return true, ok
	case held != unknown && held < none && r.localVar(s.Lhs[0]) != nil:
		return true, r.set(s.Lhs[0], held)
	}
	return false, false
}

func unsliced(e ast.Expr) ast.Expr {
	if slice, ok := e.(*ast.SliceExpr); ok && slice.Low == nil && slice.High == nil {
		return slice.X
	}
	return e
}

// isPart records e as a part of the pump, or checks that it is the same as before.
func (r *round) isPart(part *ast.Expr, e ast.Expr) bool {
	if *part == nil {
		*part = e
	}
	return r.root(e) != nil && r.root(e) == r.root(*part) && types.ExprString(e) == types.ExprString(*part)
}

func (r *round) set(target ast.Expr, to value) bool {
	if types.ExprString(target) == "_" {
		return true
	}
	v := r.localVar(target)
	if v == nil {
		return false
	}
	if r.learning && to == all {
		r.counts[v] = true
	}
	if r.vars[v] = to; !spanOf(r.loop).Holds(v.Pos()) && !slices.Contains(r.outer, v) {
		r.outer = append(r.outer, v)
	}
	return len(r.tail) == 0 // which is written out with the last values
}

func (r *round) value(e ast.Expr) value {
	e, _ = r.unconvert(e)
	switch {
	case r.isNil(e):
		return noError
	case r.isEOF(e):
		return endOfFile
	case r.isInt(e, 0):
		return none
	}
	return r.vars[r.localVar(e)]
}

// test evaluates a condition.
func (r *round) test(cond ast.Expr) (holds, ok bool) {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		holds, ok = r.test(e.X)
		return !holds, ok && e.Op == token.NOT
	case *ast.CallExpr:
		if r.callee(e) == "errors.Is" && len(e.Args) == 2 && r.isEOF(e.Args[1]) {
			return r.value(e.Args[0]) == endOfFile, r.value(e.Args[0]) != unknown
		}
	case *ast.BinaryExpr:
		switch e.Op {
		case token.LAND, token.LOR:
			if holds, ok = r.test(e.X); !ok || holds == (e.Op == token.LOR) {
				return holds, ok
			}
			return r.test(e.Y)
		case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
			x, y := r.value(e.X), r.value(e.Y)
			return constant.Compare(constant.MakeInt64(int64(x)), e.Op, constant.MakeInt64(int64(y))), x != unknown && y != unknown
		}
	}
	return false, false
}
