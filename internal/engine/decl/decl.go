// Package decl names top-level declarations as stack traces and profiles do.
package decl

import (
	"go/ast"
	"go/token"
)

// Name returns "F", "T.M" or "(*T).M", without type parameters.
func Name(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return fn.Name.Name
	}
	open, shut := "", ""
	for n := range ast.Preorder(fn.Recv.List[0].Type) {
		switch n := n.(type) {
		case *ast.StarExpr:
			open, shut = "(*", ")"
		case *ast.Ident:
			return open + n.Name + shut + "." + fn.Name.Name
		}
	}
	return fn.Name.Name
}

// Around returns the name of the function, variable or type whose declaration
// holds pos, or "" if none does.
func Around(file *ast.File, pos token.Pos) string {
	holds := func(n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if holds(d) || d.Doc != nil && holds(d.Doc) {
				return Name(d)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok && holds(v) {
					return v.Names[0].Name
				}
				if t, ok := spec.(*ast.TypeSpec); ok && holds(t) {
					return t.Name.Name
				}
			}
		}
	}
	return ""
}
