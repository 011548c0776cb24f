package load

import (
	"go/ast"
	"go/token"

	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// Ignores returns the //zcvet:ignore directives of a package, and one for each generated file.
func Ignores(fset *token.FileSet, files []*ast.File, directives []directive.Placed) (all []ir.Ignore) {
	for i, file := range files {
		offset := func(pos token.Pos) int { return int(pos - file.FileStart) }
		if IsGenerated(file) {
			all = append(all, ir.Ignore{Source: i, To: offset(file.FileEnd)})
		}
		for _, d := range directives {
			if d.Kind == directive.Ignore && file.FileStart <= d.Pos && d.Pos < file.FileEnd {
				at := fset.Position(d.Pos)
				all = append(all, ir.Ignore{
					File: at.Filename, Line: at.Line,
					Source: i, From: offset(d.From), To: offset(d.To),
					Types: d.Types(), Checks: d.Checks,
				})
			}
		}
	}
	return all
}
