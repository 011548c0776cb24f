package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
)

// A quota is a test that depends on how many bytes have passed. If both its sides are linear
// in that number, it can be solved for the most that a move may take and leave the answer as
// it is. With c.used += n as work,
//
//	if c.used+len(p) > c.max { return 0, errFull }
//
// leaves room for c.max - c.used bytes. The program's own code then meets the quota itself.

// A room is how much a move may take.
type room struct {
	size  code
	exact bool // a call is cut short at the quota, so the total is the same however the bytes are cut into calls
}

func isExact(rooms []room) bool {
	return !slices.ContainsFunc(rooms, func(r room) bool { return !slices.Contains(rooms, room{r.size, true}) })
}

// quota returns the checks that keep q false, or true if it is negated, through a move.
func (s *slicer) quota(q question, negated, exact bool) (out slice, ok bool) {
	if q.isSteady() {
		return s.guard(q, negated), q.isAskable()
	}
	switch e := ast.Unparen(q.cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return s.quota(s.question(q.at, e.X), !negated, exact)
		}
	case *ast.BinaryExpr:
		if e.Op != token.LAND && e.Op != token.LOR {
			return s.solve(q, e, negated, exact)
		}
		left, right := s.question(q.at, e.X), s.question(q.at, e.Y)
		either := (e.Op == token.LOR) != negated
		if right.isSteady() && !either {
			left, right = right, left
		}
		if out, ok = s.quota(right, negated, exact); !ok {
			break
		}
		if either {
			first, ok := s.quota(left, negated, exact)
			first.add(out)
			return first, ok
		}
		if left.isSteady() && left.isAskable() { // as in c.max > 0 && c.used >= c.max
			check := s.ask(left, negated)
			check.then = out.checks
			out.checks = []line{check}
			return out, true
		}
	}
	return slice{}, false
}

var negation = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL,
	token.LSS: token.GEQ, token.GEQ: token.LSS,
	token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// solve returns the limit for a comparison.
func (s *slicer) solve(q question, e *ast.BinaryExpr, negated, exact bool) (slice, bool) {
	op := e.Op
	if negated {
		op = negation[op]
	}
	left, leftOK := s.linear(q.at, e.X)
	right, rightOK := s.linear(q.at, e.Y)
	if !leftOK || !rightOK || op == token.NEQ {
		return slice{}, false
	}
	// The gap is what is left until the test holds, and must shrink with each byte.
	gap := right.plus(left.negated())
	if op == token.LSS || op == token.LEQ || op == token.EQL && gap.counter+gap.count > 0 {
		gap = gap.negated()
	}
	if seesThisCall := s.past || gap.count != 0; seesThisCall && op != token.LSS && op != token.GTR {
		gap.less = append(gap.less, "1")
	}
	return s.limitTo(gap, exact)
}

func (s *slicer) limitTo(gap linear, exact bool) (slice, bool) {
	shrinks := func(slope int) bool { return slope == 0 || slope == -1 }
	countsTwice := s.worked && gap.counter != 0 && gap.count != 0
	if !shrinks(gap.counter) || !shrinks(gap.count) || countsTwice {
		return slice{}, false
	}
	size := edit.Join(gap.more, " + ")
	for _, term := range gap.less {
		size += " - " + term
	}
	if size == "" {
		return slice{}, false
	}
	s.limited = true
	check := line{kind: limits, text: s.limit(size), needed: true, reads: gap.reads, room: size}
	return slice{checks: []line{check}, rooms: []room{{size, exact}}}, true
}

// clamp sorts the expression that the inner call gets, or that the parameter is set to: p, or p[:min(len(p), left)].
func (s *slicer) clamp(at step, e ast.Expr) (slice, bool) {
	if s.isLoop || s.object(e) == s.bytes {
		return slice{}, true
	}
	sizes := s.asBuiltIn(s.unconvert(s.prefixSize(e)), "min")
	if len(sizes) != 2 {
		return slice{}, false
	}
	for i, size := range sizes {
		if gap, ok := s.linear(at, sizes[1-i]); ok && s.valueIn(at.vars, size) == allBytes {
			return s.limitTo(gap, true)
		}
	}
	return slice{}, false
}

// clamps reports whether some steps only cut the parameter short.
func (s *slicer) clamps(steps []step) bool {
	if len(steps) != 1 {
		return false
	}
	assign, ok := steps[0].Stmt.(*ast.AssignStmt)
	return ok && s.object(assign.Lhs[0]) == s.bytes && s.prefixSize(assign.Rhs[0]) != nil
}

// prefixSize returns the n of p[:n] or p[0:n], or nil.
func (t *trace) prefixSize(e ast.Expr) ast.Expr {
	part, ok := ast.Unparen(e).(*ast.SliceExpr)
	if !ok || t.target(part.X) != t.bytes || part.Low != nil && !t.isZero(part.Low) {
		return nil
	}
	return part.High
}

// A linear is an integer expression: what it is before a move, and how it grows with each byte.
type linear struct {
	more, less     []code // terms of type int64
	counter, count int    // its slope by way of counters, and by way of this call's own count
	reads          state
}

func (a linear) negated() linear {
	return linear{a.less, a.more, -a.counter, -a.count, a.reads}
}

func (a linear) plus(b linear) linear {
	reads := state{}
	reads.add(a.reads)
	reads.add(b.reads)
	return linear{slices.Concat(a.more, b.more), slices.Concat(a.less, b.less), a.counter + b.counter, a.count + b.count, reads}
}

// A definition is the one step that sets a variable.
type definition struct {
	at     step
	value  ast.Expr // nil if there are more such steps
	locked bool
}

func (s *slicer) define(at step, v types.Object) {
	_, again := s.defs[v]
	def := definition{at: at, locked: len(s.held) > 0}
	if assign, ok := at.Stmt.(*ast.AssignStmt); ok && !again && len(assign.Lhs) == 1 && assign.Tok == token.DEFINE {
		def.value = assign.Rhs[0]
	}
	s.defs[v] = def
}

func (s *slicer) linear(at step, e ast.Expr) (linear, bool) {
	if basic, ok := s.Info.TypeOf(e).Underlying().(*types.Basic); !ok || basic.Info()&types.IsInteger == 0 {
		return linear{}, false
	}
	if s.constant(e) == nil {
		e = s.unconvert(e)
	}
	q := s.question(at, e)
	switch {
	case s.isZero(e):
		return linear{}, true
	case s.valueIn(at.vars, e) == allBytes:
		return linear{count: 1}, true
	case q.isSteady():
		return s.term(q, s.quote(e, nil), 0), q.isAskable()
	}
	if sum, ok := e.(*ast.BinaryExpr); ok && (sum.Op == token.ADD || sum.Op == token.SUB) {
		left, leftOK := s.linear(at, sum.X)
		right, rightOK := s.linear(at, sum.Y)
		if sum.Op == token.SUB {
			right = right.negated()
		}
		return left.plus(right), leftOK && rightOK
	}
	if def := s.defs[s.object(e)]; def.value != nil {
		value, ok := s.linear(def.at, def.value)
		if q.isAskable() {
			return s.term(q, s.quote(e, nil), value.counter), ok
		}
		return value, ok && !def.locked
	}
	counter, now := s.target(e), s.quote(e, nil)
	if call, cell, name := s.atomicCall(e); call != nil {
		counter, now = s.target(cell), s.quote(cell, nil)+".Load()"
		if s.receiverOf(call) == nil {
			now = edit.Expand("$sync/atomic.$1($2)", code(strings.Replace(name, "Add", "Load", 1)), s.quote(cell, nil))
		}
		q.effects = s.effectsOf(s.own, cell)
	}
	return s.term(q, now, s.slopes[counter]), s.slopes[counter] != 0
}

// term returns an expression that is no sum.
func (s *slicer) term(q question, text code, slope int) linear {
	t := s.Info.TypeOf(q.cond)
	_, isSum := q.cond.(*ast.BinaryExpr)
	if _, isLiteral := q.cond.(*ast.BasicLit); isSum || !isLiteral && !types.Identical(t, types.Typ[types.Int64]) {
		text = "int64(" + text + ")"
	}
	return linear{more: []code{text}, counter: slope, reads: q.effects.reads}
}

// atomicCall returns e, the variable that it acts on and its name, if it is an Add or a Load of sync/atomic.
func (x *program) atomicCall(e ast.Node) (_ *ast.CallExpr, cell ast.Expr, name string) {
	call, fn := x.asCall(e)
	if fn == nil || fn.Pkg() == nil || fn.Pkg().Path() != "sync/atomic" {
		return nil, nil, ""
	}
	if !strings.HasPrefix(fn.Name(), "Add") && !strings.HasPrefix(fn.Name(), "Load") {
		return nil, nil, ""
	}
	if cell = x.receiverOf(call); cell == nil {
		cell = call.Args[0]
	}
	return call, cell, fn.Name()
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
			for p := range s.effectsOf(s.own, n).writes {
				changes[p.Object]++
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

// update returns the counter that n adds the count to, or takes it from, and a slope of 1 or -1.
func (s *slicer) update(at step, n ast.Node) (counter types.Object, slope int) {
	var cell, amount ast.Expr
	if call, variable, name := s.atomicCall(n); strings.HasPrefix(name, "Add") {
		cell, amount, slope = variable, call.Args[len(call.Args)-1], 1
	} else if assign, ok := n.(*ast.AssignStmt); ok {
		cell, amount, slope = assign.Lhs[0], assign.Rhs[0], map[token.Token]int{token.ADD_ASSIGN: 1, token.SUB_ASSIGN: -1}[assign.Tok]
	} else {
		return nil, 0
	}
	if minus, ok := s.unconvert(amount).(*ast.UnaryExpr); ok && minus.Op == token.SUB {
		amount, slope = minus.X, -slope
	}
	if s.valueIn(at.vars, amount) != allBytes {
		return nil, 0
	}
	return s.target(cell), slope
}
