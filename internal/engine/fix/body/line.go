package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A line is a step as it would stand in new code. It is written only if it is needed, or a line that is written needs it.
type line struct {
	kind   lineKind
	text   code // the statement, or the condition
	needed bool
	broken bool // it cannot be written there, which matters only if it must be

	reads, writes places
	declares      []types.Object
	onlyAdds      bool // it is x += n, of the count

	then, otherwise []line
	isInit          bool // of the next line, if that is written
	sharesInit      bool // the lines after this if may need its init statement too

	assign *ast.AssignStmt // if it only sets the subject's own variables, and then text is only its right side
	mutex  code            // that it locks or unlocks
	room   code            // that it limits a move to
}

type lineKind uint8

const (
	statement lineKind = iota
	condition
	awaits // a condition that is written only if a line needs what it writes
	locks
	unlocks
	unlocksLater // by defer
	limits
	returns
)

func anyNeeded(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool {
		if l.kind == condition && (anyNeeded(l.then) || anyNeeded(l.otherwise)) {
			return true
		}
		return l.needed
	})
}

// lineOf quotes a step, which has the effects e.
func (s *slicer) lineOf(st step, e *effect.Effects) line {
	l := line{reads: s.lessResults(st, e.Reads), writes: e.Writes, isInit: st.isInit}
	for id := range syntax.All[*ast.Ident](st.Stmt) {
		if obj := s.Info.Defs[id]; obj != nil {
			l.declares = append(l.declares, obj)
		}
	}
	q := quoter{slicer: s, at: st}
	assign, ok := st.Stmt.(*ast.AssignStmt)
	if ok && s.setsOnlyOwn(assign) {
		var values []code
		for _, value := range assign.Rhs {
			values = append(values, q.quote(value))
		}
		l.assign, l.text = assign, edit.Join(values, ", ")
	} else {
		l.text = q.quote(st.Stmt)
	}
	if ok && assign.Tok == token.ADD_ASSIGN {
		l.onlyAdds = s.valueIn(st.vars, assign.Rhs[0]) == allBytes && syntax.IsBasic(s.Info.TypeOf(assign.Rhs[0]), types.IsInteger)
	}
	l.broken = q.broken
	return l
}

func (s *slicer) setsOnlyOwn(assign *ast.AssignStmt) bool {
	return syntax.IsPlainAssignment(assign) && !slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return !s.isOwn(e) })
}

// lessResults returns some places without the variables that a [quoter] replaces.
func (s *slicer) lessResults(at step, reads places) places {
	rest := places{}
	for p := range reads {
		if at.vars[p.Object] == unknown && p.Object != s.bytes {
			rest[p] = true
		}
	}
	return rest
}

// ask returns an if with no branches yet, which asks q or its opposite.
func (s *slicer) ask(q question, negated bool) line {
	l := line{kind: condition, reads: s.lessResults(q.at, q.effects.Reads), writes: q.effects.Writes}
	switch ch := q.at.polled(); {
	case ch == nil:
		quoter := quoter{slicer: s, at: q.at}
		l.text = quoter.condition(q.cond, negated, token.LowestPrec)
		l.broken = quoter.broken
	case !q.effects.IsPure():
		l.broken = true
	default: // case <-ctx.Done():
		done, _ := s.AsCall(ch)
		l.text = s.File.Quote(s.Receiver(done)) + ".Err() != nil"
		if negated {
			l.text = s.File.Quote(s.Receiver(done)) + ".Err() == nil"
		}
	}
	return l
}

// A quoter quotes parts of a step, with the results of a move in place of those of the inner call.
type quoter struct {
	*slicer
	at     step
	broken bool // some result has no counterpart where it stands
}

func (q *quoter) quote(n ast.Node) code {
	arguments := map[ast.Node]bool{}
	return q.File.Rewrite(n, func(n ast.Node) (code, bool) {
		e, ok := n.(ast.Expr)
		if !ok {
			return "", false
		}
		if q.isResult(q.at.vars, e) {
			return q.result(e, arguments[e]), true
		}
		switch e := e.(type) {
		case *ast.UnaryExpr:
			q.broken = q.broken || e.Op == token.AND && q.isResult(q.at.vars, e.X)
		case *ast.CallExpr:
			for _, arg := range e.Args {
				arguments[arg] = true
			}
		}
		return "", false
	})
}

// result returns the code for the count or the error of the inner call, in the type that e has.
func (q *quoter) result(e ast.Expr, isArgument bool) code {
	conversion, _ := e.(*ast.CallExpr)
	switch v := q.valueIn(q.at.vars, e); {
	case v != allBytes:
		// A bare nil has no type, so it can only be passed, as in c.record(n, err).
		q.broken = q.broken || v != noError || !isArgument
		return "nil"
	case types.Identical(q.Info.TypeOf(e), types.Typ[types.Int64]):
		return q.count
	case conversion != nil && q.IsConversion(conversion):
		return q.File.Quote(conversion.Fun) + "(" + q.count + ")"
	}
	return code(q.Info.TypeOf(e).Underlying().String()) + "(" + q.count + ")"
}

// condition quotes a condition or its opposite, some of whose operators may have no source.
// It is to stand beside an operator of some precedence.
func (q *quoter) condition(cond ast.Expr, negated bool, precedence int) code {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return q.condition(e.X, !negated, precedence)
		}
	case *ast.BinaryExpr:
		op, isLogical := e.Op, e.Op == token.LAND || e.Op == token.LOR
		if negated && isLogical {
			op = token.LAND + token.LOR - op // De Morgan
		} else if negated {
			op = negation[op]
		}
		operand := func(side ast.Expr) code {
			if isLogical {
				return q.condition(side, negated, op.Precedence())
			}
			return q.quote(side)
		}
		text := operand(e.X) + " " + code(op.String()) + " " + operand(e.Y)
		if op.Precedence() < precedence {
			return "(" + text + ")"
		}
		return text
	}
	if negated {
		return "!" + q.quote(cond)
	}
	return q.quote(cond)
}
