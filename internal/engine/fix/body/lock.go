package body

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
)

// Checks and work each take the locks that their steps had. So
//
//	c.mu.Lock()
//	closed := c.closed
//	c.in += n
//	c.mu.Unlock()
//
// puts the Lock and the Unlock in both lists. Pruning drops a pair that is left with nothing between.

// locking returns the line of a step that takes or releases a lock, if it is one.
func (s *slicer) locking(st step) (line, bool) {
	n, deferred := ast.Node(st.Stmt), false
	if d, ok := n.(*ast.DeferStmt); ok {
		n, deferred = d.Call, true
	}
	call, fn := s.AsCall(n)
	if effect.LockOpOf(fn) == 0 {
		return line{}, false
	}
	l := s.lineOf(st, s.effects(s.Receiver(call)))
	l.mutex = s.File.Quote(s.Receiver(call))
	i := slices.IndexFunc(s.held, func(other line) bool { return other.mutex == l.mutex })
	// A branch shares the list of held locks with the way around it, so each change makes a copy.
	switch {
	case effect.LockOpOf(fn) == effect.Lock:
		release := l
		release.text = l.mutex + "." + code(strings.Replace(fn.Name(), "Lock", "Unlock", 1)) + "()"
		l.kind, s.held = locks, append(slices.Clip(s.held), release)
	case i < 0: // the caller holds it
		return line{}, false
	case deferred && s.isLoop: // that outlasts the round
		return line{}, false
	case deferred:
		l.kind, s.held = unlocksLater, slices.Clone(s.held)
		s.held[i].text = "" // a return releases it
	default:
		l.kind, s.held = unlocks, slices.Delete(slices.Clone(s.held), i, i+1)
	}
	return l, true
}

// declining returns the line that releases the locks that are held, and forgoes a move.
func (s *slicer) declining() []line {
	var lines []code
	for _, release := range slices.Backward(s.held) {
		lines = append(lines, release.text)
	}
	return []line{{text: edit.Lines(append(lines, s.decline)...), needed: true}}
}
