package misuse

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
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
	if len(c.candidates("File")) == 0 {
		return
	}
	for _, fd := range c.candidates("Fd") {
		if c.Role(fd) != known.Fd || c.Receiver(fd) == nil || c.FuncAround(fd) == nil {
			continue
		}
		dup := c.duplicate(c.Receiver(fd))
		if dup == nil {
			continue
		}
		// A connection that is not closed here lives on elsewhere.
		if used, closed := c.afterwards(c.Receiver(dup), fd); used || !closed {
			c.reportBlocking(dup, fd, "Fd", "use SyscallConn, and the descriptor that its Control method lends")
		}
	}
	for _, file := range c.inherited() {
		// A child that takes over a listener makes it non-blocking again, in net.FileListener.
		dup := c.duplicate(file)
		if dup == nil || syntax.HasMethod(c.Info.TypeOf(c.Receiver(dup)), "Accept") {
			continue
		}
		if used, _ := c.afterwards(c.Receiver(dup), file); used {
			const advice = "call syscall.SetNonblock in RawConn.Control once the child is done with it"
			c.reportBlocking(dup, file, "starting the child calls Fd, which", advice)
		}
	}
}

// reportBlocking reports the first place that makes a duplicate blocking, unless the program sets the mode itself.
func (c *checker) reportBlocking(dup *ast.CallExpr, at ast.Node, culprit, advice string) {
	isReported := slices.ContainsFunc(c.findings, func(f check.Finding) bool { return f.Related[0].At == c.site(dup) })
	if isReported || c.setsModeNear(c.FuncAround(dup)) {
		return
	}
	c.report(check.Finding{
		At:      c.site(at),
		Related: c.note(dup, "the file shares its mode with the socket"),
		Message: fmt.Sprintf("%s puts the socket behind %s into blocking mode, so its deadlines and Close no longer interrupt a call",
			culprit, types.ExprString(c.Strip(c.Receiver(dup)))),
		Advice: advice,
	})
}

// duplicate returns the call of a socket's File method that a file comes from, or nil. Of several, it returns the last.
func (c *checker) duplicate(file ast.Expr) (dup *ast.CallExpr) {
	for _, e := range c.Origins(file) {
		call, ok := e.(*ast.CallExpr)
		if !ok || c.Receiver(call) == nil {
			return nil
		}
		byInterface := lastWord(call.Fun) == "File" && c.isSocket(c.Receiver(call)) // conn.(filer).File()
		if c.Role(call) != known.Dup && !byInterface {
			return nil
		}
		dup = call
	}
	return dup
}

// inherited returns the files that the package gives to child processes. os.StartProcess calls Fd on each.
func (c *checker) inherited() (files []ast.Expr) {
	add := func(field, value ast.Expr) {
		obj := c.Object(field)
		if obj == nil || obj.Pkg() == nil || !known.IsInherited(obj.Pkg().Path(), obj.Name()) {
			return
		}
		for _, e := range c.Origins(value) {
			if list, ok := e.(*ast.CompositeLit); ok {
				files = append(files, list.Elts...)
			} else if appended := c.BuiltInArgs(e, "append"); appended != nil {
				files = append(files, appended[1:]...)
			} else {
				files = append(files, value)
			}
		}
	}
	for _, file := range c.pkg.Files {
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
	// After tcp := conn.(*net.TCPConn), the connection has two names.
	conn = c.Strip(conn)
	for _, name := range append([]ast.Expr{conn}, c.Reaching(conn)...) {
		v := c.LocalVar(c.Strip(name))
		if v == nil {
			continue
		}
		for _, use := range c.Uses(v) {
			method := ""
			if call := syntax.MethodCall(use); call != nil {
				method = lastWord(call.Fun)
			}
			if method == "Close" {
				closed = true
			} else if use.Node().Pos() > fd.Pos() && !strings.HasSuffix(method, "Addr") {
				used = true
			}
		}
	}
	return used, closed
}

// setsModeNear reports whether a function, one that it calls, or one that calls it sets a descriptor's mode itself.
func (c *checker) setsModeNear(fn ast.Node) bool {
	sets := c.hasRole(known.SetsMode)
	leadsToIt := func(fn ast.Node) bool {
		return fn != nil && syntax.Any(fn, func(call *ast.CallExpr) bool {
			callee := c.callee(call)
			return sets(call) || callee != nil && syntax.Any(callee, sets)
		})
	}
	return leadsToIt(fn) || slices.ContainsFunc(c.callers()[fn], func(call *ast.CallExpr) bool { return leadsToIt(c.FuncAround(call)) })
}
