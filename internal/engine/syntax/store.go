package syntax

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// A Store is a place in the source that may give a variable or a field a value.
type Store struct {
	Kind StoreKind
	Node ast.Node // the statement, the literal or the &x. The store is done at its end
	// Value is nil if it is not known, as for x++. In a, b := f(), the call is that of a, and b has none.
	Value ast.Expr
}

// A StoreKind says how a [Store] is made.
type StoreKind uint8

// The kinds of store. "var x T" is none: what matters of such a variable is what it is given later.
const (
	Initial   StoreKind = iota // x := v, T{x: v}, or the declaration of a parameter
	Assigned                   // x = v, x += v, x++
	Addressed                  // &x, after which any code may set it
	Indirect                   // *x = v, which leaves the pointer as it is
)

// Stores returns all stores to a variable or a field. The instances of a field count as one.
func (x *Index) Stores(v *types.Var) (all []Store) {
	if def, ok := x.Def(v); ok {
		all = x.declaredStores(v, def)
	}
	for _, use := range x.Uses(v) {
		if s, ok := x.storeAt(Whole(use)); ok {
			all = append(all, s)
		}
	}
	return all
}

// declaredStores returns the stores that come with the declaration of v, and so have no use of its name.
func (x *Index) declaredStores(v *types.Var, def Cursor) (all []Store) {
	if !v.IsField() {
		_, i := def.ParentEdge()
		switch decl := def.Parent().Node().(type) {
		case *ast.AssignStmt:
			return []Store{{Initial, decl, nth(decl.Rhs, i)}}
		case *ast.ValueSpec:
			if len(decl.Values) == 0 {
				return nil
			}
			return []Store{{Initial, decl, nth(decl.Values, i)}}
		}
		return []Store{{Kind: Initial, Node: def.Node()}} // of a parameter, or in a range clause
	}
	for spec := range def.Enclosing((*ast.TypeSpec)(nil)) {
		owner, _ := x.Info.Defs[spec.Node().(*ast.TypeSpec).Name].(*types.TypeName)
		for _, lit := range x.Literals(owner) {
			isUnkeyed := len(lit.Elts) > 0 && !Is[*ast.KeyValueExpr](lit.Elts[0])
			if value := x.FieldsOf(lit)[v]; value != nil && isUnkeyed {
				all = append(all, Store{Initial, lit, value})
			}
		}
	}
	return all
}

// nth returns the value that the variable at index i of an assignment gets, or nil.
func nth(values []ast.Expr, i int) ast.Expr {
	if i < len(values) {
		return values[i]
	}
	return nil
}

// storeAt returns the store that a use of a variable makes, if it makes one.
func (x *Index) storeAt(use Cursor) (Store, bool) {
	kind, i := use.ParentEdge()
	parent := use.Parent()
	switch {
	case kind == edge.AssignStmt_Lhs && IsPlainAssignment(parent.Node().(*ast.AssignStmt)):
		return Store{Assigned, parent.Node(), nth(parent.Node().(*ast.AssignStmt).Rhs, i)}, true
	case kind == edge.AssignStmt_Lhs, kind == edge.IncDecStmt_X:
		return Store{Kind: Assigned, Node: parent.Node()}, true
	case IsWritten(use): // by a range clause, before the body runs
		return Store{Kind: Assigned, Node: use.Node()}, true
	case kind == edge.KeyValueExpr_Key:
		// In a map's literal, a key is an ordinary use.
		key, isName := use.Node().(*ast.Ident)
		isField := isName && x.Object(key).(*types.Var).IsField()
		return Store{Initial, parent.Parent().Node(), parent.Node().(*ast.KeyValueExpr).Value}, isField
	case IsAddressed(use):
		return Store{Kind: Addressed, Node: parent.Node()}, !x.isPooled(parent)
	}
	return x.indirectStoreAt(use)
}

// indirectStoreAt returns a store through a pointer. A pointer to a slice stands for the slice, since pools hold buffers that way:
//
//	bp := pool.Get().(*[]byte)
//	*bp = (*bp)[:0]
func (x *Index) indirectStoreAt(use Cursor) (Store, bool) {
	t, parent := x.Info.TypeOf(use.Node().(ast.Expr)), use.Parent()
	_, isSlice := Deref(t).Underlying().(*types.Slice)
	pointsToSlice := isSlice && Deref(t) != t
	switch use.ParentEdgeKind() {
	case edge.StarExpr_X:
		if parent.ParentEdgeKind() != edge.AssignStmt_Lhs {
			break
		}
		assign := parent.Parent().Node().(*ast.AssignStmt)
		if pointsToSlice && len(assign.Lhs) == 1 {
			return Store{Indirect, assign, assign.Rhs[0]}, true
		}
		return Store{Kind: Indirect, Node: assign}, true
	case edge.CallExpr_Args:
		return Store{Kind: Indirect, Node: parent.Node()}, pointsToSlice && !x.isPooled(use)
	}
	return Store{}, false
}

// isPooled reports whether a pointer is given to the Put of a sync.Pool, which writes nothing through it.
func (x *Index) isPooled(pointer Cursor) bool {
	return x.Role(pointer.Parent().Node()) == known.PoolPut
}

// IsStable reports whether a variable or a field keeps its first value.
func (x *Index) IsStable(v *types.Var) bool {
	return !slices.ContainsFunc(x.Stores(v), func(s Store) bool { return s.Kind == Assigned || s.Kind == Addressed })
}

// ValueOf returns the expression that a local variable is declared with, or nil if it has none, or ever gets another.
func (x *Index) ValueOf(v *types.Var) ast.Expr {
	if v == nil || !x.IsStable(v) {
		return nil
	}
	if stores := x.Stores(v); len(stores) > 0 && stores[0].Kind == Initial {
		return stores[0].Value
	}
	return nil
}
