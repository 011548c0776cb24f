package misuse

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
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
	if len(c.candidates("WriteAt", "Seek")) == 0 {
		return
	}
	for _, t := range c.transfers() {
		c.overwriteAfterCall(t)
	}
	for call := range c.allCalls() {
		c.overwriteAfterCopy(call)
	}
}

// overwriteAfterCopy looks at a call if the standard library always turns it into sendfile.
func (c *checker) overwriteAfterCopy(call *ast.CallExpr) {
	isHarmless := func(s *stream.Sighting) bool {
		return c.Go.Simulate(s.Copy).Syscall != "sendfile" || s.Src.End().Kind == stream.AppendFile
	}
	copies := c.pkg.Copies[call.End()]
	if !slices.ContainsFunc(copies, c.Trusts) || slices.ContainsFunc(copies, isHarmless) {
		return
	}
	ends := slices.Clone(c.Operands(call))
	for i, e := range ends {
		if limit, ok := c.Origins(e)[0].(*ast.CallExpr); ok && c.Model(limit) == known.Limit {
			ends[i] = limit.Args[0]
		}
	}
	c.overwrite(call, ends)
}

// overwriteAfterCall looks at an explicit sendfile to a socket, from the file's own offset or from zero.
func (c *checker) overwriteAfterCall(t *transfer) {
	file := c.fileOf(t.in)
	sendsStart := t.inOffset == nil || c.startsAtZero(t.inOffset)
	if t.role != known.Sendfile || file == nil || !sendsStart {
		return
	}
	if _, conn := c.lender(t.out, 0); c.isSocket(conn) {
		c.overwrite(t.call, []ast.Expr{file, conn})
	}
}

// startsAtZero reports whether an offset is the address of a variable that only the kernel moves from zero.
func (c *checker) startsAtZero(offset ast.Expr) bool {
	addr, ok := offset.(*ast.UnaryExpr)
	if !ok || c.LocalVar(addr.X) == nil {
		return false
	}
	moves := func(s syntax.Store) bool { return s.Node != addr && !c.IsZero(s.Value) }
	return !slices.ContainsFunc(c.Stores(c.LocalVar(addr.X)), moves)
}

// overwrite reports a write to the start of a file that send has lent to a socket. Appending is harmless, and
// so is truncating first, which leaves the old pages to the socket. A read from the peer may show that it has them all.
func (c *checker) overwrite(send *ast.CallExpr, ends []ast.Expr) {
	seeksElsewhere := func(call *ast.CallExpr) bool { return c.Role(call) == known.Seek && !c.rewinds(call) }
	for _, ch := range c.chains(send) {
		if ch.mayCall(seeksElsewhere) {
			continue // what is sent may not be the start
		}
		p := c.start(ch)
		for _, e := range ends {
			if v := p.eval(e); v.kind == symbolic && syntax.IsStream(c.Info.TypeOf(e)) {
				p.watched = append(p.watched, v.symbol)
			}
		}
		p.explore(nil, func(p *path, e event) bool {
			switch e.kind {
			case called:
				return c.staysLent(p, e, send)
			case again: // the next round may do the writing, but a third adds nothing
				p.flags.rewound = false
				return p.arrival == ""
			}
			return e.kind != received // which may tell that the peer has it all
		})
	}
}

// rewinds reports whether a call of Seek goes to the start.
func (c *checker) rewinds(seek *ast.CallExpr) bool {
	return len(seek.Args) == 2 && c.IsZero(seek.Args[0]) && c.IsZero(seek.Args[1])
}

// staysLent reports whether the socket surely still refers to the file after a call. It reports the call if that overwrites the file.
func (c *checker) staysLent(p *path, e event, send *ast.CallExpr) bool {
	call := e.node.(*ast.CallExpr)
	role, operands := c.Role(call), c.Operands(call)
	onFile := len(operands) > 0 && syntax.IsFile(c.Info.TypeOf(operands[0])) && p.leadsToWatched(e.values[0])
	if !onFile {
		mayHearFromPeer := c.waits(call) || slices.ContainsFunc(operands, p.mayBeAnEnd)
		return role == known.WriteConn || role == known.Write || !mayHearFromPeer
	}
	writesAtOffset := role == known.Write || c.isCopy(call)
	switch {
	case slices.ContainsFunc(e.values[1:], p.leadsToWatched):
		return false // it is filled from the peer
	case role == known.Seek:
		p.flags.rewound = c.rewinds(call)
		return p.flags.rewound
	case role == known.WriteAt && e.values[len(e.values)-1].is(0), writesAtOffset && p.flags.rewound:
		c.report(check.Finding{
			At:      c.site(call),
			Related: c.note(send, "the file is sent here"),
			Message: fmt.Sprintf("the file is written again after %s (%s) gave it to sendfile; "+
				"the socket still refers to its pages, so the peer may get the new bytes", types.ExprString(send.Fun), c.site(send)),
			Advice: "use a new file each time, or truncate it to zero first",
		})
		return false
	}
	return role == known.Measure
}

// mayBeAnEnd reports whether e is a watched end, is made from one, or is a stream in a field, which may wrap one.
func (p *path) mayBeAnEnd(e ast.Expr) bool {
	v, t := p.eval(e), p.Info.TypeOf(e)
	mayWrapOne := v.shared && !syntax.IsFile(t) && !isPlainData(t)
	takesOne := func(call *ast.CallExpr) bool {
		return slices.ContainsFunc(p.evalAll(p.Operands(call)), p.leadsToWatched)
	}
	isMadeFromOne := func(origin ast.Expr) bool { return syntax.Any(origin, takesOne) } // bufio.NewReader(conn)
	return p.leadsToWatched(v) || mayWrapOne || slices.ContainsFunc(p.Origins(e), isMadeFromOne)
}

func isPlainData(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Basic, *types.Slice:
		return true
	}
	return false
}
