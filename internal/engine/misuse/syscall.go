package misuse

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

func init() {
	register((*checker).syscalls, check.Check{
		Name:    "syscall",
		Summary: "a call of sendfile, splice or copy_file_range mishandles one of its results",
		Default: true,
		Order:   80,
	})
}

// A mistake is a way to mishandle a result. Its message has a %s for the system call.
type mistake struct{ message, advice string }

const waitForSocket = "call it in RawConn.Write or Read, and return false on EAGAIN to wait for the socket"

var (
	loopsOnZero = mistake{
		"the loop never ends if %s returns 0, as it does when the source ends early",
		"stop on a count of zero",
	}
	losesRest = mistake{
		"%s may move fewer bytes than it is asked to, and nothing acts on its count, so the rest is lost",
		"call it until all is moved, or use io.Copy",
	}
	spinsOnEAGAIN = mistake{
		"%s is called again at once on EAGAIN, which burns a core while the peer is slow",
		waitForSocket,
	}
	failsOnEAGAIN = mistake{
		"EAGAIN from %s is taken for a failure, but Go's sockets do not block, so it only means that the peer is slow",
		waitForSocket,
	}
	hasNoFallback = mistake{
		"%s has no fallback, so the copy fails with EXDEV between file systems",
		"use io.Copy, which makes the same call and falls back by itself",
	}
)

// syscalls supposes each result that the manual allows a transfer, and reports those that the code gets wrong.
func (c *checker) syscalls() {
	for _, t := range c.transfers() {
		chains := c.chains(t.call)
		for _, ch := range chains {
			c.checkCount(t, ch)
			c.checkOffsets(t, ch)
			c.checkEAGAIN(t, ch)
		}
		mayFallBack := slices.ContainsFunc(chains, func(ch chain) bool { return c.mayFallBack(t, ch) })
		if t.role == known.CopyFileRange && len(chains) > 0 && !mayFallBack {
			c.reportMistake(hasNoFallback, t, chains[0], t.call)
		}
	}
}

// reportMistake reports at a transfer, or at one of the calls that lead to it.
func (c *checker) reportMistake(m mistake, t *transfer, ch chain, at ast.Node) {
	f := check.Finding{At: c.site(at), Message: fmt.Sprintf(m.message, t.name), Advice: m.advice}
	if at != t.call {
		f.Related = c.note(t.call, "the count comes from here")
	} else if len(ch) > 1 {
		f.Related = c.note(ch[len(ch)-2].node, "the result comes back to this call")
	}
	c.report(f)
}

func (c *checker) checkCount(t *transfer, ch chain) {
	if c.canReturnZero(t) && c.spins(t, ch, 0) {
		c.reportMistake(loopsOnZero, t, ch, t.call)
	} else if at := c.dropsCount(t, ch); at != nil {
		c.reportMistake(losesRest, t, ch, at)
	}
}

func (c *checker) checkEAGAIN(t *transfer, ch chain) {
	p := c.start(ch)
	fd := max(p.operand(t.in).fd, p.operand(t.out).fd)
	mayBlock := fd == 0 || t.role == known.CopyFileRange || ch.mayCall(c.hasRole(known.SetsMode))
	switch {
	case mayBlock: // and then there is no EAGAIN
	case c.spins(t, ch, known.EAGAIN):
		c.reportMistake(spinsOnEAGAIN, t, ch, t.call)
	case fd == socket && c.givesUp(t, ch, known.EAGAIN):
		c.reportMistake(failsOnEAGAIN, t, ch, t.call)
	}
}

// canReturnZero reports whether the source can end. A splice from a pipe that the program has just filled cannot,
// so for splice the source must be shown to be something else.
func (c *checker) canReturnZero(t *transfer) bool {
	if t.role != known.Splice || t.inOffset != nil || c.descriptor(t.in) == socket {
		return true
	}
	isElement := func(e ast.Expr) bool { return syntax.Is[*ast.IndexExpr](e) }
	if c.ComesFrom(t.out, isElement) && !c.ComesFrom(t.in, isElement) {
		return true // the pipe is the other end, as in Splice(in, nil, pipe[1], …)
	}
	file := c.fileOf(t.in)
	return file != nil && c.ComesFrom(file, func(e ast.Expr) bool { return c.Model(e) == known.OpenFile })
}

// spins reports whether a result leads back to the call with nothing changed, and so forever.
func (c *checker) spins(t *transfer, ch chain, errno int64) (found bool) {
	c.start(ch).explore(t.failing(errno), func(p *path, e event) bool {
		switch e.kind {
		case branched:
			p.flags.bounded = p.flags.bounded || e.value.kind == symbolic
			mayHaveChanged := e.value.shared && p.flags.opaque
			return e.value.kind != unknown && !mayHaveChanged
		case called:
			// A call may wait for the socket, or react to the zero. Any other only reports progress.
			p.flags.opaque = true
			return errno == 0 && !p.flags.tested && !c.waits(e.node.(*ast.CallExpr))
		case again:
			// A server's loop is meant to go on: it takes new descriptors, or does other work and has no end to reach.
			hasNewEnds := p.eval(t.in).kind == unknown || p.eval(t.out).kind == unknown
			if hasNewEnds || p.flags.opaque && !p.flags.bounded {
				return false
			}
			found = found || p.arrival == p.fingerprint()
			return !found
		}
		return e.kind == stored || e.kind == returned
	})
	return found
}

// givesUp reports whether every path treats an error like any other: none tests for it, tries again or does something else.
func (c *checker) givesUp(t *transfer, ch chain, errno int64) bool {
	p, goesOn := c.start(ch), false
	p.errno = errno
	complete := p.explore(t.failing(errno), func(p *path, e event) bool {
		goesOn = goesOn || c.mayRecover(p, e)
		return !goesOn
	})
	return complete && !goesOn && !p.recognized
}

// mayRecover reports whether an event after a failure may be more than passing the error on.
func (c *checker) mayRecover(p *path, e event) bool {
	switch e.kind {
	case called:
		return !e.value.tainted // one that is given the error only reports it
	case stored:
		return e.value.tainted && !e.local && !syntax.Is[*ast.SendStmt](e.node) // other code may look at it
	case returned:
		if len(p.stack) > 0 || len(e.values) == 0 {
			return false
		}
		// A sentinel or a flag may tell a caller out of sight to find another way.
		last := e.values[len(e.values)-1]
		claimsSuccess := len(e.values) == 1 && last.is(0)
		isFlag := func(v *types.Var) bool { return v.Type() == types.Typ[types.Bool] }
		hasFlag := slices.ContainsFunc(slices.Collect(c.Signature(p.at.fn).Results().Variables()), isFlag)
		return hasFlag || !last.tainted && !claimsSuccess
	}
	return e.kind == parked || e.kind == again
}

// mayFallBack reports whether a chain may have another way to copy. That is asked of the function that
// opens the files, and of its caller. One that is only handed its files leaves it to them.
func (c *checker) mayFallBack(t *transfer, ch chain) bool {
	opens := func(call *ast.CallExpr) bool {
		_, canFail := c.Info.TypeOf(call).(*types.Tuple)
		return canFail && syntax.IsFile(c.firstType(call)) || c.Role(call) == known.OpenFd
	}
	for i, s := range slices.Backward(ch) {
		if syntax.Any(s.fn, opens) {
			isWithinOneFile := types.ExprString(t.in) == types.ExprString(t.out)
			return isWithinOneFile || !c.givesUp(t, ch[max(i-1, 0):], known.EXDEV)
		}
	}
	return true
}
