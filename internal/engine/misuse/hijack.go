package misuse

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
)

func init() {
	register((*checker).hijack, check.Check{
		Name:    "hijack",
		Summary: "a copy from a hijacked connection drops what the server has read ahead",
		Order:   150,
	})
}

// hijack reports a copy from a hijacked connection whose buffered reader is never looked at.
func (c *checker) hijack() {
	for _, call := range c.calls("Hijack") {
		results, ok := c.Info.TypeOf(call).(*types.Tuple)
		if !ok || results.Len() != 3 || results.At(1).Type().String() != "*bufio.ReadWriter" || c.result(call, 1) == nil {
			continue
		}
		if copying := c.copyFrom(c.object(c.result(call, 0)), 0); copying != nil && c.isNeverRead(c.result(call, 1)) {
			c.report(check.Finding{
				At: c.site(call), Related: c.note(copying, "the copy reads the connection itself"),
				Message: fmt.Sprintf("the bytes that the server has read ahead stay in Hijack's buffer, and %s (%s) never sees them",
					types.ExprString(copying.Fun), c.site(copying)),
				Advice: "first send the buffer's Reader.Buffered() bytes, with io.CopyN",
			})
		}
	}
}

// isNeverRead reports whether the buffer that is assigned to name is dropped, or only written to.
func (c *checker) isNeverRead(name ast.Expr) bool {
	obj := c.object(name)
	return lastWord(name) == "_" || isLocal(obj) && !slices.ContainsFunc(c.uses(obj), func(use *ast.Ident) bool {
		if call, ok := c.parent(use).(*ast.CallExpr); ok {
			return c.role(call) != known.Write || call.Args[0] != use
		}
		sel, ok := c.parent(use).(*ast.SelectorExpr)
		isWrite := ok && onlyWrites(sel.Sel.Name)
		return use != name && !isWrite
	})
}

// onlyWrites reports whether a field or method of a bufio.ReadWriter leaves its reader alone.
func onlyWrites(member string) bool {
	return member == "Flush" || strings.HasPrefix(member, "Write") && member != "WriteTo"
}

// copyFrom returns a copy whose source is a variable, here or in a function of the package that it is passed to.
func (c *checker) copyFrom(conn types.Object, depth int) *ast.CallExpr {
	if !isLocal(conn) || depth > maxDepth {
		return nil
	}
	for _, use := range c.uses(conn) {
		var e ast.Expr = use
		if assert, ok := c.parent(e).(*ast.TypeAssertExpr); ok {
			e = assert
		}
		var next types.Object
		switch p := c.parent(e).(type) {
		case *ast.AssignStmt:
			if i := slices.Index(p.Rhs, e); i >= 0 {
				next = c.object(p.Lhs[i])
			}
		case *ast.CallExpr:
			if c.isCopy(p) && p.Args[1] == e {
				return p
			}
			if fn, i := c.callee(p), slices.Index(c.operands(p), e); fn != nil && i >= 0 && c.parameters(fn, p) != nil {
				next = c.parameters(fn, p)[i]
			}
		}
		if copying := c.copyFrom(next, depth+1); copying != nil {
			return copying
		}
	}
	return nil
}
