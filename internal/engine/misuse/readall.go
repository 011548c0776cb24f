package misuse

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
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
	for _, read := range c.calls("ReadFile", "ReadAll") {
		role := c.role(read)
		if role != known.ReadFile && (role != known.ReadAll || !isFile(c.Info.TypeOf(read.Args[0]))) {
			continue
		}
		if write := c.onlyWrite(read); write != nil {
			c.report(check.Finding{
				At: c.site(read), Related: c.note(write, "the content is written here"),
				Message: fmt.Sprintf("%s holds the whole file in memory, only for %s (%s) to write it out",
					types.ExprString(read.Fun), types.ExprString(write.Fun), c.site(write)),
				Advice: "open the file and use io.Copy, or http.ServeContent for a reply",
			})
		}
	}
}

// onlyWrite returns the one call that uses what read returns, if it writes it to another file or to a socket.
func (c *checker) onlyWrite(read *ast.CallExpr) (write *ast.CallExpr) {
	name := c.result(read, 0)
	content := c.object(name)
	if !isLocal(content) {
		return nil
	}
	for _, use := range c.uses(content) {
		call, _ := c.parent(use).(*ast.CallExpr)
		if use == name || call != nil && c.builtin(call) == "len" {
			continue
		}
		// Content that is kept for later, or for many writes, is a snapshot or a cache.
		if call == nil || write != nil || c.enclosing(use) != c.enclosing(read) || c.repeats(use, use, read) {
			return nil
		}
		to, role := c.operands(call)[0], c.role(call)
		toFile := role == known.WriteFile || role == known.Write && lastWord(call.Fun) == "Write" && !c.prints(call)
		if role != known.WriteConn && !toFile || types.ExprString(to) == types.ExprString(read.Args[0]) {
			return nil
		}
		write = call
	}
	return write
}
