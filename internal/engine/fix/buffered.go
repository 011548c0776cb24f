package fix

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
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
	for source := range fields.Fields() {
		if source != buffer && hasMethod(source.Type(), "Read") && x.alwaysReadsFrom(t, buffer, source) {
			return source
		}
	}
	return nil
}

func (x *program) alwaysReadsFrom(t *types.Named, buffer, source *types.Var) bool {
	isSet := false
	for _, lit := range x.literals[t.Obj()] {
		values := x.fieldsOf(lit)
		if values[buffer] == nil {
			continue
		}
		v := x.localVar(x.bufferedStream(values[buffer]))
		if v == nil || v != x.localVar(values[source]) || !x.isStableBetween(v, values[buffer], lit) {
			return false
		}
		isSet = true
	}
	for _, use := range x.uses[buffer] {
		c := whole(use)
		if sel, ok := c.Parent().Node().(*ast.SelectorExpr); ok && sel.Sel.Name == "Reset" || isAddressed(c) {
			return false
		}
		if kindOf(c) != edge.AssignStmt_Lhs {
			continue
		}
		// As in c.r = bufio.NewReader(c.Conn).
		assign := c.Parent().Node().(*ast.AssignStmt)
		from := x.bufferedStream(assign.Rhs[0])
		if len(assign.Lhs) != 1 || !x.isNil(assign.Rhs[0]) && (x.object(from) != source || x.root(from) != x.root(assign.Lhs[0])) {
			return false
		}
		isSet = isSet || from != nil
	}
	return isSet && x.isStable(source)
}

// bufferedStream returns the r of bufio.NewReader(r), which e may have in a variable, or nil.
func (x *program) bufferedStream(e ast.Expr) ast.Expr {
	if v := x.localVar(e); v != nil {
		if value, ok := x.valueOf(v); ok {
			e = value.Node().(ast.Expr)
		}
	}
	if call, fn := x.asCall(e); fn != nil && isStd(fn, "bufio", "NewReader", "NewReaderSize") {
		return call.Args[0]
	}
	return nil
}

// isStableBetween reports whether v is the same where a buffer is made, and in the literal that gets it.
func (x *program) isStableBetween(v *types.Var, buffer ast.Expr, lit *ast.CompositeLit) bool {
	return x.localVar(buffer) == nil || !slices.ContainsFunc(x.uses[v], func(use cursor) bool {
		_, inLoop := loopOf(use)
		isBetween := x.localVar(buffer).Pos() < use.Node().Pos() && (use.Node().Pos() < lit.End() || inLoop)
		return isAddressed(use) || isWritten(use) && isBetween
	})
}
