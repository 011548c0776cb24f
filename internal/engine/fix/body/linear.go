package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A linear is an integer expression: what it is before a move, and how it grows with each byte.
// With c.used += n as work, c.max - c.used - len(p) is
//
//	linear{more: {"c.max"}, less: {"c.used"}, counter: -1, count: -1}
type linear struct {
	more, less     []code // terms of type int64
	counter, count int    // its slope by way of counters, and by way of this call's own count
	reads          places
}

func (a linear) negated() linear {
	return linear{a.less, a.more, -a.counter, -a.count, a.reads}
}

func (a linear) plus(b linear) linear {
	reads := places{}
	reads.Add(a.reads)
	reads.Add(b.reads)
	return linear{slices.Concat(a.more, b.more), slices.Concat(a.less, b.less), a.counter + b.counter, a.count + b.count, reads}
}

// A definition is the one step that sets one of the subject's own variables.
type definition struct {
	at     step
	value  ast.Expr // nil if there are more such steps
	locked bool

	isClamped bool // it is the length of a loop's buffer, or else what is left of a quota
}

func (s *slicer) define(at step, v types.Object) {
	def := definition{at: at, locked: len(s.held) > 0}
	assign, ok := at.Stmt.(*ast.AssignStmt)
	declaresOne := ok && len(assign.Lhs) == 1 && assign.Tok == token.DEFINE
	if _, again := s.defs[v]; declaresOne && !again {
		def.value = assign.Rhs[0]
	}
	s.defs[v] = def
}

// linear returns e as a linear, if it is one.
func (s *slicer) linear(at step, e ast.Expr) (linear, bool) {
	if !syntax.IsBasic(s.Info.TypeOf(e), types.IsInteger) {
		return linear{}, false
	}
	if s.Constant(e) == nil {
		e = s.Unconvert(e)
	}
	q := s.question(at, e)
	switch {
	case s.IsZero(e):
		return linear{}, true
	case s.valueIn(at.vars, e) == allBytes:
		return linear{count: 1}, true
	case q.isSteady():
		return s.term(q, s.File.Quote(e), 0), q.isAskable()
	}
	if sum, ok := e.(*ast.BinaryExpr); ok && (sum.Op == token.ADD || sum.Op == token.SUB) {
		left, leftOK := s.linear(at, sum.X)
		right, rightOK := s.linear(at, sum.Y)
		if sum.Op == token.SUB {
			right = right.negated()
		}
		return left.plus(right), leftOK && rightOK
	}
	if def := s.defs[s.Object(e)]; def.value != nil { // left := c.max - c.used
		value, ok := s.linear(def.at, def.value)
		if q.isAskable() {
			return s.term(q, s.File.Quote(e), value.counter), ok
		}
		return value, ok && !def.locked // its terms would be read outside the lock
	}
	return s.counter(q)
}

// counter returns the linear of a variable that the work moves by the count, or of an atomic operation on one.
func (s *slicer) counter(q question) (linear, bool) {
	cell, now := q.cond, s.File.Quote(q.cond)
	if op, ok := s.asAtomic(q.cond); ok { // a check must only load what the original adds to
		cell, now = op.cell, s.File.Quote(op.cell)+".Load()"
		if op.suffix != "" {
			now = edit.Expand("$sync/atomic.Load$1($2)", code(op.suffix), s.File.Quote(op.cell))
		}
		q.effects = s.effects(op.cell)
	}
	slope := s.slopes[s.Target(cell)]
	return s.term(q, now, slope), slope != 0
}

// term returns the linear of one operand, whose code is text.
func (s *slicer) term(q question, text code, slope int) linear {
	isInt64 := syntax.Is[*ast.BasicLit](q.cond) || types.Identical(s.Info.TypeOf(q.cond), types.Typ[types.Int64])
	if !isInt64 || syntax.Is[*ast.BinaryExpr](q.cond) { // the conversion serves as parentheses too
		text = "int64(" + text + ")"
	}
	return linear{more: []code{text}, counter: slope, reads: q.effects.Reads}
}

// An atomicOp is an Add or a Load of sync/atomic.
type atomicOp struct {
	cell   ast.Expr // the receiver, or the pointer that a function is given
	amount ast.Expr // nil for a Load
	suffix string   // the Int64 of AddInt64; empty for a method
}

func (r *Reader) asAtomic(n ast.Node) (op atomicOp, ok bool) {
	call, fn := r.AsCall(n)
	if fn == nil || !syntax.IsFrom(fn, "sync/atomic") {
		return op, false
	}
	op.cell = r.Operands(call)[0]
	if suffix, ok := strings.CutPrefix(fn.Name(), "Add"); ok {
		op.suffix, op.amount = suffix, call.Args[len(call.Args)-1]
		return op, true
	}
	op.suffix, ok = strings.CutPrefix(fn.Name(), "Load")
	return op, ok
}

// slopesOf returns how each counter grows with a byte. It leaves out one that is changed in any other way, or twice.
func (s *slicer) slopesOf(steps []step) map[types.Object]int {
	slopes, changes := map[types.Object]int{}, map[types.Object]int{}
	var visit func([]step)
	visit = func(steps []step) {
		for _, st := range steps {
			n := ast.Node(st.Stmt)
			if st.cond != nil {
				n = st.cond
			}
			writes := s.effects(n).Writes
			for p := range writes {
				if !p.Contents || !writes[effect.Place{Object: p.Object}] { // a variable and its contents count once
					changes[p.Object]++
				}
			}
			for part := range ast.Preorder(n) {
				if counter, slope := s.update(st, part); slope != 0 {
					slopes[counter] = slope
				}
			}
			for _, branch := range [][]step{st.then, st.otherwise} {
				if exit(branch) == nil {
					visit(branch)
				}
			}
		}
	}
	visit(steps)
	for counter := range slopes {
		if changes[counter] != 1 {
			delete(slopes, counter)
		}
	}
	return slopes
}

// update returns the counter that n adds the count to, or takes it from, and a slope of 1 or -1. That is 0 for any other node.
func (s *slicer) update(at step, n ast.Node) (counter types.Object, slope int) {
	var cell, amount ast.Expr
	if op, ok := s.asAtomic(n); ok {
		cell, amount, slope = op.cell, op.amount, 1
	} else if assign, ok := n.(*ast.AssignStmt); ok {
		cell, amount = assign.Lhs[0], assign.Rhs[0]
		slope = map[token.Token]int{token.ADD_ASSIGN: 1, token.SUB_ASSIGN: -1}[assign.Tok]
	}
	if minus, ok := s.Unconvert(amount).(*ast.UnaryExpr); ok && minus.Op == token.SUB {
		amount, slope = minus.X, -slope
	}
	if amount == nil || s.valueIn(at.vars, amount) != allBytes {
		return nil, 0
	}
	return s.Target(cell), slope
}
