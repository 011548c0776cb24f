package effect

import (
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A field is one place by whichever way it is reached. These add the other names that a place can have.

// addContents adds all that the variable or field e holds, or points to.
func (w *walker) addContents(to Places, e ast.Expr) {
	if obj := w.Object(e); obj != nil {
		to[Place{obj, true}] = true
		w.addFields(to, obj.Type())
		w.addPointees(to, e)
	}
}

// addFields adds the fields of t, if that is a struct. To copy c.stats is to read c.stats.bytes.
func (w *walker) addFields(to Places, t types.Type) {
	if t == nil {
		return
	}
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for field := range fields.Fields() {
		if _, inSight := w.Def(field.Origin()); !inSight && !field.Exported() {
			continue // no code in sight can name it, and it would make all values of type time.Time one place
		}
		to[Place{field.Origin(), false}] = true
		if isAtomic(field.Type()) {
			to[Place{field.Origin(), true}] = true
		}
		w.addFields(to, field.Type())
	}
}

// addPointees adds the variables that a pointer to a number may lead to, and the other pointers, maps
// or slices that e may be a copy of. After c.used = &account.used, the two are one counter.
func (w *walker) addPointees(to Places, e ast.Expr) {
	t := w.Info.TypeOf(e)
	if t == nil || !isCollection(t) && !pointsToNumber(t) {
		return
	}
	for _, source := range w.Sources(e) {
		obj := w.Target(source)
		if _, isVariable := obj.(*types.Var); !isVariable {
			continue
		}
		// The methods of an atomic act on its contents.
		isNumber := syntax.Is[*ast.UnaryExpr](source) && !isAtomic(t)
		to[Place{obj, !isNumber}] = true
	}
}

func isAtomic(t types.Type) bool {
	return shape.Named(t) != nil && syntax.IsFrom(shape.Named(t).Obj(), "sync/atomic")
}

func pointsToNumber(t types.Type) bool {
	return syntax.Deref(t) != t && (syntax.IsBasic(syntax.Deref(t), types.IsConstType) || isAtomic(t))
}

// isCollection reports whether t is a map, or a slice of anything but bytes, whose uses package body follows by itself.
func isCollection(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Map:
		return true
	case *types.Slice:
		return !shape.IsBytes(t)
	}
	return false
}
