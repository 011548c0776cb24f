package fix

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// mergeLimits turns io.LimitReader(io.LimitReader(r, a), b), whose inner call is at a site, into io.LimitReader(r, min(a, b)).
// The standard library looks through one limit, but not two.
func (p *planner) mergeLimits(made stream.Site) decision {
	return p.editAt(mergeLimits, made, func(c cursor, f *file) (*remedy, *Refusal) {
		top := c
		for p.limited(top.Parent().Node()) == top.Node() {
			top = top.Parent()
		}
		isNested := top != c && p.limited(c.Node()) != nil
		canRewrite := !f.HasComments(syntax.SpanOf(top.Node())) && f.HasBuiltIn(top.Node().Pos(), "min", "go1.21")
		if !isNested || !canRewrite || !p.isOnlyCopied(top) {
			return nil, InUse.Of("the limit")
		}
		var sizes []code
		outer := top.Node().(*ast.CallExpr)
		reader := ast.Expr(outer)
		for ; p.limited(reader) != nil; reader = p.limited(reader) {
			sizes = slices.Insert(sizes, 0, p.quoteSize(f, reader.(*ast.CallExpr).Args[1]))
		}
		r := newRemedy("merge the limits",
			edit.Delete(outer.Args[0].Pos(), reader.Pos()),
			edit.Edit{Span: syntax.Span{Pos: reader.End(), End: outer.Args[1].End()}, Code: ", min(" + edit.Join(sizes, ", ") + ")"})
		r.risks, r.evident = risks{WholeCopy}, true
		return r, nil
	})
}

// limited returns the r of io.LimitReader(r, n), or nil for any other node.
func (x *program) limited(n ast.Node) ast.Expr {
	if call, ok := n.(*ast.CallExpr); ok && x.Calls(call, "io", "LimitReader") && len(call.Args) == 2 {
		return call.Args[0]
	}
	return nil
}

// quoteSize quotes an int64 as an argument of min, which would make an int of 1<<k.
func (x *program) quoteSize(f *file, size ast.Expr) code {
	if x.Constant(size) == nil && syntax.Any(size, func(e *ast.BinaryExpr) bool { return e.Op == token.SHL }) {
		return "int64(" + f.Quote(size) + ")"
	}
	return f.Quote(size)
}
