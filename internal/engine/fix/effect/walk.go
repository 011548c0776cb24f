package effect

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A walker gathers the effects of statements and expressions.
type walker struct {
	*Finder
	*Effects
	own     syntax.Span       // that of the function that it is in
	entered map[ast.Node]bool // the callees so far, and whether each changes anything
}

// Visit implements ast.Visitor.
func (w *walker) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.Ident:
		w.load(n, true)
	case *ast.SelectorExpr:
		if s := w.Info.Selections[n]; s != nil && s.Kind() == types.FieldVal {
			w.load(n, true)
			return nil
		}
	case *ast.StarExpr: // snapshot := *c.stats
		w.addFields(w.Reads, w.Info.TypeOf(n))
	case *ast.BinaryExpr:
		if w.IsNil(n.Y) {
			w.load(n.X, false)
			return nil
		}
	case *ast.ValueSpec:
		for _, name := range n.Names {
			w.store(name)
		}
	case *ast.AssignStmt:
		w.assign(n)
		return nil
	case *ast.IncDecStmt:
		w.store(n.X)
		w.Adds = w.Adds || !w.IsOwn(w.own, n.X)
	case *ast.SendStmt:
		w.Changes, w.Adds, w.Tells = true, true, true
		w.Waits = w.Waits || isToken(w.Info.TypeOf(n.Value))
	case *ast.UnaryExpr:
		w.Waits = w.Waits || n.Op == token.ARROW
	case *ast.SelectStmt:
		if syntax.DefaultOf(n) != nil {
			w.poll(n)
			return nil
		}
	case *ast.GoStmt:
		w.Changes, w.Adds = true, true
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

// load notes that e is read. A test for nil, or the selection of a field, does not read the contents that it leads to.
func (w *walker) load(e ast.Expr, contents bool) {
	v, ok := w.Object(e).(*types.Var)
	if !ok {
		if !syntax.Is[*ast.Ident](e) {
			ast.Walk(w, e)
		}
		return
	}
	w.Reads[Place{v, false}] = true
	if contents {
		w.addContents(w.Reads, e)
	}
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		w.load(sel.X, false)
	}
}

func (w *walker) store(e ast.Expr) {
	if obj := w.Target(e); obj != nil {
		w.Writes[Place{obj, w.Object(e) == nil}] = true
		w.addFields(w.Writes, w.Info.TypeOf(e))
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		w.addContents(w.Writes, e.X)
	case *ast.IndexExpr:
		w.addPointees(w.Writes, e.X)
	}
	w.Changes = w.Changes || !w.IsOwn(w.own, e)
}

func (w *walker) assign(s *ast.AssignStmt) {
	for _, lhs := range s.Lhs {
		w.store(lhs)
		if !syntax.IsPlainAssignment(s) || !syntax.Is[*ast.Ident](lhs) {
			ast.Walk(w, lhs)
		}
		switch {
		case w.IsOwn(w.own, lhs):
		case w.Updates(s, lhs):
			w.Adds = true
		default:
			w.Sets = true
		}
	}
	for _, rhs := range s.Rhs {
		ast.Walk(w, rhs)
	}
}

// poll walks a select that has a default. Its cases may send or take a value, but they do not wait.
func (w *walker) poll(s *ast.SelectStmt) {
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		if waited := w.Waits; clause.Comm != nil {
			ast.Walk(w, clause.Comm)
			w.Waits, w.Changes = waited, true
		}
		for _, stmt := range clause.Body {
			ast.Walk(w, stmt)
		}
	}
}
