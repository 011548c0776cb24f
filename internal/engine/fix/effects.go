package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// A place is a field or a variable, or else whatever that leads to. All instances of a field count as one.
type place struct {
	types.Object
	contents bool
}

// A state is a set of places.
type state map[place]bool

func (s state) has(obj types.Object) bool { return s[place{obj, false}] || s[place{obj, true}] }

func (s state) meets(other state) bool {
	for p := range s {
		if other[p] {
			return true
		}
	}
	return false
}

func (s state) add(more state) { maps.Copy(s, more) }

// effects is what some code may do, with the functions in sight that it calls.
type effects struct {
	reads, writes state

	changes bool // something that outlasts it; code that does not may be run at any time
	adds    bool // running it twice does more than running it once, for all that is known
	latches bool // it calls something that acts only the first time
	waits   bool
	streams bool // it reads, writes, flushes, seeks or closes a stream, or cancels a context
	tallies bool // it counts calls, or otherwise minds how the bytes are cut into them
	clock   bool // it asks the time
	unseen  bool // it calls code that is out of sight
	tells   bool // it calls a function value or sends on a channel, and so may be paced or stopped in return
	mayFail bool // it makes a call out of sight that returns an error, as any that writes would

	// mutexes has what it does to each: 1 for Lock, 2 for Unlock, and so 3 if it leaves it as it was.
	mutexes map[types.Object]int
}

// isPure reports whether the code may be run more often, or less, with no one the wiser.
func (e *effects) isPure() bool { return !e.changes && !e.waits && !e.shiftsLock() }

// shiftsLock reports whether the code takes a lock and keeps it, or releases one that it did not take.
func (e *effects) shiftsLock() bool {
	for _, ops := range e.mutexes {
		if ops != 3 {
			return true
		}
	}
	return false
}

// effectsOf returns those of some nodes. A variable that is declared in own lasts only as long as they run.
func (x *program) effectsOf(own span, nodes ...ast.Node) *effects {
	w := &effectWalker{x, &effects{reads: state{}, writes: state{}, mutexes: map[types.Object]int{}}, own, map[ast.Node]bool{}}
	for _, n := range nodes {
		if n != nil {
			ast.Walk(w, n)
		}
	}
	return w.effects
}

type effectWalker struct {
	*program
	*effects
	own      span
	changers map[ast.Node]bool // the callees so far, and whether each changes anything
}

// Visit implements ast.Visitor.
func (w *effectWalker) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.Ident:
		w.load(n, true)
	case *ast.SelectorExpr:
		if s := w.Info.Selections[n]; s != nil && s.Kind() == types.FieldVal {
			w.load(n, true)
			return nil
		}
	case *ast.BinaryExpr:
		if w.isNil(n.Y) {
			w.load(n.X, false)
			return nil
		}
		w.tallies = w.tallies || n.Op == token.REM
	case *ast.ValueSpec:
		for _, name := range n.Names {
			w.store(name)
		}
	case *ast.AssignStmt:
		w.assign(n)
		return nil
	case *ast.IncDecStmt:
		if w.store(n.X); !w.isOwn(n.X) {
			w.adds, w.tallies = true, true
		}
	case *ast.SendStmt:
		w.changes, w.adds, w.tells = true, true, true
		w.waits = w.waits || isToken(w.Info.TypeOf(n.Value))
	case *ast.UnaryExpr:
		w.waits = w.waits || n.Op == token.ARROW
	case *ast.SelectStmt:
		return w.selectStmt(n)
	case *ast.GoStmt:
		w.changes, w.adds = true, true
	case *ast.CallExpr:
		return w.call(n)
	}
	return w
}

// isToken reports whether a value carries no data, so that sending it is a way to wait.
func isToken(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	return ok && s.NumFields() == 0
}

func (w *effectWalker) isOwn(e ast.Expr) bool {
	v := w.localVar(e)
	return v != nil && w.own.Holds(v.Pos()) || isBlank(e)
}

// load notes that e is read. A test for nil, or the selection of a field, does not read all that it leads to.
func (w *effectWalker) load(e ast.Expr, contents bool) {
	v, ok := w.object(e).(*types.Var)
	if !ok {
		if _, isName := e.(*ast.Ident); !isName {
			ast.Walk(w, e)
		}
		return
	}
	w.reads[place{v, false}], w.reads[place{v, contents}] = true, true
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		w.load(sel.X, false)
	}
}

func (w *effectWalker) assign(s *ast.AssignStmt) {
	updates := s.Tok != token.ASSIGN && s.Tok != token.DEFINE
	for _, lhs := range s.Lhs {
		w.store(lhs)
		if _, isName := lhs.(*ast.Ident); updates || !isName {
			ast.Walk(w, lhs)
		}
		if w.isOwn(lhs) {
			continue
		}
		fromItself := slices.ContainsFunc(s.Rhs, func(rhs ast.Expr) bool {
			return w.mentions(rhs, func(obj types.Object) bool { return obj == w.target(lhs) })
		})
		w.adds = w.adds || updates || fromItself
		w.tallies = w.tallies || updates && w.constant(s.Rhs[0]) != nil || fromItself && w.asBuiltIn(s.Rhs[0], "append") != nil
	}
	for _, rhs := range s.Rhs {
		ast.Walk(w, rhs)
	}
}

func (w *effectWalker) store(e ast.Expr) {
	if obj := w.target(e); obj != nil {
		w.writes[place{obj, w.object(e) == nil}] = true
	}
	w.changes = w.changes || !w.isOwn(e)
}

// selectStmt does not count the cases of a select that has a default as waits.
func (w *effectWalker) selectStmt(s *ast.SelectStmt) ast.Visitor {
	if defaultOf(s) == nil {
		return w
	}
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		if waited := w.waits; clause.Comm != nil {
			ast.Walk(w, clause.Comm)
			w.waits, w.changes = waited, true
		}
		for _, stmt := range clause.Body {
			ast.Walk(w, stmt)
		}
	}
	return nil
}
