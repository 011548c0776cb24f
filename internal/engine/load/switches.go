package load

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// A debugging switch is often a variable that nothing sets. It is then as good as a constant.

func (s *Selection) noteSwitch(spec *ast.ValueSpec) {
	obj := s.Info.Defs[spec.Names[0]]
	if len(spec.Names) > 1 || obj == nil || obj.Exported() || obj.Type() != types.Typ[types.Bool] {
		return
	}
	value := constant.MakeBool(false)
	if len(spec.Values) > 0 {
		value = s.Info.Types[spec.Values[0]].Value
	}
	if value != nil {
		if s.switches == nil {
			s.switches = map[types.Object]bool{}
		}
		s.switches[obj] = constant.BoolVal(value)
	}
}

// Switch returns the value of a package variable, if it is a Boolean that nothing sets.
func (s *Selection) Switch(obj types.Object) (value, ok bool) {
	if _, ok := s.switches[obj]; ok && !s.switchesChecked {
		s.switchesChecked = true
		set := func(e ast.Expr) {
			if id, ok := ast.Unparen(e).(*ast.Ident); ok {
				delete(s.switches, s.Info.Uses[id])
			}
		}
		for _, file := range s.Files {
			ast.Inspect(file, func(n ast.Node) bool {
				if assign, ok := n.(*ast.AssignStmt); ok {
					for _, lhs := range assign.Lhs {
						set(lhs)
					}
				} else if unary, ok := n.(*ast.UnaryExpr); ok && unary.Op == token.AND {
					set(unary.X)
				}
				return n != file || !IsTest(s.Fset, file)
			})
		}
	}
	value, ok = s.switches[obj]
	return value, ok
}
