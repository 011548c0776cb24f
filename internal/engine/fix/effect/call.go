package effect

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// call adds the effects of a call. It returns the visitor for the operands, or nil if they do not count.
func (w *walker) call(call *ast.CallExpr) ast.Visitor {
	_, fn := w.AsCall(call)
	callee, decl := w.Callee(call), w.DeclOf(fn)
	w.Streams = w.Streams || w.NeverReturns(call)
	switch {
	case w.IsConversion(call):
	case w.BuiltIn(call) != "":
		w.callBuiltIn(call)
	case fn == nil:
		w.callValue(call)
	case LockOpOf(fn) != 0:
		w.mutexes[w.Target(w.Receiver(call))] |= LockOpOf(fn)
	case known.OnlyAsks(callee), fn.Name() == "Timeout" && decl == nil: // the latter is asked of an error
		w.Clock = w.Clock || known.ReadsClock(callee)
	case known.IsOnce(callee):
		w.callOnce(call)
		return nil
	case fn.Name() == "WriteHeader":
		// A reply heeds only the first call, and that has been through the wrapper itself.
		w.Changes, w.Replies = true, true
		return nil
	case known.Postpones(callee):
		w.Changes = true
	case decl != nil && !w.DiffersByBuild(decl):
		if w.enter(decl, call) {
			w.pokeOperands(call)
		}
	default:
		w.callOutOfSight(call, fn)
	}
	return w
}

func (w *walker) callBuiltIn(call *ast.CallExpr) {
	switch w.BuiltIn(call) {
	case "len", "cap", "min", "max", "make", "new":
		return
	case "print", "println":
		w.Adds, w.Unseen, w.Prints = true, true, true
	case "clear", "copy", "delete":
		w.Sets = true
		w.poke(call.Args[0])
	}
	w.Changes = true
}

// enter adds the effects of a function in sight that a call may run, and reports whether it changes anything.
func (w *walker) enter(fn ast.Node, call *ast.CallExpr) bool {
	sig := w.Signature(fn)
	for i := range sig.Params().Len() {
		var arg ast.Expr
		if !sig.Variadic() && len(call.Args) == sig.Params().Len() {
			arg = call.Args[i]
		}
		w.Arguments[sig.Params().At(i)] = append(w.Arguments[sig.Params().At(i)], arg)
	}
	if _, seen := w.entered[fn]; !seen {
		w.Callees = append(w.Callees, fn)
		changedBefore, callers := w.Changes, w.own
		w.entered[fn] = false // for a function that calls itself
		w.Changes, w.own = false, syntax.SpanOf(fn)
		ast.Walk(w, fn)
		w.entered[fn] = w.Changes
		w.Changes, w.own = w.Changes || changedBefore, callers
	}
	return w.entered[fn]
}

// callValue adds the effects of a call of a function value: those of any function, and more if one that it may be is in sight.
func (w *walker) callValue(call *ast.CallExpr) {
	w.Changes, w.Adds, w.Unseen, w.Tells = true, true, true, true
	cancels := syntax.IsType(w.Info.TypeOf(call.Fun), "context", "CancelFunc", "CancelCauseFunc")
	w.Streams = w.Streams || cancels || slices.ContainsFunc(call.Args, w.isWatched)
	w.poke(call.Fun)
	for _, fn := range w.Functions(call.Fun) {
		w.enter(fn, call)
	}
	for _, source := range w.Sources(call.Fun) { // seek := f.Seek
		if fn, ok := w.Object(source).(*types.Func); ok && w.DeclOf(fn) == nil {
			w.noteName(fn, w.Receiver(&ast.CallExpr{Fun: source}))
		}
	}
}

// callOnce adds the effects of the Do of a sync.Once. Its function has run before the first move, so all that matters is what that sets up.
func (w *walker) callOnce(call *ast.CallExpr) {
	once := &walker{Finder: w.Finder, Effects: newEffects(), own: w.own, entered: maps.Clone(w.entered)}
	for _, fn := range w.Functions(call.Args[0]) {
		once.enter(fn, call)
	}
	w.Changes = true
	w.Writes.Add(once.Writes)
	w.load(w.Receiver(call), false)
	for read := range once.Reads {
		if w.own.Holds(read.Pos()) && !syntax.SpanOf(call).Holds(read.Pos()) {
			w.Reads[read] = true // a literal may name variables of its function
		}
	}
}

// callOutOfSight adds the effects of a callee that is out of sight, or a method of an interface.
func (w *walker) callOutOfSight(call *ast.CallExpr, fn *types.Func) {
	callee, receiver := shape.RefOf(fn), w.Receiver(call)
	w.Changes = true
	w.Unseen = w.Unseen || !known.IsAtomic(callee)
	isUpdate := !known.IsAtomic(callee) || strings.HasPrefix(fn.Name(), "Add")
	w.Adds, w.Sets = w.Adds || isUpdate, w.Sets || !isUpdate
	w.noteName(fn, receiver)
	w.Streams = w.Streams || slices.ContainsFunc(call.Args, w.isWatched) || w.isMadeOverStream(receiver)
	prints := known.Logs(callee.Pkg, callee.Name) || callee.Pkg == "fmt" || w.IsTerminal(receiver)
	w.Prints = w.Prints || prints
	if returnsError(fn) && !prints {
		// An encoder may lie over the very stream, and so may anything else that takes data and can fail.
		isData := func(arg ast.Expr) bool { return !syntax.IsBasic(w.Info.TypeOf(arg), types.IsNumeric) }
		w.MayFail, w.Streams = true, w.Streams || slices.ContainsFunc(call.Args, isData)
	}
	w.pokeOperands(call)
	if !known.MayUseStream(fn.Name()) { // every wrapper in sight has a Read
		for _, method := range w.Implementations(fn) {
			w.enter(method, call)
		}
	}
}

// noteName adds the effects that the name of a function out of sight suggests. That can only withhold a fix. receiver may be nil.
func (w *walker) noteName(fn *types.Func, receiver ast.Expr) {
	callee := shape.RefOf(fn)
	w.Waits = w.Waits || known.Waits(callee.Pkg, callee.Name) || known.SoundsLikeWaiting(fn.Name())
	w.Streams = w.Streams || w.isWatched(receiver) && known.MayUseStream(fn.Name())
}

func returnsError(fn *types.Func) bool {
	results := fn.Signature().Results()
	return results.Len() > 0 && types.Identical(results.At(results.Len()-1).Type(), syntax.ErrorType)
}

// isWatched reports whether e is a stream that could be one of the copy's own, as any but a terminal could. e may be nil.
func (w *walker) isWatched(e ast.Expr) bool {
	return e != nil && syntax.IsStream(w.Info.TypeOf(e)) && !w.IsTerminal(e)
}

// isMadeOverStream reports whether e may be the result of a call out of sight that is given a stream, such as log.New(out, "", 0).
func (w *walker) isMadeOverStream(e ast.Expr) bool {
	return slices.ContainsFunc(w.Sources(e), func(source ast.Expr) bool {
		call, fn := w.AsCall(source)
		return fn != nil && w.DeclOf(fn) == nil && slices.ContainsFunc(call.Args, w.isWatched)
	})
}

// pokeOperands notes that a call may change what its receiver, and the pointers, maps and slices among its arguments, lead to.
func (w *walker) pokeOperands(call *ast.CallExpr) {
	w.poke(w.Receiver(call))
	for _, arg := range call.Args {
		if t := w.Info.TypeOf(arg); syntax.Deref(t) != t || isCollection(t) {
			w.poke(arg)
		}
	}
}

// poke notes that what e leads to may be changed. e may be nil. What is done to a stream is noted in Streams.
func (w *walker) poke(e ast.Expr) {
	if obj := w.Target(e); obj != nil && !syntax.IsStream(obj.Type()) {
		w.Writes[Place{obj, true}] = true
		w.addPointees(w.Writes, e)
	}
}
