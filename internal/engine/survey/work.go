package survey

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/edit"
	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A work is a Read or Write that is understood only in outline. In
//
//	if len(c.peeked) > 0 { ... return }  // a guard: while it holds, the bytes go through Read
//	start := time.Now()                  // repeated before each slice
//	n, err := c.Conn.Read(p)             // the call that the slices stand in for
//	c.observe(n, time.Since(start))      // repeated after each
//	return n, err
//
// the repeated statements may do anything but touch the bytes, change the results, or wait.
type work struct {
	*body
	frame         *frame
	guards        []code
	mode          []bool // by guard: nothing that the wrapper does changes it
	before, after []ast.Stmt
	deferred      []ast.Stmt
}

// readWork reads a declared Read or Write. If it cannot, the work still says whether a lock is held.
func (x *Program) readWork(name *types.TypeName, side stream.Side) (*work, bool) {
	w := &work{body: &body{Program: x, pkg: x.pkgOf(name), side: side}}
	fn, fields := promotion(name.Type(), side.Basic())
	if fn == nil || len(fields) > 0 {
		return w, false
	}
	if w.frame = w.begin(fn); w.frame == nil {
		return w, false
	}
	ok := w.read(w.decl.Body.List)
	w.after = append(w.after, w.deferred...)
	// Its own variables move into the new method, and must not hide what that needs.
	for n := range ast.Preorder(w.decl.Body) {
		if id, isName := n.(*ast.Ident); isName && x.info.Defs[id] != nil && slices.Contains([]string{"io", "int", "min"}, id.Name) {
			return w, false
		}
	}
	return w, ok
}

// read reads statements that must end by returning the results of the inner call.
func (w *work) read(list []ast.Stmt) bool {
	for i, s := range list {
		switch s := s.(type) {
		case *ast.ReturnStmt:
			return len(s.Results) == 1 && w.forwards(w.frame, s.Results[0]) || w.passesOn(s, w.mayHaveLeft)
		case *ast.AssignStmt:
			if !w.called && len(s.Lhs) == 2 && len(s.Rhs) == 1 && w.touchesBytes(s) {
				if w.n, w.err = w.object(s.Lhs[0]), w.object(s.Lhs[1]); w.localVar(s.Lhs[0]) == nil || !w.forwards(w.frame, s.Rhs[0]) {
					return false
				}
				continue
			}
		case *ast.DeferStmt:
			run := []ast.Stmt{&ast.ExprStmt{X: s.Call}}
			if lit, ok := s.Call.Fun.(*ast.FuncLit); ok {
				run = lit.Body.List
			}
			if slices.ContainsFunc(run, func(s ast.Stmt) bool { return !w.isRepeatable(s) }) {
				return false
			}
			w.deferred = slices.Concat(run, w.deferred)
			continue
		case *ast.IfStmt:
			if !w.called && !w.isRepeatable(s) {
				return w.guarded(s, list[i+1:])
			}
			if w.called && w.leavesOnError(s) {
				w.mayHaveLeft = true
				continue
			}
		}
		if !w.isRepeatable(s) {
			return false
		}
		if w.called || len(w.after) > 0 || w.mentions(s, func(obj types.Object) bool { return obj == w.buf }) {
			w.after = append(w.after, s) // len(p) is known only afterwards
		} else {
			w.before = append(w.before, s)
		}
		if call, ok := s.(*ast.ExprStmt); ok && !w.called {
			if _, fn := w.asCall(call.X); fn != nil && isStd(fn, "sync", "Lock", "RLock") {
				w.held++
			} else if fn != nil && isStd(fn, "sync", "Unlock", "RUnlock") {
				w.held--
			}
		}
	}
	return false
}

// guarded reads a test of the wrapper's state, of which one branch forwards.
func (w *work) guarded(s *ast.IfStmt, rest []ast.Stmt) bool {
	isLocal := func(obj types.Object) bool {
		return obj != w.frame.self && spanOf(w.decl).Holds(obj.Pos())
	}
	if s.Init != nil || s.Else != nil || w.held > 0 || w.mentions(s.Cond, isLocal) {
		return false
	}
	test := w.quote(w.frame, s.Cond, nil)
	was, wasBody := *w, *w.body
	w.guards, w.mode = append(w.guards, test), append(w.mode, w.isFixed(s.Cond))
	if w.read(rest) {
		return true
	}
	*w, *w.body = was, wasBody
	w.guards, w.mode = append(w.guards, w.negate(s.Cond, func(e ast.Expr) code { return w.quote(w.frame, e, nil) })), append(w.mode, w.isFixed(s.Cond))
	return w.read(s.Body.List)
}

// negate returns the code of a condition's opposite.
func (x *Program) negate(cond ast.Expr, quote func(ast.Expr) code) code {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		return quote(e.X)
	case *ast.BinaryExpr:
		if op, ok := map[token.Token]code{token.EQL: " != ", token.NEQ: " == ", token.GTR: " <= "}[e.Op]; ok {
			return quote(e.X) + op + quote(e.Y)
		}
		return "!(" + quote(e) + ")"
	}
	return "!" + quote(cond)
}

// isFixed reports whether a test is of fields that no method changes.
func (w *work) isFixed(cond ast.Expr) bool {
	return !contains[*ast.CallExpr](cond) && !w.mentions(cond, func(obj types.Object) bool {
		return obj != w.frame.self && slices.ContainsFunc(w.uses[obj], func(use cursor) bool {
			decl, ok := topOf(use).Node().(*ast.FuncDecl)
			return ok && decl.Recv != nil && typeName(decl.Recv.List[0].Type) == typeName(w.decl.Recv.List[0].Type) && isChanged(whole(use))
		})
	})
}

// leavesOnError reads: if err != nil { return n, err }.
func (w *work) leavesOnError(s *ast.IfStmt) bool {
	test, ok := s.Cond.(*ast.BinaryExpr)
	if !ok || s.Init != nil || s.Else != nil || test.Op != token.NEQ || w.object(test.X) != w.err || !w.isNil(test.Y) || len(s.Body.List) != 1 {
		return false
	}
	ret, ok := s.Body.List[0].(*ast.ReturnStmt)
	return ok && (w.passesOn(ret, false) || len(ret.Results) == 2 && w.isInt(ret.Results[0], 0) && w.object(ret.Results[1]) == w.err)
}

// touchesBytes reports whether n uses the buffer, for more than the length of what is written.
func (w *work) touchesBytes(n ast.Node) (touches bool) {
	ast.Inspect(n, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && w.info.Uses[id] == w.buf {
			touches = true
		}
		call, ok := n.(*ast.CallExpr)
		return !ok || !w.isCount(w.frame, call)
	})
	return touches
}

func (w *work) isRepeatable(s ast.Stmt) bool {
	return !w.touchesBytes(s) && w.isAside(s, func(obj types.Object) bool { return obj != nil && (obj == w.n || obj == w.err) })
}

var controlsRE = regexp.MustCompile(`^(Set(Read|Write)?Deadline|Sleep|Wait|WaitN|Flush)$`)

// isAside reports whether a statement always goes on to the next, sets none of some variables, and does not pace a copy.
func (x *Program) isAside(s ast.Stmt, isResult func(types.Object) bool) bool {
	for n := range ast.Preorder(s) {
		switch n := n.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt, *ast.DeferStmt, *ast.LabeledStmt:
			return false
		case *ast.AssignStmt:
			if slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return isResult(x.object(e)) }) {
				return false
			}
		case *ast.IncDecStmt:
			if isResult(x.object(n.X)) {
				return false
			}
		case *ast.CallExpr:
			if _, fn := x.asCall(n); fn != nil && controlsRE.MatchString(fn.Name()) {
				return false
			}
		}
	}
	return true
}

// recipe fills in a method's guards and statements.
func (w *work) recipe(m *remedy.Method) {
	for i, test := range w.guards {
		if w.mode[i] {
			m.Unless = append(m.Unless, test)
		} else {
			m.While = append(m.While, test)
		}
	}
	all := slices.Concat(w.before, w.after)
	for i, s := range all {
		// A variable that only a guard's branch used would be left unused.
		if def, ok := s.(*ast.AssignStmt); ok && def.Tok == token.DEFINE && !slices.ContainsFunc(all[i+1:], func(later ast.Stmt) bool {
			return w.mentions(later, func(obj types.Object) bool { return spanOf(def).Holds(obj.Pos()) })
		}) {
			continue
		}
		text := w.Program.quote(s, func(n ast.Node) (code, bool) {
			e, _ := n.(ast.Expr)
			switch {
			case e == nil:
			case w.object(e) == w.frame.self:
				return w.self, true
			case w.err != nil && w.object(e) == w.err:
				m.Tail = w.side == stream.Source
				return remedy.Err, true
			default:
				return w.countAs(e, func(e ast.Expr) bool { return w.isCount(w.frame, e) })
			}
			return "", false
		})
		if m.Sliced = true; i < len(w.before) {
			m.Before = append(m.Before, text)
		} else {
			m.After = append(m.After, text)
		}
	}
}

// countAs returns the code for e in terms of the copy's int64, if e is a count of bytes, converted or compared with a constant.
func (x *Program) countAs(e ast.Expr, isCount func(ast.Expr) bool) (code, bool) {
	if test, ok := e.(*ast.BinaryExpr); ok && test.Op.Precedence() == token.EQL.Precedence() && isCount(test.X) && x.isInt(test.Y, 0) {
		return remedy.Count + code(" "+test.Op.String()+" 0"), true
	}
	switch operand, to := x.unconvert(e); {
	case !isCount(operand):
		return "", false
	case to == nil:
		return edit.Code("int($N)"), true
	case types.Identical(x.info.TypeOf(e), types.Typ[types.Int64]):
		return remedy.Count, true
	default:
		return edit.Code("$1($N)", x.quote(to, nil)), true
	}
}
