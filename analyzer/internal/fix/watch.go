package fix

import (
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
	steps        map[cursor][]step // by function
	counters     map[types.Object]bool
	seen         map[cursor]bool
}

// A step is a place in a function that leads to a copy.
type step struct {
	pos      token.Pos
	detached bool // the copy may go on after it
}

func (p *planner) isWatched(b *body, passages []passage) bool {
	if len(b.counters) == 0 {
		return false
	}
	w := &watch{p.index, b.synchronized, map[cursor][]step{}, map[types.Object]bool{}, map[cursor]bool{}}
	for _, through := range passages {
		w.addSteps(through)
	}
	if slices.ContainsFunc(b.counters, func(counter types.Object) bool { return !w.addCounter(counter) }) {
		return true
	}
	for counter := range w.counters {
		if slices.ContainsFunc(w.uses[counter], w.watches) {
			return true
		}
	}
	return false
}

func (w *watch) addSteps(through passage) {
	detached := through.layer.End().Served && through.layer.HTTP() == nil // a server copies when it likes
	add := func(c cursor, detached bool) bool {
		for {
			detached = detached || kindOf(c) == edge.GoStmt_Call
			fn := funcOf(c)
			w.steps[fn] = append(w.steps[fn], step{c.Node().Pos(), detached})
			if _, ok := fn.Node().(*ast.FuncLit); !ok {
				return detached
			}
			if c = fn; launcher(fn) != nil {
				c = whole(fn).Parent()
			} else {
				detached = detached || w.synchronized
			}
		}
	}
	putOn, isPutOn := w.cursor(through.layer.PutOn)
	below := detached // as the function that puts the layer on sees it
	for i, at := range slices.Concat([]stream.Site{through.Local}, through.Callers) {
		if c, ok := w.cursor(at); ok && i == 0 && strings.HasPrefix(through.Call, "http.FileServer") {
			add(c, true)
		} else if ok {
			detached = add(c, detached)
			below = below || kindOf(c) == edge.GoStmt_Call && isPutOn && funcOf(c) == funcOf(putOn)
		}
	}
	if isPutOn {
		add(putOn, below)
	}
}

// addCounter adds a counter and, if it is a pointer, all that it may point to. It fails if some of that is out of sight.
func (w *watch) addCounter(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	if !ok || v.Pkg() != w.Types || w.synchronized && v.Exported() && w.Types.Name() != "main" && !w.isPrivateField(v) {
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

// storedIn returns the variable, parameter or field that gets the value of an expression, or nil.
func (x *index) storedIn(c cursor) types.Object {
	switch kind, i := c.ParentEdge(); kind {
	case edge.KeyValueExpr_Value:
		return x.object(c.Parent().Node().(*ast.KeyValueExpr).Key)
	case edge.CompositeLit_Elts:
		t := x.Info.TypeOf(c.Parent().Node().(ast.Expr))
		_, keyed := c.Node().(*ast.KeyValueExpr)
		if fields, ok := t.Underlying().(*types.Struct); ok && !keyed {
			return fields.Field(i).Origin()
		}
	case edge.CallExpr_Args:
		if param := x.parameterFor(c); param != nil {
			return param
		}
	case edge.AssignStmt_Rhs, edge.ValueSpec_Values:
		return x.object(assignedTo(c))
	}
	return nil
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
	if steps := w.steps[fn]; len(steps) > 0 {
		return slices.ContainsFunc(steps, func(s step) bool { return s.detached && !w.waits(fn, s, c) })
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

// waits reports whether a function gets to c only before it starts a copy, or after it has waited for all that it started.
func (w *watch) waits(fn cursor, start step, c cursor) bool {
	at := c.Node().Pos()
	if _, inLoop := loopOf(c); inLoop {
		return false
	}
	if kindOf(c) == edge.DeferStmt_Call {
		at = fn.Node().End()
	}
	started, joined := 0, 0
	for n := range fn.Preorder((*ast.GoStmt)(nil), (*ast.UnaryExpr)(nil), (*ast.CallExpr)(nil)) {
		if funcOf(n) != fn || n.Node().Pos() > at {
			continue
		}
		switch node := n.Node().(type) {
		case *ast.GoStmt:
			started++
		case *ast.CallExpr:
			if _, fn := w.asCall(node); fn != nil && fn.Name() == "Wait" && node.Pos() > start.pos {
				return true
			}
		case *ast.UnaryExpr:
			if node.Op == token.ARROW && w.localVar(node.X) != nil && kindOf(n.Parent()) != edge.CommClause_Comm {
				joined++
			}
		}
	}
	return at < start.pos || joined >= max(started, 1)
}
