package misuse

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

func init() {
	register((*checker).overwrites, check.Check{
		Name:    "overwrite",
		Summary: "a file is written again while a socket may still refer to its pages",
		Default: true,
		Order:   110,
	})
}

// overwrites looks at each call that makes a sendfile, if the package has any way to write to a file's start.
func (c *checker) overwrites() {
	if len(c.calls("WriteAt", "Seek")) == 0 {
		return
	}
	for _, t := range c.transfers() {
		c.overwriteAfterCall(t)
	}
	c.overwriteAfterCopies()
}

// overwriteAfterCopies looks at each call that the standard library turns into sendfile.
func (c *checker) overwriteAfterCopies() {
	for call := range c.allCalls {
		copies := c.Copies[call.End()]
		if slices.ContainsFunc(copies, c.Trusts) && !slices.ContainsFunc(copies, func(s *stream.Sighting) bool {
			return c.Go.Simulate(s.Copy).Syscall != "sendfile" || s.Src.End().Kind == stream.AppendFile
		}) {
			ends := slices.Clone(c.operands(call))
			for i, e := range ends {
				if all := c.origins(e); c.model(all[0]) == known.Limit {
					ends[i] = all[0].(*ast.CallExpr).Args[0]
				}
			}
			c.overwrite(call, ends)
		}
	}
}

// overwriteAfterCall looks at an explicit sendfile to a socket, from the file's own offset or from zero.
func (c *checker) overwriteAfterCall(t *transfer) {
	file := c.fileOf(t.in)
	if t.role != known.Sendfile || file == nil || t.inOffset != nil && !c.startsAtZero(t.inOffset) {
		return
	}
	if _, conn := c.lender(t.out, 0); c.isSocket(conn) {
		c.overwrite(t.call, []ast.Expr{file, conn})
	}
}

// startsAtZero reports whether an offset is the address of a variable that only the kernel moves from zero.
func (c *checker) startsAtZero(offset ast.Expr) bool {
	addr, ok := offset.(*ast.UnaryExpr)
	return ok && isLocal(c.object(addr.X)) && !slices.ContainsFunc(c.tree().idents[c.object(addr.X)], func(id *ast.Ident) bool {
		value, stmt := c.assigned(id)
		return id != addr.X && stmt != nil && !c.isZero(value)
	})
}

// overwrite reports a write to the start of a file that send has lent to a socket. Appending is harmless, and
// so is truncating first, which leaves the old pages to the socket. A read from the peer may show that it has them all.
func (c *checker) overwrite(send *ast.CallExpr, ends []ast.Expr) {
	rewinds := func(call *ast.CallExpr) bool {
		return len(call.Args) == 2 && c.isZero(call.Args[0]) && c.isZero(call.Args[1])
	}
	for _, ch := range c.chains(send) {
		if ch.has(func(call *ast.CallExpr) bool { return c.role(call) == known.Seek && !rewinds(call) }) {
			continue // what is sent may not be the start
		}
		p := c.start(ch)
		for _, e := range ends {
			if v := p.eval(e); v.kind == symbol && isStream(c.Info.TypeOf(e)) {
				p.watched = append(p.watched, v.name)
			}
		}
		p.explore(nil, func(p *path, e event) bool {
			call, ok := e.node.(*ast.CallExpr)
			if e.kind == again {
				p.flags.rewound = false
			}
			if !ok || e.kind != called {
				return e.kind != received && (e.kind != again || p.arrival == "")
			}
			operands := c.operands(call)
			onFile := len(operands) > 0 && isFile(c.Info.TypeOf(operands[0])) && p.leadsToWatched(e.values[0])
			switch role := c.role(call); {
			case !onFile:
				return role == known.WriteConn || role == known.Write ||
					!known.Waits(c.library(call)) && !slices.ContainsFunc(operands, p.mayBeAnEnd)
			case slices.ContainsFunc(e.values[1:], p.leadsToWatched):
				return false // it is filled from the peer
			case role == known.Seek:
				p.flags.rewound = rewinds(call)
				return p.flags.rewound
			case role == known.WriteAt && e.values[len(e.values)-1].is(0), p.flags.rewound && (role == known.Write || c.isCopy(call)):
				c.report(check.Finding{
					At: c.site(call), Related: c.note(send, "the file is sent here"),
					Message: fmt.Sprintf("the file is written again after %s (%s) gave it to sendfile; "+
						"the socket still refers to its pages, so the peer may get the new bytes", types.ExprString(send.Fun), c.site(send)),
					Advice: "use a new file each time, or truncate it to zero first",
				})
				return false
			default:
				return role == known.Measure
			}
		})
	}
}

func isStream(t types.Type) bool { return hasMethod(t, "Read") || hasMethod(t, "Write") }

// mayBeAnEnd reports whether e is a watched end, is made from one, or is a stream in a field, which may wrap one.
func (p *path) mayBeAnEnd(e ast.Expr) bool {
	v, t := p.eval(e), p.Info.TypeOf(e)
	mayWrapOne := v.shared && !isFile(t) && !isBytes(t)
	return p.leadsToWatched(v) || mayWrapOne || slices.ContainsFunc(p.origins(e), func(e ast.Expr) bool {
		return has(e, func(call *ast.CallExpr) bool {
			return slices.ContainsFunc(p.evalAll(p.operands(call)), p.leadsToWatched)
		})
	})
}

func isBytes(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Basic, *types.Slice:
		return true
	}
	return false
}
