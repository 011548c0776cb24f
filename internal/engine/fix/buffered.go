package fix

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// sourceOfBuffer returns the field of t that its *bufio.Reader reads from, as Conn is in
//
//	&peeker{Conn: c, r: bufio.NewReader(c)}
//
// It returns nil unless that holds for every value of t, at all times.
func (x *program) sourceOfBuffer(t *types.Named, buffer *types.Var) *types.Var {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok || buffer == nil || x.pkgOf(t.Obj()).outsiders().makes[t.Obj().Name()] {
		return nil
	}
	if slices.ContainsFunc(x.Uses(buffer), resets) {
		return nil
	}
	for source := range fields.Fields() {
		if source != buffer && syntax.HasMethod(source.Type(), "Read") && x.alwaysReadsFrom(buffer, source) {
			return source
		}
	}
	return nil
}

// resets reports whether a use of a *bufio.Reader gives it another source.
func resets(use cursor) bool {
	sel, ok := syntax.Whole(use).Parent().Node().(*ast.SelectorExpr)
	return ok && sel.Sel.Name == "Reset"
}

// alwaysReadsFrom reports whether each buffer that is stored in one field is made over what is in another, which never changes.
func (x *program) alwaysReadsFrom(buffer, source *types.Var) bool {
	isSet := false
	for _, s := range x.Stores(buffer) {
		switch from := x.bufferedStream(s.Value); {
		case s.Kind == syntax.Assigned && x.IsNil(s.Value): // it has been drained
		case from != nil && x.isSourceBeside(s, from, source):
			isSet = true
		default:
			return false
		}
	}
	return isSet && x.IsStable(source)
}

// isSourceBeside reports whether from is the field source of the very struct that gets a buffer by s.
func (x *program) isSourceBeside(s syntax.Store, from ast.Expr, source *types.Var) bool {
	switch n := s.Node.(type) {
	case *ast.AssignStmt: // c.r = bufio.NewReader(c.Conn)
		isInSource := x.Object(from) == source && x.Root(from) == x.Root(n.Lhs[0])
		return isInSource && s.Kind == syntax.Assigned && len(n.Lhs) == 1
	case *ast.CompositeLit: // peeker{Conn: c, r: bufio.NewReader(c)}
		v := x.LocalVar(from)
		return v != nil && v == x.LocalVar(x.FieldsOf(n)[source]) && x.isStableBetween(v, s.Value, n)
	}
	return false
}

// bufferedStream returns the r of bufio.NewReader(r), which e may have in a variable, or nil.
func (x *program) bufferedStream(e ast.Expr) ast.Expr {
	if value := x.ValueOf(x.LocalVar(e)); value != nil {
		e = value
	}
	if call, _ := x.AsCall(e); x.Calls(e, "bufio", "NewReader", "NewReaderSize") {
		return call.Args[0]
	}
	return nil
}

// isStableBetween reports whether v is the same where a buffer is made, and in the literal that gets it. It is not in
//
//	r := bufio.NewReader(c)
//	c = tls.Server(c, config)
//	return &peeker{c, r}
func (x *program) isStableBetween(v *types.Var, buffer ast.Expr, lit *ast.CompositeLit) bool {
	made := x.LocalVar(buffer)
	if made == nil {
		return true // it is made in the literal
	}
	return !slices.ContainsFunc(x.Stores(v), func(s syntax.Store) bool {
		_, inLoop := syntax.LoopOf(x.At(s.Node))
		isBetween := made.Pos() < s.Node.Pos() && (s.Node.Pos() < lit.End() || inLoop)
		return s.Kind == syntax.Addressed || s.Kind == syntax.Assigned && isBetween
	})
}
