package directive

import (
	"go/ast"
	"go/token"
)

// A Placed is a directive and the source that it governs.
type Placed struct {
	Directive
	Pos, End token.Pos // the comment
	From, To token.Pos // the line that it ends, or else the one below its group of comments
	Node     ast.Node  // the outermost statement, function or type that starts there, if any
}

// Covers reports whether pos is on the directive's line.
func (p Placed) Covers(pos token.Pos) bool { return p.From <= pos && pos < p.To }

// Scan returns the directives in files, in order.
func Scan(fset *token.FileSet, files []*ast.File) []Placed {
	var all []Placed
	for _, file := range files {
		for _, group := range file.Comments {
			for _, c := range group.List {
				if d := Parse(c.Text); d.Kind != None {
					p := Placed{Directive: d, Pos: c.Pos(), End: c.End()}
					p.place(fset.File(c.Pos()), file, group)
					all = append(all, p)
				}
			}
		}
	}
	return all
}

func (p *Placed) place(lines *token.File, file *ast.File, group *ast.CommentGroup) {
	// Lines are counted as they stand, whatever //line says.
	line := func(pos token.Pos) int { return lines.PositionFor(pos, false).Line }
	start := func(line int) token.Pos {
		if line > lines.LineCount() {
			return file.FileEnd
		}
		return lines.LineStart(line)
	}

	target := line(group.End()) + 1
	own := start(line(p.Pos))
	ast.Inspect(file, func(n ast.Node) bool {
		if _, comment := n.(*ast.CommentGroup); n == nil || comment || n.End() < own || n.Pos() >= p.Pos {
			return false
		}
		if n.Pos() >= own || n.End() > own && n.End() <= p.Pos {
			target = line(p.Pos) // code comes before it on its line
		}
		return true
	})
	p.From, p.To = start(target), start(target+1)

	ast.Inspect(file, func(n ast.Node) bool {
		if n == nil || p.Node != nil || n.End() < p.From || n.Pos() >= p.To {
			return false
		}
		switch n.(type) {
		case *ast.BlockStmt:
		case ast.Stmt, *ast.FuncDecl, *ast.GenDecl, *ast.TypeSpec, *ast.CallExpr, *ast.FuncLit:
			if p.Covers(n.Pos()) {
				p.Node = n
			}
		}
		return true
	})
}

// Types returns the names of the types that the directive stands on.
func (p Placed) Types() []string {
	node := p.Node
	if stmt, ok := node.(*ast.DeclStmt); ok {
		node = stmt.Decl
	}
	var names []string
	switch node := node.(type) {
	case *ast.TypeSpec:
		names = append(names, node.Name.Name)
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			if spec, ok := spec.(*ast.TypeSpec); ok {
				names = append(names, spec.Name.Name)
			}
		}
	}
	return names
}
