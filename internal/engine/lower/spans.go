package lower

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/load"
)

// spans finds the expression that an instruction came from. SSA keeps one
// position only: for a call, its parenthesis.
type spans struct {
	files  map[string]int32       // indexes into the unit's
	roots  []ast.Node             // the syntax of the function that is being lowered
	nodes  map[token.Pos]ast.Node // filled in on first use
	filled bool                   // nodes is of these roots
}

// enter starts on a declaration, or with nil on the initializers of the package's variables.
func (s *spans) enter(sel *load.Selection, decl *load.Decl) {
	s.roots, s.filled = s.roots[:0], false
	if decl != nil {
		s.roots = append(s.roots, decl.Node)
		return
	}
	for i := range sel.Decls {
		if sel.Decls[i].Func == nil {
			s.roots = append(s.roots, sel.Decls[i].Node)
		}
	}
}

// node returns the syntax whose SSA position is pos, or nil.
func (s *spans) node(pos token.Pos) ast.Node {
	if !s.filled {
		s.filled = true
		clear(s.nodes)
		for _, root := range s.roots {
			ast.Inspect(root, s.enroll)
		}
	}
	return s.nodes[pos]
}

// enroll enters n, or the value that it gives, under the position that SSA has for it.
func (s *spans) enroll(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		s.nodes[n.Lparen] = n
	case *ast.FuncLit:
		s.nodes[n.Pos()] = n
	case *ast.ReturnStmt:
		if len(n.Results) > 0 {
			s.nodes[n.Pos()] = n.Results[0]
		}
	case *ast.AssignStmt:
		if id, ok := n.Lhs[0].(*ast.Ident); ok && len(n.Rhs) == 1 {
			s.nodes[id.Pos()] = n.Rhs[0]
		}
	case *ast.ValueSpec:
		for _, id := range n.Names {
			s.nodes[id.Pos()] = id
		}
	case *ast.SelectorExpr:
		s.nodes[n.Sel.Pos()] = n
	case *ast.UnaryExpr:
		if lit, ok := n.X.(*ast.CompositeLit); ok {
			s.nodes[lit.Lbrace] = n
		}
	case *ast.CompositeLit:
		if s.nodes[n.Lbrace] == nil {
			s.nodes[n.Lbrace] = n
		}
	}
	return true
}

// loopAround returns the innermost loop statement that holds pos, or nil.
func (s *spans) loopAround(pos token.Pos) (loop ast.Node) {
	for _, root := range s.roots {
		ast.Inspect(root, func(n ast.Node) bool {
			inside := n != nil && n.Pos() <= pos && pos < n.End()
			if _, ok := n.(*ast.ForStmt); ok && inside {
				loop = n
			}
			return inside
		})
	}
	return loop
}

// add enters a range in the unit's table, and returns its index.
func (s *spans) add(u *unit, pos, end token.Pos) int32 {
	source := slices.IndexFunc(u.Selection.Files, func(f *ast.File) bool { return f.FileStart <= pos && pos <= f.FileEnd })
	if source < 0 {
		return 0
	}
	shown, start := u.Fset.Position(pos), u.Selection.Files[source].FileStart
	file, ok := s.files[shown.Filename]
	if !ok {
		file = int32(len(u.Files))
		s.files[shown.Filename], u.Files = file, append(u.Files, shown.Filename)
	}
	u.Spans = append(u.Spans, ir.Span{
		File: file, Line: int32(shown.Line), Column: int32(shown.Column),
		Source: int32(source), Offset: int32(pos - start), End: int32(end - start),
	})
	return int32(len(u.Spans) - 1)
}
