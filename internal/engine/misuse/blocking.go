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
	register((*checker).blocking, check.Check{
		Name:    "blocking",
		Summary: "File and Fd put a socket into blocking mode, where its deadlines do not work",
		Default: true,
		Order:   90,
	})
}

// blocking reports Fd on the file of a socket. The two share one mode, which Fd
// sets to blocking: os/file_unix.go net_newUnixFile.
func (c *checker) blocking() {
	if len(c.calls("File")) == 0 {
		return
	}
	for _, fd := range c.calls("Fd") {
		if c.role(fd) != known.Fd || c.receiver(fd) == nil || c.enclosing(fd) == nil {
			continue
		}
		dup := c.duplicate(c.receiver(fd))
		if dup == nil {
			continue
		}
		if used, closed := c.afterwards(c.receiver(dup), fd); used || !closed {
			c.reportBlocking(dup, fd, "Fd", "use SyscallConn, and the descriptor that its Control method lends")
		}
	}
	for _, file := range c.inherited() {
		// A child that takes over a listener makes it non-blocking again, in net.FileListener.
		dup := c.duplicate(file)
		if dup == nil || hasMethod(c.Info.TypeOf(c.receiver(dup)), "Accept") {
			continue
		}
		if used, _ := c.afterwards(c.receiver(dup), file); used {
			c.reportBlocking(dup, file, "starting the child calls Fd, which", "call syscall.SetNonblock in RawConn.Control once the child is done with it")
		}
	}
}

// reportBlocking reports the first place that makes a duplicate blocking, unless the program sets the mode itself.
func (c *checker) reportBlocking(dup *ast.CallExpr, at ast.Node, culprit, advice string) {
	isReported := slices.ContainsFunc(c.findings, func(f check.Finding) bool { return f.Related[0].At == c.site(dup) })
	if isReported || c.setsModeNear(c.enclosing(dup)) {
		return
	}
	c.report(check.Finding{
		At: c.site(at), Related: c.note(dup, "the file shares its mode with the socket"),
		Message: fmt.Sprintf("%s puts the socket behind %s into blocking mode, so its deadlines and Close no longer interrupt a call",
			culprit, types.ExprString(c.strip(c.receiver(dup)))),
		Advice: advice,
	})
}

// duplicate returns the call of a socket's File method that a file comes from, or nil.
func (c *checker) duplicate(file ast.Expr) (dup *ast.CallExpr) {
	isDup := func(e ast.Expr) bool {
		dup, _ = e.(*ast.CallExpr)
		if dup == nil || c.receiver(dup) == nil {
			return false
		}
		return c.role(dup) == known.Dup || lastWord(dup.Fun) == "File" && c.isSocket(c.receiver(dup))
	}
	if !c.comesFrom(file, isDup) {
		return nil
	}
	return dup
}

// inherited returns the files that the package gives to child processes. os.StartProcess calls Fd on each.
func (c *checker) inherited() (files []ast.Expr) {
	add := func(field, value ast.Expr) {
		obj := c.object(field)
		if obj == nil || obj.Pkg() == nil || !known.IsInherited(obj.Pkg().Path(), obj.Name()) {
			return
		}
		for _, e := range c.origins(value) {
			list, isList := e.(*ast.CompositeLit)
			call, isCall := e.(*ast.CallExpr)
			switch {
			case isList:
				files = append(files, list.Elts...)
			case isCall && c.builtin(call) == "append":
				files = append(files, call.Args[1:]...)
			default:
				files = append(files, value)
			}
		}
	}
	for _, file := range c.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.KeyValueExpr:
				add(n.Key, n.Value)
			case *ast.AssignStmt:
				for i := 0; i < len(n.Lhs) && len(n.Lhs) == len(n.Rhs); i++ {
					add(n.Lhs[i], n.Rhs[i])
				}
			}
		}
	}
	return files
}

// afterwards reports whether a function still uses a connection once it has the descriptor, and whether it closes it.
func (c *checker) afterwards(conn ast.Expr, fd ast.Node) (used, closed bool) {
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
					used = true
				}
			}
		}
	}
	return used, closed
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
