package load

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// Most fields are set by a composite literal, and never again. Such a field keeps
// its value whatever code the struct is handed to, if no other package can name it.

// Mutability returns how a field may change once its struct has been made.
func (s *Selection) Mutability(field *types.Var) ir.Mutability {
	if field.Pkg() != s.Types || s.Sealed { // few pins would gain from reading all of a dependency
		return ir.Assigned
	}
	if s.changes == nil {
		s.changes = map[*types.Var]ir.Mutability{}
		s.changesKnown = Guard(token.NoPos, func() {
			for _, file := range s.Files {
				if !IsTest(s.Fset, file) {
					s.noteChanges(file)
				}
			}
		}) == nil
	}
	if !s.changesKnown {
		return ir.Replaced
	}
	if how, changes := s.changes[field.Origin()]; changes {
		return how
	}
	if field.Exported() {
		return ir.Assigned
	}
	return ir.Final
}

func (s *Selection) noteChanges(file *ast.File) {
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, lhs := range n.Lhs {
				s.noteAssigned(lhs)
			}
		case *ast.RangeStmt:
			s.noteAssigned(n.Key)
			s.noteAssigned(n.Value)
		case *ast.IncDecStmt:
			s.noteAssigned(n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				s.noteAddressed(n.X)
			}
		case *ast.SelectorExpr:
			s.noteReceiver(n)
		}
	}
}

func (s *Selection) noteAssigned(lhs ast.Expr) {
	id, isName := lhs.(*ast.Ident)
	isDeclared := isName && s.Info.Uses[id] == nil // by :=, so it is a new variable
	if lhs == nil || isDeclared {
		return
	}
	s.noteAddressed(lhs)
	s.noteReplaced(s.Info.TypeOf(lhs))
}

// noteAddressed notes that e may be stored to, if it is a field.
func (s *Selection) noteAddressed(e ast.Expr) {
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		if field, ok := s.Info.Uses[selector.Sel].(*types.Var); ok {
			s.noteChange(field, ir.Assigned)
		}
	}
}

// noteReceiver notes the address that s.level.Set(n) takes without saying so.
func (s *Selection) noteReceiver(selector *ast.SelectorExpr) {
	method, ok := s.Info.Uses[selector.Sel].(*types.Func)
	if !ok || method.Signature().Recv() == nil || !isPointer(method.Signature().Recv().Type()) {
		return
	}
	t := s.Info.TypeOf(selector.X)
	if !isPointer(t) {
		s.noteAddressed(selector.X)
	}
	// The method may be promoted from an embedded field.
	path := s.Info.Selections[selector].Index()
	for _, i := range path[:len(path)-1] {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		t = field.Type()
		if !isPointer(t) {
			s.noteChange(field, ir.Assigned)
		}
	}
}

// noteReplaced notes an assignment to a variable of type t, which changes all its fields.
func (s *Selection) noteReplaced(t types.Type) {
	if t == nil {
		return
	}
	if whole, ok := t.Underlying().(*types.Struct); ok {
		for field := range whole.Fields() {
			if field.Pkg() == s.Types && s.changes[field.Origin()] != ir.Replaced {
				s.noteChange(field, ir.Replaced)
				s.noteReplaced(field.Type())
			}
		}
	}
}

func (s *Selection) noteChange(field *types.Var, how ir.Mutability) {
	s.changes[field.Origin()] = max(s.changes[field.Origin()], how)
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}
