package misuse

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

func init() {
	register((*checker).readAll, check.Check{
		Name:    "readall",
		Summary: "a file is read whole, only to be written to a file or socket",
		Order:   140,
	})
}

// readAll reports a file whose content is read into a variable that is only measured, and written once.
func (c *checker) readAll() {
	for _, read := range c.candidates("ReadFile", "ReadAll") {
		role := c.Role(read)
		readsFile := role == known.ReadFile || role == known.ReadAll && syntax.IsFile(c.Info.TypeOf(read.Args[0]))
		if !readsFile {
			continue
		}
		if write := c.onlyUse(read); write != nil && c.sendsOn(write, read) {
			c.report(check.Finding{
				At:      c.site(read),
				Related: c.note(write, "the content is written here"),
				Message: fmt.Sprintf("%s holds the whole file in memory, only for %s (%s) to write it out",
					types.ExprString(read.Fun), types.ExprString(write.Fun), c.site(write)),
				Advice: "open the file and use io.Copy, or http.ServeContent for a reply",
			})
		}
	}
}

// onlyUse returns the one call, other than of len, that is given what read returns, or nil.
func (c *checker) onlyUse(read *ast.CallExpr) (user *ast.CallExpr) {
	name := syntax.FirstResult(c.At(read))
	content := c.LocalVar(name)
	if content == nil {
		return nil
	}
	for _, use := range c.Uses(content) {
		call, isArgument := use.Parent().Node().(*ast.CallExpr)
		if use.Node() == name || isArgument && c.BuiltIn(call) == "len" {
			continue
		}
		// Content that is kept for later, or for many writes, is a snapshot or a cache.
		isKept := c.FuncAround(use.Node()) != c.FuncAround(read) || c.Repeats(use.Node(), use.Node(), read)
		if !isArgument || user != nil || isKept {
			return nil
		}
		user = call
	}
	return user
}

// sendsOn reports whether a call writes to a socket, or to another file than the one that was read.
func (c *checker) sendsOn(write, read *ast.CallExpr) bool {
	switch c.Role(write) {
	case known.WriteConn, known.WriteFile:
	case known.Write:
		if lastWord(write.Fun) != "Write" || c.prints(write) { // fmt.Fprint would format the bytes
			return false
		}
	default:
		return false
	}
	return types.ExprString(c.Operands(write)[0]) != types.ExprString(read.Args[0])
}
