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

// place sets the line and the node that p governs. Lines are counted as they stand, whatever //line says.
func (p *Placed) place(lines *token.File, file *ast.File, group *ast.CommentGroup) {
	line := func(pos token.Pos) int { return lines.PositionFor(pos, false).Line }
	start := func(line int) token.Pos {
		if line > lines.LineCount() {
			return file.FileEnd
		}
		return lines.LineStart(line)
	}
	target := line(group.End()) + 1
	if hasCode(file, start(line(p.Pos)), p.Pos) {
		target = line(p.Pos)
	}
	p.From, p.To = start(target), start(target+1)
	p.Node = outermost(file, p.From, p.To)
}

// hasCode reports whether a node other than a comment starts or ends between two positions.
func hasCode(file *ast.File, from, to token.Pos) (found bool) {
	ast.Inspect(file, func(n ast.Node) bool {
		if _, isComment := n.(*ast.CommentGroup); isComment || !overlaps(n, from, to) {
			return false
		}
		starts, ends := n.Pos() >= from, from < n.End() && n.End() <= to
		found = found || starts || ends
		return true
	})
	return found
}

// outermost returns the first statement, declaration, call or function literal that starts between two positions, or nil.
func outermost(file *ast.File, from, to token.Pos) (found ast.Node) {
	ast.Inspect(file, func(n ast.Node) bool {
		if found != nil || !overlaps(n, from, to) {
			return false
		}
		switch n.(type) {
		case *ast.BlockStmt: // its brace only ends the header of something else
		case ast.Stmt, *ast.FuncDecl, *ast.GenDecl, *ast.TypeSpec, *ast.CallExpr, *ast.FuncLit:
			if n.Pos() >= from {
				found = n
			}
		}
		return true
	})
	return found
}

func overlaps(n ast.Node, from, to token.Pos) bool {
	return n != nil && from <= n.End() && n.Pos() < to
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
