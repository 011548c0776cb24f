package misuse

import (
	"go/ast"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// The part of the check syscall that supposes a short count.

// pageSize is so little that it is moved whole, or not at all.
const pageSize = 4096

// dropsCount returns the call whose count no path acts on, or nil. That is the transfer, or a call that passes its count on.
func (c *checker) dropsCount(t *transfer, ch chain) ast.Node {
	p := c.start(ch)
	asked := p.eval(t.count)
	isSmall := asked.kind == number && asked.n <= pageSize
	if isSmall || t.role == known.Splice && !c.isExactLength(t.count) {
		return nil
	}
	results, offsets := t.succeeding(p)
	w := &countWatcher{checker: c, isFixedSize: asked.kind == number, level: len(ch) - 1}
	// An offset that outlasts the chain tells others how far the call has come.
	w.acts = slices.ContainsFunc(offsets, func(at place) bool { return !p.isLocal(at) })
	if complete := p.explore(results, w.visit); !complete || w.acts || !w.lost {
		return nil
	}
	return ch[w.level].node
}

// isExactLength reports whether a length is that of a file, or what another transfer has moved.
// Any other that is given to splice may be only an upper bound, as when a pipe is emptied.
func (c *checker) isExactLength(length ast.Expr) bool {
	return c.ComesFrom(length, func(e ast.Expr) bool {
		call, ok := e.(*ast.CallExpr)
		return ok && (c.transfer(call) != nil || lastWord(call.Fun) == "Size")
	})
}

// A countWatcher sees what becomes of a transfer's count.
type countWatcher struct {
	*checker
	isFixedSize bool // the transfer is asked for a constant number of bytes
	level       int  // the outermost call of the chain that the count is returned to
	acts        bool // some path does something about it
	lost        bool // some path forgets it, and reports no error
}

func (w *countWatcher) visit(p *path, e event) bool {
	if e.kind == returned && w.returnsError(p.at.fn, e.values) {
		return false
	}
	if e.kind == returned && e.value.tainted {
		w.level = min(w.level, max(len(p.stack)-1, 0))
	}
	w.acts = w.acts || w.actsOnCount(p, e)
	leavesChain := e.kind == returned && len(p.stack) == 0
	ends := e.kind == again || leavesChain || w.isForgotten(p, e)
	w.lost = w.lost || ends
	return !w.acts && !ends
}

func (w *countWatcher) actsOnCount(p *path, e event) bool {
	switch e.kind {
	case branched:
		// "n > 0" alone tells nothing about the rest. But to send a fixed slice and
		// look for the end is a step of a loop, even of one out of sight.
		return e.value.tainted && (e.value.kind != number || w.isFixedSize)
	case called:
		call := e.node.(*ast.CallExpr)
		asksTheFile := w.Role(call) == known.Seek || w.Role(call) == known.Measure
		return asksTheFile || e.value.tainted && !w.prints(call)
	case stored:
		return e.value.tainted && !e.local
	case returned:
		return e.value.tainted && len(p.stack) == 0 // to a caller out of sight
	case again:
		return p.flags.tested // it goes on until the count is zero
	}
	return e.kind == parked
}

// isForgotten reports whether a path has left the function that got the count, and has kept no trace of it.
func (w *countWatcher) isForgotten(p *path, e event) bool {
	for _, v := range p.memory {
		if v.tainted {
			return false
		}
	}
	return !e.value.tainted && !p.flags.tested && len(p.stack) < w.level
}

// returnsError reports whether the last of a function's results is an error that is surely not nil.
func (c *checker) returnsError(fn ast.Node, results []value) bool {
	i := len(results) - 1
	if i < 0 || !syntax.HasMethod(c.Signature(fn).Results().At(i).Type(), "Error") {
		return false
	}
	isErrno := results[i].kind == number && results[i].n != 0
	return results[i].kind == failure || isErrno
}
