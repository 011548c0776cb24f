package fix

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// The effects of calls.

func (w *effectWalker) call(call *ast.CallExpr) ast.Visitor {
	_, fn := w.asCall(call)
	switch fun := w.Info.Types[call.Fun]; {
	case fun.IsType():
	case fun.IsBuiltin():
		w.changes = w.changes || !slices.Contains([]string{"len", "cap", "min", "max", "make", "new"}, types.ExprString(call.Fun))
	case fn == nil:
		w.changes, w.adds, w.unseen, w.tells = true, true, true, true
		w.streams = w.streams || isStdType(fun.Type, "context", "CancelFunc", "CancelCauseFunc")
		w.pokes(call.Fun)
		w.passes(call)
		w.enterAll(w.funcsIn(call.Fun, map[types.Object]bool{}))
	case isLocking(fn):
		op := 1
		if strings.HasSuffix(fn.Name(), "Unlock") {
			op = 2
		}
		w.mutexes[w.target(w.receiverOf(call))] |= op
	case onlyAsks(fn):
		w.clock = w.clock || isStd(fn, "time", "Now", "Since", "Until")
	case fn.FullName() == "(*sync.Once).Do":
		// It acts at most once, so all that matters is what it sets up.
		once := effectWalker{w.program, &effects{reads: state{}, writes: w.writes, mutexes: map[types.Object]int{}}, w.own, maps.Clone(w.changers)}
		once.enterAll(w.funcsIn(call.Args[0], map[types.Object]bool{}))
		w.changes, w.latches = true, true
		w.load(w.receiverOf(call), false)
		for read := range once.reads {
			if w.own.Holds(read.Pos()) && !edit.Of(call).Holds(read.Pos()) {
				w.reads[read] = true // a literal may name variables of its function
			}
		}
		return nil
	case fn.Name() == "WriteHeader":
		w.changes, w.latches = true, true
		return nil // the first call has been through the wrapper itself
	case renews(fn):
		w.changes = true
	case w.declOf(fn) != nil && !w.differsByBuild(w.declOf(fn)):
		if w.enter(w.declOf(fn)) {
			w.pokesOperands(call)
		}
	default:
		w.outOfSight(call, fn)
	}
	return w
}

// enter adds the effects of a function in sight, and reports whether it changes anything.
func (w *effectWalker) enter(fn ast.Node) bool {
	if _, seen := w.changers[fn]; !seen {
		changed, own := w.changes, w.own
		w.changers[fn], w.changes, w.own = false, false, edit.Of(fn)
		ast.Walk(w, fn)
		w.changers[fn], w.changes, w.own = w.changes, w.changes || changed, own
	}
	return w.changers[fn]
}

func (w *effectWalker) enterAll(funcs []ast.Node) {
	for _, fn := range funcs {
		w.enter(fn)
	}
}

// funcsIn returns the functions in sight that e may hold, as far as assignments, literals and arguments lead. There may be others.
func (x *program) funcsIn(e ast.Expr, seen map[types.Object]bool) (funcs []ast.Node) {
	e = x.unconvert(e)
	if lit, ok := e.(*ast.FuncLit); ok {
		return []ast.Node{lit}
	}
	obj := x.object(e)
	if fn, ok := obj.(*types.Func); ok && x.declOf(fn) != nil {
		return []ast.Node{x.declOf(fn)}
	}
	if v, ok := obj.(*types.Var); ok && !seen[v] {
		seen[v] = true
		for _, value := range x.storedIn(v) {
			funcs = append(funcs, x.funcsIn(value, seen)...)
		}
	}
	return funcs
}

// storedIn returns the expressions that are assigned or passed to a variable or a field.
func (x *program) storedIn(v *types.Var) (values []ast.Expr) {
	def, ok := x.defs[v]
	if !ok {
		return nil
	}
	for _, use := range append([]cursor{def}, x.uses[v]...) {
		c := whole(use)
		_, i := c.ParentEdge()
		switch parent := c.Parent().Node().(type) {
		case *ast.AssignStmt:
			if isWritten(c) && i < len(parent.Rhs) {
				values = append(values, parent.Rhs[i])
			}
		case *ast.ValueSpec:
			if c == def && i < len(parent.Values) {
				values = append(values, parent.Values[i])
			}
		}
	}
	for spec := range def.Enclosing((*ast.TypeSpec)(nil)) {
		owner, _ := x.Info.Defs[spec.Node().(*ast.TypeSpec).Name].(*types.TypeName)
		for _, lit := range x.literals[owner] {
			if value := x.fieldsOf(lit)[v]; value != nil {
				values = append(values, value)
			}
		}
	}
	if decl, ok := funcOf(def).Node().(*ast.FuncDecl); ok && v.Kind() == types.ParamVar {
		fn := x.Info.Defs[decl.Name].(*types.Func)
		i := slices.Index(slices.Collect(fn.Signature().Params().Variables()), v)
		for _, use := range x.uses[fn] {
			if call, callee := x.asCall(whole(use).Parent().Node()); callee == fn && 0 <= i && i < len(call.Args) {
				values = append(values, call.Args[i])
			}
		}
	}
	return values
}

// implementations returns the methods in sight that a call of an interface's method may reach.
func (x *program) implementations(abstract *types.Func) (methods []ast.Node) {
	recv := abstract.Signature().Recv()
	if recv == nil || !types.IsInterface(recv.Type()) {
		return nil
	}
	for _, fn := range x.methods[abstract.Name()] {
		t := namedOf(fn.Signature().Recv().Type())
		if x.declOf(fn) != nil && t != nil && types.Implements(types.NewPointer(t), recv.Type().Underlying().(*types.Interface)) {
			methods = append(methods, x.declOf(fn))
		}
	}
	return methods
}

// outOfSight adds the effects of a callee that is out of sight, or a method of an interface.
func (w *effectWalker) outOfSight(call *ast.CallExpr, fn *types.Func) {
	name, pkg := fn.Name(), ""
	if fn.Pkg() != nil {
		pkg = fn.Pkg().Path()
	}
	w.changes, w.unseen = true, w.unseen || pkg != "sync/atomic"
	w.adds = w.adds || pkg != "sync/atomic" || strings.HasPrefix(name, "Add")
	w.waits = w.waits || known.SoundsLikeWaiting(name) || isStd(fn, "time", "Sleep") || isStd(fn, "runtime", "Gosched")
	addsConstant := strings.HasPrefix(name, "Add") && len(call.Args) > 0 && w.constant(call.Args[len(call.Args)-1]) != nil
	w.tallies = w.tallies || name == "Inc" || addsConstant
	if receiver := w.receiverOf(call); receiver != nil && w.isWatched(receiver) {
		w.streams = w.streams || movesBytes(name)
	}
	// An encoder may lie over the very stream, and so may anything else that takes data and can fail.
	results := fn.Signature().Results()
	isPrint := known.Logs(pkg, name) || pkg == "fmt" || w.isTerminal(w.receiverOf(call))
	if results.Len() > 0 && types.Identical(results.At(results.Len()-1).Type(), errorType) && !isPrint {
		w.mayFail = true
		w.streams = w.streams || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !w.isNumber(arg) })
	}
	w.pokesOperands(call)
	w.passes(call)
	if !movesBytes(name) {
		w.enterAll(w.implementations(fn))
	}
}

func (x *program) isTerminal(e ast.Expr) bool { return isStd(x.object(e), "os", "Stdout", "Stderr") }

func (x *program) isNumber(e ast.Expr) bool {
	basic, ok := x.Info.TypeOf(e).Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsNumeric != 0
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
	isMethod := fn != nil && fn.Signature().Recv() != nil && fn.Signature().Params().Len()+fn.Signature().Results().Len() == 0
	return isMethod && slices.Contains([]string{"Lock", "Unlock", "RLock", "RUnlock"}, fn.Name())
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
	if isMethod && name == "Timeout" {
		return true // of an error
	}
	switch fn.Pkg().Path() {
	case "os":
		return strings.HasPrefix(name, "Is")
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
