package misuse

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// checkOffsets is the part of the check syscall that reports the count being added to an offset which the kernel has advanced:
//
//	n, err := unix.Sendfile(out, in, &off, size)
//	off += int64(n)
func (c *checker) checkOffsets(t *transfer, ch chain) {
	if len(t.offsets) == 0 {
		return
	}
	p := c.start(ch)
	results, offsets := t.succeeding(p)
	p.explore(results, func(_ *path, e event) bool {
		if i := slices.Index(offsets, e.place); i >= 0 && e.kind == stored && e.value.kind == movedTwice {
			c.reportOffset(t, t.offsets[i], e.node)
		}
		// Portable code adds the count only if it sees that the offset has not moved.
		test, ok := e.node.(*ast.BinaryExpr)
		isUndecided := e.value.tainted && e.value.kind != number
		testsOffset := ok && test.Op == token.EQL && isUndecided
		return e.kind != again && !testsOffset
	})
}

func (c *checker) reportOffset(t *transfer, offset ast.Expr, addition ast.Node) {
	f := check.Finding{
		At:      c.site(addition),
		Related: c.note(t.call, t.name+" advances the offset here"),
		Message: fmt.Sprintf("%s (%s) has already advanced this offset, so adding the count skips as many bytes again",
			t.name, c.site(t.call)),
		Advice: "leave the offset to the kernel, or pass the address of a copy",
	}
	if len(t.offsets) == 1 && syntax.Within(addition, c.FuncAround(t.call)) {
		f.Correction = c.passCopy(t.call, offset)
	}
	c.report(f)
}

// passCopy returns the fix that gives the kernel a copy of an offset, or nil. Unlike
// dropping the addition, that is also right on systems that leave the offset alone.
func (c *checker) passCopy(call *ast.CallExpr, offset ast.Expr) *check.Correction {
	const name = "kernelOffset"
	addr, isAddr := offset.(*ast.UnaryExpr)
	stmt, isAssign := c.Parent(call).(*ast.AssignStmt)
	if !isAddr || !isAssign || syntax.Contains[*ast.CallExpr](addr) {
		return nil
	}
	block, ok := c.Parent(stmt).(*ast.BlockStmt)
	if !ok {
		return nil
	}
	isTaken := syntax.Any(c.FuncAround(call), func(id *ast.Ident) bool { return id.Name == name })
	// Another transfer's fix would declare the name again, and a goto may not jump over a declaration.
	hasSecond := syntax.Any(block, func(other *ast.CallExpr) bool { return other != call && c.transfer(other) != nil })
	if isTaken || hasSecond || syntax.Contains[*ast.LabeledStmt](block) {
		return nil
	}
	indent := strings.Repeat("\t", c.pkg.Fset.PositionFor(stmt.Pos(), false).Column-1)
	return &check.Correction{Title: "Pass a copy of the offset", Edits: []check.Edit{
		{At: c.pkg.Site(stmt.Pos(), stmt.Pos()), Text: fmt.Sprintf("%s := %s\n%s", name, types.ExprString(addr.X), indent)},
		{At: c.site(addr.X), Text: name},
	}}
}
