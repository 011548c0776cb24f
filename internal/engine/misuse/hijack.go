package misuse

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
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
	for _, call := range c.candidates("Hijack") {
		results := syntax.Results(c.At(call)) // conn, buffer, err
		if len(results) != 3 || !syntax.IsType(c.Info.TypeOf(call).(*types.Tuple).At(1).Type(), "bufio", "ReadWriter") {
			continue
		}
		if copying := c.copyFrom(c.LocalVar(results[0]), 0); copying != nil && c.isNeverRead(results[1]) {
			c.report(check.Finding{
				At:      c.site(call),
				Related: c.note(copying, "the copy reads the connection itself"),
				Message: fmt.Sprintf("the bytes that the server has read ahead stay in Hijack's buffer, and %s (%s) never sees them",
					types.ExprString(copying.Fun), c.site(copying)),
				Advice: "first send the buffer's Reader.Buffered() bytes, with io.CopyN",
			})
		}
	}
}

// isNeverRead reports whether the buffer that is assigned to name is dropped, or only written to.
func (c *checker) isNeverRead(name ast.Expr) bool {
	mayRead := func(use syntax.Cursor) bool {
		switch parent := use.Parent().Node().(type) {
		case *ast.CallExpr:
			return c.Role(parent) != known.Write || parent.Args[0] != use.Node() // fmt.Fprint(buffer, …)
		case *ast.SelectorExpr:
			return !onlyWrites(parent.Sel.Name)
		}
		return use.Node() != name
	}
	buffer := c.LocalVar(name)
	return syntax.IsBlank(name) || buffer != nil && !slices.ContainsFunc(c.Uses(buffer), mayRead)
}

// onlyWrites reports whether a field or method of a bufio.ReadWriter leaves its reader alone.
func onlyWrites(member string) bool {
	return member == "Flush" || strings.HasPrefix(member, "Write") && member != "WriteTo"
}

// copyFrom returns a copy whose source is a variable, here or in a function of the package that it is passed to. Both may be nil.
func (c *checker) copyFrom(conn *types.Var, depth int) *ast.CallExpr {
	if conn == nil || depth > bound.SyntaxDepth {
		return nil
	}
	for _, use := range c.Uses(conn) {
		if syntax.Is[*ast.TypeAssertExpr](use.Parent().Node()) {
			use = use.Parent()
		}
		if call, ok := use.Parent().Node().(*ast.CallExpr); ok && c.isCopy(call) && call.Args[1] == use.Node() {
			return call
		}
		for _, next := range []*types.Var{c.LocalVar(syntax.FirstResult(use)), c.PassedAs(use)} {
			if copying := c.copyFrom(next, depth+1); copying != nil {
				return copying
			}
		}
	}
	return nil
}
