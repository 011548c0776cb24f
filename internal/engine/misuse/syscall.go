package misuse

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
)

func init() {
	register((*checker).syscalls, check.Check{
		Name:    "syscall",
		Summary: "a call of sendfile, splice or copy_file_range mishandles one of its results",
		Default: true,
		Order:   80,
	})
}

func (c *checker) syscalls() {
	for _, t := range c.transfers() {
		c.syscall(t)
	}
}

// syscall supposes each result that the manual allows a transfer, and reports those that the code gets wrong.
func (c *checker) syscall(t *transfer) {
	chains := c.chains(t.call)
	report := func(ch chain, at ast.Node, message, advice string) {
		f := check.Finding{At: c.site(at), Message: fmt.Sprintf(message, t.name), Advice: advice}
		if at != t.call {
			f.Related = c.note(t.call, "the count comes from here")
		} else if len(ch) > 1 {
			f.Related = c.note(ch[len(ch)-2].node, "the result comes back to this call")
		}
		c.report(f)
	}
	for _, ch := range chains {
		if c.canReturnZero(t) && c.spins(t, ch, 0) {
			report(ch, t.call, "the loop never ends if %s returns 0, as it does when the source ends early", "stop on a count of zero")
		} else if at := c.dropsCount(t, ch); at != nil {
			report(ch, at, "%s may move fewer bytes than it is asked to, and nothing acts on its count, so the rest is lost",
				"call it until all is moved, or use io.Copy")
		}
		c.movesTwice(t, ch)

		const wait = "call it in RawConn.Write or Read, and return false on EAGAIN to wait for the socket"
		p := c.start(ch)
		switch fd := max(p.operand(t.in).fd, p.operand(t.out).fd); {
		case fd == 0 || t.role == known.CopyFileRange || ch.has(func(call *ast.CallExpr) bool { return c.role(call) == known.SetsMode }):
		case c.spins(t, ch, known.EAGAIN):
			report(ch, t.call, "%s is called again at once on EAGAIN, which burns a core while the peer is slow", wait)
		case fd == socket && c.givesUp(t, ch, known.EAGAIN):
			report(ch, t.call, "EAGAIN from %s is taken for a failure, but Go's sockets do not block, so it only means that the peer is slow", wait)
		}
	}
	if t.role == known.CopyFileRange && len(chains) > 0 && !slices.ContainsFunc(chains, func(ch chain) bool { return c.mayFallBack(t, ch) }) {
		report(chains[0], t.call, "%s has no fallback, so the copy fails with EXDEV between file systems",
			"use io.Copy, which makes the same call and falls back by itself")
	}
}

// failing returns the results of a transfer that fails, or with no errno that moves nothing.
func (t *transfer) failing(errno int64) []value {
	results := make([]value, t.results)
	results[0] = value{kind: number, n: -min(errno, 1), tainted: true}
	results[t.results-1] = value{kind: number, n: errno, tainted: errno != 0}
	return results
}

// succeeding returns the results of a transfer that moves some bytes, and the places of the offsets that it advances.
func (t *transfer) succeeding(p *path) (results []value, offsets []place) {
	results = t.failing(0)
	results[0].kind = positive
	for _, offset := range t.offsets {
		at, ok := pointee(p.eval(offset))
		if ok {
			p.memory[at] = value{kind: moved, tainted: true}
		}
		offsets = append(offsets, at)
	}
	return results, offsets
}

// canReturnZero reports whether the source can end. A pipe that the program has just filled cannot.
func (c *checker) canReturnZero(t *transfer) bool {
	isElement := func(e ast.Expr) bool { _, ok := e.(*ast.IndexExpr); return ok }
	file := c.fileOf(t.in)
	return t.role != known.Splice || t.inOffset != nil || c.descriptor(t.in) == socket ||
		c.comesFrom(t.out, isElement) && !c.comesFrom(t.in, isElement) || // into what Pipe2 made
		file != nil && c.comesFrom(file, func(e ast.Expr) bool { return c.model(e) == known.OpenFile })
}

// spins reports whether a result leads back to the call with nothing changed, and so forever.
func (c *checker) spins(t *transfer, ch chain, errno int64) (found bool) {
	c.start(ch).explore(t.failing(errno), func(p *path, e event) bool {
		switch e.kind {
		case branched:
			p.flags.bounded = p.flags.bounded || e.value.kind == symbol
			return e.value.kind != unknown && (!e.value.shared || !p.flags.opaque)
		case called:
			// A call may wait for the socket, or react to the zero. Any other only reports progress.
			p.flags.opaque = true
			return errno == 0 && !p.flags.tested && !known.Waits(c.library(e.node.(ast.Expr)))
		case again:
			// A loop that takes new descriptors, or does other work and has no end to reach, is a server's.
			if p.eval(t.in).kind == unknown || p.eval(t.out).kind == unknown || p.flags.opaque && !p.flags.bounded {
				return false
			}
			found = found || p.arrival == p.state()
			return !found
		}
		return e.kind == stored || e.kind == returned
	})
	return found
}

// dropsCount returns the call whose count no path acts on, or nil. That is the transfer, or a call that passes its count on.
func (c *checker) dropsCount(t *transfer, ch chain) ast.Node {
	const page = 4096 // so little is moved whole, or not at all
	p := c.start(ch)
	count := p.eval(t.count)
	if count.kind == number && count.n <= page {
		return nil
	}
	// Any other length given to splice may be only an upper bound, as when a pipe is emptied.
	if t.role == known.Splice && !c.comesFrom(t.count, func(e ast.Expr) bool {
		call, ok := e.(*ast.CallExpr)
		return ok && (c.transfer(call) != nil || lastWord(call.Fun) == "Size")
	}) {
		return nil
	}
	results, offsets := t.succeeding(p)
	acts, level := slices.ContainsFunc(offsets, func(at place) bool { return !p.isLocal(at) }), len(ch)-1
	lost := false // some path forgets the count, and reports no error
	complete := p.explore(results, func(p *path, e event) bool {
		switch e.kind {
		case branched:
			// To send a fixed slice and look for the end is a step of a loop, even of one out of sight.
			acts = acts || e.value.tainted && (e.value.kind != number || count.kind == number)
		case called:
			role := c.role(e.node.(ast.Expr))
			usesCount := e.value.tainted && !c.prints(e.node.(*ast.CallExpr))
			asksTheFile := role == known.Seek || role == known.Measure
			acts = acts || usesCount || asksTheFile
		case stored:
			acts = acts || e.value.tainted && !e.local
		case returned:
			if c.returnsError(p.at.fn, e.values) {
				return false
			}
			if e.value.tainted {
				acts, level = acts || len(p.stack) == 0, min(level, max(len(p.stack)-1, 0))
			}
		case parked:
			acts = true
		case again:
			acts = acts || p.flags.tested // it goes on until the count is zero
		}
		isLive := slices.ContainsFunc(slices.Collect(maps.Values(p.memory)), func(v value) bool { return v.tainted })
		ends := e.kind == again || e.kind == returned && len(p.stack) == 0 ||
			!isLive && !e.value.tainted && !p.flags.tested && len(p.stack) < level
		lost = lost || ends
		return !acts && !ends
	})
	if acts || !lost || !complete {
		return nil
	}
	return ch[level].node
}

// returnsError reports whether the last of a function's results is an error that is surely not nil.
func (c *checker) returnsError(fn ast.Node, results []value) bool {
	sig, _ := c.signature(fn)
	i := len(results) - 1
	if i < 0 || !hasMethod(sig.Results().At(i).Type(), "Error") {
		return false
	}
	isErrno := results[i].kind == number && results[i].n != 0
	return results[i].kind == failure || isErrno
}

// prints reports whether a call writes to the standard output or error.
func (c *checker) prints(call *ast.CallExpr) bool {
	if c.role(call) != known.Write {
		return false
	}
	to := c.object(c.operands(call)[0])
	return to != nil && to.Pkg() != nil && to.Pkg().Path() == "os"
}

// movesTwice reports the count being added to an offset that the kernel has advanced.
func (c *checker) movesTwice(t *transfer, ch chain) {
	if len(t.offsets) == 0 {
		return
	}
	p := c.start(ch)
	results, offsets := t.succeeding(p)
	p.explore(results, func(p *path, e event) bool {
		i := slices.Index(offsets, e.place)
		if e.kind == stored && e.value.kind == movedTwice && i >= 0 {
			f := check.Finding{
				At: c.site(e.node), Related: c.note(t.call, t.name+" advances the offset here"),
				Message: fmt.Sprintf("%s (%s) has already advanced this offset, so adding the count skips as many bytes again", t.name, c.site(t.call)),
				Advice:  "leave the offset to the kernel, or pass the address of a copy",
			}
			if len(t.offsets) == 1 && within(e.node, c.enclosing(t.call)) {
				f.Correction = c.passCopy(t.call, t.offsets[i])
			}
			c.report(f)
		}
		// Portable code adds the count only if it sees that the offset has not moved.
		test, ok := e.node.(*ast.BinaryExpr)
		testsOffset := ok && test.Op == token.EQL && e.value.tainted && e.value.kind != number
		return e.kind != again && !testsOffset
	})
}

// passCopy returns the fix that gives the kernel a copy of an offset. Unlike
// dropping the addition, that is also right on systems that leave the offset alone.
func (c *checker) passCopy(call *ast.CallExpr, offset ast.Expr) *check.Correction {
	const name = "kernelOffset"
	addr, isAddr := offset.(*ast.UnaryExpr)
	stmt, isAssign := c.parent(call).(*ast.AssignStmt)
	if !isAddr || !isAssign || has(addr, func(*ast.CallExpr) bool { return true }) {
		return nil
	}
	block, ok := c.parent(stmt).(*ast.BlockStmt)
	if !ok {
		return nil
	}
	for n := range ast.Preorder(c.enclosing(call)) {
		// One name serves one call, and a goto may not jump over a declaration.
		other, isCall := n.(*ast.CallExpr)
		id, isIdent := n.(*ast.Ident)
		_, isLabel := n.(*ast.LabeledStmt)
		isTaken := isIdent && id.Name == name
		isSecondTransfer := isCall && other != call && within(n, block) && c.transfer(other) != nil
		if isTaken || isSecondTransfer || isLabel && within(n, block) {
			return nil
		}
	}
	indent := strings.Repeat("\t", c.Fset.PositionFor(stmt.Pos(), false).Column-1)
	return &check.Correction{Title: "Pass a copy of the offset", Edits: []check.Edit{
		{At: c.Site(stmt.Pos(), stmt.Pos()), Text: fmt.Sprintf("%s := %s\n%s", name, types.ExprString(addr.X), indent)},
		{At: c.site(addr.X), Text: name},
	}}
}

// givesUp reports whether every path treats an error like any other: none tests for it, tries again or does something else.
func (c *checker) givesUp(t *transfer, ch chain, errno int64) bool {
	p, goesOn := c.start(ch), false
	p.errno = errno
	complete := p.explore(t.failing(errno), func(p *path, e event) bool {
		switch e.kind {
		case called:
			goesOn = goesOn || !e.value.tainted // or else it only reports the error
		case stored:
			goesOn = goesOn || e.value.tainted && !e.local && !isSend(e.node)
		case returned:
			// A flag or a sentinel may tell a caller out of sight to find another way.
			if sig, _ := c.signature(p.at.fn); len(p.stack) == 0 && len(e.values) > 0 {
				isFlag := func(v *types.Var) bool { return v.Type() == types.Typ[types.Bool] }
				last := e.values[len(e.values)-1]
				claimsSuccess := len(e.values) == 1 && last.is(0)
				goesOn = goesOn || !last.tainted && !claimsSuccess || slices.ContainsFunc(slices.Collect(sig.Results().Variables()), isFlag)
			}
		case parked, again:
			goesOn = true
		}
		return !goesOn
	})
	return complete && !goesOn && !p.recognized
}

func isSend(n ast.Node) bool { _, ok := n.(*ast.SendStmt); return ok }

// mayFallBack reports whether a chain may have another way to copy. One that
// is only handed its files leaves that to its callers.
func (c *checker) mayFallBack(t *transfer, ch chain) bool {
	opens := func(call *ast.CallExpr) bool {
		results, ok := c.Info.TypeOf(call).(*types.Tuple)
		return ok && results.Len() > 0 && isFile(results.At(0).Type()) || c.role(call) == known.OpenFd
	}
	for i := len(ch) - 1; i >= 0; i-- {
		if has(ch[i].fn, opens) {
			return types.ExprString(t.in) == types.ExprString(t.out) || !c.givesUp(t, ch[max(i-1, 0):], known.EXDEV)
		}
	}
	return true
}
