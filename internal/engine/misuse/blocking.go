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

// blocking reports Fd on the file of a socket. The two share one mode, which Fd
// sets to blocking: os/file_unix.go net_newUnixFile.
func (c *checker) blocking() {
	if !c.Checks[check.Blocking] || len(c.calls("File")) == 0 {
		return
	}
	for _, fd := range c.calls("Fd") {
		if c.role(fd) != known.Fd || c.receiver(fd) == nil || c.enclosing(fd) == nil {
			continue
		}
		var dup *ast.CallExpr
		if c.comesFrom(c.receiver(fd), func(e ast.Expr) bool {
			dup, _ = e.(*ast.CallExpr)
			return dup != nil && c.receiver(dup) != nil &&
				(c.role(dup) == known.Dup || lastWord(dup.Fun) == "File" && c.isSocket(c.receiver(dup)))
		}) && !c.isHandedOver(c.receiver(dup), fd) && !c.setsModeNear(c.enclosing(dup)) {
			if slices.ContainsFunc(c.findings, func(f Finding) bool { return f.Check == check.Blocking && f.Related[0].Pos == dup.Pos() }) {
				continue
			}
			c.report(Finding{
				Check: check.Blocking, At: fd, Related: note(dup, "the file shares its mode with the socket"),
				Message: fmt.Sprintf("Fd puts the socket behind %s into blocking mode, so its deadlines and Close no longer interrupt a call",
					types.ExprString(c.strip(c.receiver(dup)))),
				Advice: "use SyscallConn, and the descriptor that its Control method lends",
			})
		}
	}
}

// isHandedOver reports whether a function closes a connection, and does nothing else with it once it has the descriptor.
func (c *checker) isHandedOver(conn ast.Expr, fd *ast.CallExpr) (closed bool) {
	names := []ast.Expr{c.strip(conn)}
	if id, ok := names[0].(*ast.Ident); ok {
		for _, value := range c.reaching(id) {
			names = append(names, c.strip(value)) // as in tcp := conn.(*net.TCPConn)
		}
	}
	for _, name := range names {
		if obj := c.object(name); isLocal(obj) {
			for _, use := range c.uses(obj) {
				switch call := c.method(use); {
				case call != nil && lastWord(call.Fun) == "Close":
					closed = true
				case use.Pos() > fd.Pos() && (call == nil || !strings.HasSuffix(lastWord(call.Fun), "Addr")):
					return false
				}
			}
		}
	}
	return closed
}

// setsModeNear reports whether a function, one that it calls, or one that calls it sets a descriptor's mode itself.
func (c *checker) setsModeNear(fn ast.Node) bool {
	sets := func(call *ast.CallExpr) bool { return c.role(call) == known.SetsMode }
	leadsToIt := func(fn ast.Node) bool {
		return fn != nil && has(fn, func(call *ast.CallExpr) bool {
			callee := c.callee(call)
			return sets(call) || callee != nil && has(callee, sets)
		})
	}
	return leadsToIt(fn) || slices.ContainsFunc(c.callers()[fn], func(call *ast.CallExpr) bool { return leadsToIt(c.enclosing(call)) })
}
