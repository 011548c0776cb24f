package fix

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A forwarding method adds to its counters once, when the copy is over. A watch
// decides whether anything may look at them before that.
type watch struct {
	*index
	// synchronized counters are made to be read at any time, so each reader must be shown to wait.
	// Others cannot be read from another goroutine without a race, and get the benefit of the doubt.
	synchronized bool
	steps        map[cursor]span // by function that leads to a copy: from the first to the last place after which one may still go on
	counters     map[types.Object]bool
	seen         map[cursor]bool
}

func (p *planner) isWatched(b *body, passages []passage) bool {
	w := &watch{p.index, b.synchronized, map[cursor]span{}, map[types.Object]bool{}, map[cursor]bool{}}
	for _, through := range passages {
		w.addSteps(through)
	}
	if slices.ContainsFunc(b.counters, func(counter types.Object) bool { return !w.addCounter(counter) }) {
		return true
	}
	// The method also picks its inner stream only once.
	for _, field := range b.innerPath {
		if slices.ContainsFunc(w.uses[field], func(use cursor) bool { return isWritten(whole(use)) && w.mayRunDuringCopy(whole(use)) }) {
			return true
		}
	}
	for counter := range w.counters {
		if slices.ContainsFunc(w.uses[counter], w.watches) {
			return true
		}
	}
	return false
}

// addSteps notes the functions on the way to a copy, from the copy outwards.
func (w *watch) addSteps(through passage) {
	served := through.layer.End().Served && through.layer.HTTP() == nil // a server copies when it likes
	detached := served
	for i, at := range slices.Concat([]stream.Site{through.Local}, through.Callers) {
		c, ok := w.cursor(at)
		if ok && i == 0 && strings.HasPrefix(through.Call, "http.FileServer") {
			w.addStep(c, true)
		} else if ok {
			detached = w.addStep(c, detached || i > 0 && w.synchronized && w.takesFunc(c.Node()))
		}
	}
	if c, ok := w.cursor(through.layer.PutOn); ok {
		if _, onTheWay := w.steps[funcOf(c)]; !onTheWay {
			// The wrapper gets to the copy by a result, a field or a channel.
			w.addStep(c, served || through.layer.HTTP() == nil && (w.synchronized || contains[*ast.GoStmt](funcOf(c).Node())))
		}
	}
}

// addStep notes a place that leads to a copy. It reports whether the copy may outlast that place's function.
func (w *watch) addStep(c cursor, detached bool) bool {
	fn, pos := funcOf(c), c.Node().Pos()
	steps := w.steps[fn]
	if detached = detached || kindOf(c) == edge.GoStmt_Call; detached {
		steps = span{min(cmp.Or(steps.pos, pos), pos), max(steps.end, pos)}
		detached = !w.hasWaited(fn, pos, firstExit(fn, pos))
	}
	w.steps[fn] = steps
	if _, ok := fn.Node().(*ast.FuncLit); ok && launcher(fn) != nil {
		return w.addStep(whole(fn).Parent(), detached)
	} else if ok && assignedTo(fn) == nil {
		w.addStep(fn, detached || w.synchronized)
	}
	return detached
}

// takesFunc reports whether a call passes a function, which the callee may run in another goroutine.
func (w *watch) takesFunc(n ast.Node) bool {
	call, ok := n.(*ast.CallExpr)
	return ok && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		_, ok := w.Info.TypeOf(arg).Underlying().(*types.Signature)
		return ok
	})
}

// firstExit returns the end of a function's first return statement after pos, or its own end.
func firstExit(fn cursor, pos token.Pos) token.Pos {
	for ret := range fn.Preorder((*ast.ReturnStmt)(nil)) {
		if ret.Node().End() > pos && funcOf(ret) == fn {
			return ret.Node().End()
		}
	}
	return fn.Node().End()
}

// addCounter adds a counter and, if it is a pointer, all that it may point to. It fails if some of that is out of sight.
func (w *watch) addCounter(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	if !ok || v.Pkg() != w.Types || v.Embedded() || w.synchronized && v.Exported() && w.Types.Name() != "main" && !w.isPrivateField(v) {
		return false
	}
	if w.counters[v] {
		return true
	}
	if w.counters[v] = true; !isPointer(v.Type()) {
		return true
	}
	values, ok := w.valuesOf(v)
	return ok && !slices.ContainsFunc(values, func(e ast.Expr) bool {
		if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok {
			e = address.X
		}
		call, _ := e.(*ast.CallExpr)
		_, isLiteral := e.(*ast.CompositeLit)
		isNew := isLiteral || call != nil && w.object(call.Fun) == types.Universe.Lookup("new")
		return !isNew && !w.isNil(e) && !w.addCounter(w.object(e))
	})
}

// isPrivateField reports whether v is a field of an unexported type.
func (w *watch) isPrivateField(v *types.Var) bool {
	if def, ok := w.defs[v]; ok && v.IsField() {
		for spec := range def.Enclosing((*ast.TypeSpec)(nil)) {
			return !spec.Node().(*ast.TypeSpec).Name.IsExported()
		}
	}
	return false
}

// valuesOf returns all that is stored in a variable, parameter or field.
func (w *watch) valuesOf(v *types.Var) (values []ast.Expr, ok bool) {
	def, ok := w.defs[v]
	if !ok {
		return nil, false
	}
	candidates := []cursor{topOf(def)}
	switch {
	case v.IsField():
		for spec := range def.Enclosing((*ast.TypeSpec)(nil)) {
			candidates = append(candidates, w.uses[w.Info.Defs[spec.Node().(*ast.TypeSpec).Name]]...)
		}
	case v.Kind() == types.ParamVar:
		decl, ok := funcOf(def).Node().(*ast.FuncDecl)
		if !ok || decl.Name.IsExported() && w.synchronized {
			return nil, false
		}
		candidates = append(candidates, w.uses[w.Info.Defs[decl.Name]]...)
	}
	done := map[cursor]bool{}
	for _, c := range append(candidates, w.uses[v]...) {
		if top := topOf(c); !done[top] {
			done[top] = true
			for c := range top.Preorder() {
				if e, ok := c.Node().(ast.Expr); ok && w.storedIn(c) == v {
					values = append(values, e)
				}
			}
		}
	}
	return values, true
}

// watches reports whether one mention of a counter may see it during a copy.
func (w *watch) watches(use cursor) bool {
	if kindOf(use) == edge.KeyValueExpr_Key {
		return false
	}
	c := whole(use)
	if kindOf(c) == edge.StarExpr_X || isAddressed(c) {
		c = whole(c.Parent())
	}
	if assign, ok := c.Parent().Node().(*ast.AssignStmt); ok && isWritten(c) && (assign.Tok != token.ASSIGN || isPointer(w.Info.TypeOf(c.Node().(ast.Expr)))) {
		return false // an addition commutes with the copy's
	}
	if isLongAddition(c) {
		return false
	}
	switch parent := c.Parent(); {
	case kindOf(c) == edge.SelectorExpr_X && kindOf(parent) == edge.CallExpr_Fun:
		c = parent.Parent()
	case kindOf(c) == edge.SelectorExpr_X:
		return true // a method value
	case kindOf(c) == edge.CallExpr_Args && strings.HasPrefix(w.callee(parent.Node()), "sync/atomic."):
		c = parent
	case isPointer(w.Info.TypeOf(c.Node().(ast.Expr))) && kindOf(c) != edge.BinaryExpr_X:
		return !w.counters[w.storedIn(c)] // its address goes elsewhere
	}
	if _, fn := w.asCall(c.Node()); fn != nil && strings.HasPrefix(fn.Name(), "Add") && kindOf(c) == edge.ExprStmt_X {
		return false
	}
	return w.mayRunDuringCopy(c)
}

// isLongAddition reports whether c is either x of x = x + n.
func isLongAddition(c cursor) bool {
	if kindOf(c) == edge.BinaryExpr_X {
		c = c.Parent()
	}
	assign, ok := c.Parent().Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 {
		return false
	}
	sum, ok := assign.Rhs[0].(*ast.BinaryExpr)
	return ok && sum.Op == token.ADD && types.ExprString(sum.X) == types.ExprString(assign.Lhs[0])
}

// mayRunDuringCopy reports whether an expression may be evaluated while a copy goes on.
func (w *watch) mayRunDuringCopy(c cursor) bool {
	if kindOf(c) == edge.GoStmt_Call {
		return true
	}
	fn := funcOf(c)
	if steps, ok := w.steps[fn]; ok {
		at := c.Node().Pos()
		if kindOf(c) == edge.DeferStmt_Call {
			at = firstExit(fn, steps.end)
		}
		_, inLoop := loopOf(c)
		return steps.pos.IsValid() && (inLoop || at >= steps.pos && !w.hasWaited(fn, steps.end, at))
	}
	if w.seen[fn] {
		return false
	}
	w.seen[fn] = true
	switch decl := fn.Node().(type) {
	case *ast.FuncLit:
		return launcher(fn) == nil || w.mayRunDuringCopy(whole(fn).Parent())
	case *ast.FuncDecl:
		callers := w.callers(w.Info.Defs[decl.Name].(*types.Func))
		if decl.Recv != nil && (decl.Name.Name == "Read" || decl.Name.Name == "Write") {
			return true
		}
		if w.synchronized && (len(callers) == 0 || w.isCalledOutOfSight(decl)) {
			return true
		}
		return slices.ContainsFunc(callers, func(use cursor) bool {
			return kindOf(whole(use)) != edge.CallExpr_Fun || w.mayRunDuringCopy(whole(use).Parent())
		})
	}
	return false
}

// isCalledOutOfSight reports whether another package may call a function, by its name or through an interface.
func (w *watch) isCalledOutOfSight(decl *ast.FuncDecl) bool {
	if !decl.Name.IsExported() || decl.Recv == nil || ast.IsExported(typeName(decl.Recv.List[0].Type)) {
		return decl.Name.IsExported() && w.Types.Name() != "main"
	}
	return slices.ContainsFunc(append(slices.Clip(w.Types.Imports()), w.Types), func(pkg *types.Package) bool {
		return slices.ContainsFunc(pkg.Scope().Names(), func(name string) bool {
			obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
			return ok && obj.Exported() && types.IsInterface(obj.Type()) && hasMethod(obj.Type(), decl.Name.Name)
		})
	})
}

// hasWaited reports whether a function, which last starts a copy at start, has waited for all that it started when it gets to at.
func (w *watch) hasWaited(fn cursor, start, at token.Pos) bool {
	started, joined := 0, 0
	for c := range fn.Preorder((*ast.GoStmt)(nil), (*ast.UnaryExpr)(nil), (*ast.CallExpr)(nil)) {
		if c.Node().Pos() > at {
			break
		} else if funcOf(c) != fn {
			continue
		}
		switch n := c.Node().(type) {
		case *ast.GoStmt:
			started++
		case *ast.CallExpr:
			if _, callee := w.asCall(n); callee != nil && callee.Name() == "Wait" && n.Pos() > start {
				return true
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW && n.Pos() > start && w.localVar(n.X) != nil && kindOf(c.Parent()) != edge.CommClause_Comm {
				joined++
			}
		}
	}
	return joined >= max(started, 1)
}
