package load

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// A debugging switch is often a variable that nothing sets. It is then as good as a constant:
//
//	var trace = false
//	if trace { r = logged(r) }

// noteSwitch notes the first value of a variable that may be such a switch.
func (s *Selection) noteSwitch(spec *ast.ValueSpec) {
	obj := s.Info.Defs[spec.Names[0]]
	if len(spec.Names) > 1 || obj == nil {
		return
	}
	if obj.Exported() || obj.Type() != types.Typ[types.Bool] {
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
		for _, file := range s.Files {
			if !IsTest(s.Fset, file) {
				s.dropSetSwitches(file)
			}
		}
	}
	value, ok = s.switches[obj]
	return value, ok
}

// dropSetSwitches forgets each variable that a file assigns to, or takes the address of.
func (s *Selection) dropSetSwitches(file *ast.File) {
	drop := func(e ast.Expr) {
		if id, ok := ast.Unparen(e).(*ast.Ident); ok {
			delete(s.switches, s.Info.Uses[id])
		}
	}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, lhs := range n.Lhs {
				drop(lhs)
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				drop(n.X)
			}
		}
	}
}
