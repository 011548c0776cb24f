package load

import (
	"go/ast"
	"go/types"
)

// IsUnread reports whether a field is one that only this package can name, and that it only assigns to.
func (s *Selection) IsUnread(field *types.Var) bool {
	if field.Exported() || field.Pkg() != s.Types {
		return false
	}
	if s.readFields == nil {
		s.readFields = map[*types.Var]bool{}
		for _, file := range s.Files {
			if !IsTest(s.Fset, file) {
				s.noteReads(file)
			}
		}
	}
	return !s.readFields[field.Origin()]
}

func (s *Selection) noteReads(file *ast.File) {
	assigned := map[ast.Expr]bool{}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, lhs := range n.Lhs {
				assigned[lhs] = true
			}
		case *ast.IncDecStmt:
			assigned[n.X] = true
		case *ast.SelectorExpr:
			if v, ok := s.Info.Uses[n.Sel].(*types.Var); ok && !assigned[n] {
				s.readFields[v.Origin()] = true
			}
		}
	}
}
