package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/known"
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
}

// isPure reports whether the code may be run more often, or less, with no one the wiser.
func (e *effects) isPure() bool { return !e.changes && !e.waits }

// effectsOf returns those of some nodes. A variable that is declared in own lasts only as long as they run.
func (x *program) effectsOf(own span, nodes ...ast.Node) *effects {
	w := &effectWalker{x, &effects{reads: state{}, writes: state{}}, own, map[*ast.FuncDecl]bool{}}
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
	changers map[*ast.FuncDecl]bool // the callees so far, and whether each changes anything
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
		w.changes, w.adds = true, true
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

func (w *effectWalker) call(call *ast.CallExpr) ast.Visitor {
	_, fn := w.asCall(call)
	switch fun := w.Info.Types[call.Fun]; {
	case fun.IsType():
	case fun.IsBuiltin():
		w.changes = w.changes || !slices.Contains([]string{"len", "cap", "min", "max", "make", "new"}, types.ExprString(call.Fun))
	case fn == nil:
		w.changes, w.adds = true, true
		w.streams = w.streams || isStdType(fun.Type, "context", "CancelFunc", "CancelCauseFunc")
		w.pokes(call.Fun)
		w.passes(call)
	case isLocking(fn):
	case onlyAsks(fn):
		w.clock = w.clock || isStd(fn, "time", "Now", "Since", "Until")
	case fn.FullName() == "(*sync.Once).Do" || fn.Name() == "WriteHeader":
		w.changes, w.latches = true, true
		return nil // the first call has been through the wrapper itself
	case renews(fn):
		w.changes = true
	case w.declOf(fn) != nil && !w.differsByBuild(w.declOf(fn)):
		w.descend(call, w.declOf(fn))
	default:
		w.unseen(call, fn)
	}
	return w
}

// descend adds the effects of a callee in sight.
func (w *effectWalker) descend(call *ast.CallExpr, decl *ast.FuncDecl) {
	if _, seen := w.changers[decl]; !seen {
		changed, own := w.changes, w.own
		w.changers[decl], w.changes, w.own = false, false, edit.Of(decl)
		ast.Walk(w, decl.Body)
		w.changers[decl], w.changes, w.own = w.changes, w.changes || changed, own
	}
	if w.changers[decl] {
		w.pokesOperands(call)
	}
}

// unseen adds the effects of a callee that is out of sight, or a method of an interface.
func (w *effectWalker) unseen(call *ast.CallExpr, fn *types.Func) {
	name, pkg := fn.Name(), ""
	if fn.Pkg() != nil {
		pkg = fn.Pkg().Path()
	}
	w.changes = true
	w.adds = w.adds || pkg != "sync/atomic" || strings.HasPrefix(name, "Add")
	w.waits = w.waits || known.SoundsLikeWaiting(name) || isStd(fn, "time", "Sleep") || isStd(fn, "runtime", "Gosched")
	addsConstant := strings.HasPrefix(name, "Add") && len(call.Args) > 0 && w.constant(call.Args[len(call.Args)-1]) != nil
	w.tallies = w.tallies || name == "Inc" || addsConstant
	if receiver := w.receiverOf(call); receiver != nil && w.isWatched(receiver) {
		w.streams = w.streams || movesBytes(name)
	}
	w.pokesOperands(call)
	w.passes(call)
}

func movesBytes(method string) bool {
	return slices.ContainsFunc([]string{"Read", "Write", "Flush", "Sync", "Seek", "Peek", "Discard", "Unread", "Reset", "Close"}, func(verb string) bool {
		return strings.HasPrefix(method, verb)
	})
}

// passes notes that a call out of sight may use the streams that it is given.
func (w *effectWalker) passes(call *ast.CallExpr) {
	w.streams = w.streams || slices.ContainsFunc(call.Args, w.isWatched)
}

// isWatched reports whether e is a stream other than a package's variable, such as os.Stderr.
func (w *effectWalker) isWatched(e ast.Expr) bool {
	root := w.root(e)
	return isStream(w.Info.TypeOf(e)) && (root == nil || !isGlobal(root))
}

// pokesOperands notes that a call may change what its receiver and its pointer arguments lead to.
func (w *effectWalker) pokesOperands(call *ast.CallExpr) {
	if receiver := w.receiverOf(call); receiver != nil {
		w.pokes(receiver)
	}
	for _, arg := range call.Args {
		if _, ok := w.Info.TypeOf(arg).Underlying().(*types.Pointer); ok {
			w.pokes(arg)
		}
	}
}

func (w *effectWalker) pokes(e ast.Expr) {
	if obj := w.target(e); obj != nil && !isStream(obj.Type()) {
		w.writes[place{obj, true}] = true
	}
}

func isLocking(fn *types.Func) bool {
	return fn != nil && isStd(fn, "sync", "Lock", "Unlock", "RLock", "RUnlock")
}

// renews reports whether fn pushes back a deadline or a timer.
func renews(fn *types.Func) bool {
	return known.SetsDeadline(fn.Name()) || isStd(fn, "time", "Reset", "Stop")
}

// onlyAsks reports whether a standard function changes nothing, and returns at once.
func onlyAsks(fn *types.Func) bool {
	if fn.Pkg() == nil {
		return true // the Error method
	}
	name, isMethod := fn.Name(), fn.Signature().Recv() != nil
	switch fn.Pkg().Path() {
	case "math", "math/bits", "errors", "strconv":
		return true
	case "strings", "bytes", "bufio":
		return name == "Len" || name == "Buffered"
	case "fmt":
		return name == "Errorf" || strings.HasPrefix(name, "Sprint")
	case "sync/atomic":
		return strings.HasPrefix(name, "Load")
	case "context":
		return isMethod || name == "Cause"
	case "time":
		return isMethod && isStdType(fn.Signature().Recv().Type(), "time", "Time", "Duration") || isStd(fn, "time", "Now", "Since", "Until", "Unix")
	case "net":
		return strings.HasSuffix(name, "Addr") && isMethod || name == "String"
	case "net/http":
		return isStd(fn, "net/http", "Context", "Header", "NewResponseController") || fn.FullName() == "(net/http.Header).Get"
	}
	return false
}
