package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
)

// A line is a step as it would stand in new code. It is written only if it is needed, or a line that is written needs it.
type line struct {
	kind   lineKind
	text   code // the statement, or the condition
	needed bool
	broken bool // it cannot be written there

	reads, writes state
	declares      []types.Object

	then, otherwise []line
	isInit          bool // of the next line, if that is written
	sharesInit      bool // the lines after this if may need its init statement too

	assign *ast.AssignStmt // if it is one, and then text is only its right side
	mutex  code
	room   code
}

type lineKind uint8

const (
	statement lineKind = iota
	condition
	awaits // a condition that is written only if a line needs what it writes
	locks
	unlocks
	unlocksLater
	limits
	returns
)

func anyNeeded(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool {
		return l.needed || l.kind == condition && (anyNeeded(l.then) || anyNeeded(l.otherwise))
	})
}

// lineOf quotes a step.
func (s *slicer) lineOf(st step, e *effects) line {
	l := line{reads: s.lessResults(st, e.reads), writes: e.writes, isInit: st.isInit}
	for n := range ast.Preorder(st.Stmt) {
		if id, ok := n.(*ast.Ident); ok && s.Info.Defs[id] != nil {
			l.declares = append(l.declares, s.Info.Defs[id])
		}
	}
	assign, ok := st.Stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE && assign.Tok != token.ASSIGN || slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return !s.isOwn(e) }) {
		l.text = s.quoteAt(st, st.Stmt, &l.broken)
		return l
	}
	var values []code
	for _, value := range assign.Rhs {
		values = append(values, s.quoteAt(st, value, &l.broken))
	}
	l.assign, l.text = assign, edit.Join(values, ", ")
	return l
}

func (t *trace) isOwn(e ast.Expr) bool {
	v := t.localVar(e)
	return isBlank(e) || v != nil && t.own.Holds(v.Pos())
}

// lessResults returns some places without the variables that [slicer.quoteAt] replaces.
func (s *slicer) lessResults(at step, reads state) state {
	rest := state{}
	for p := range reads {
		if at.vars[p.Object] == unknown && p.Object != s.bytes {
			rest[p] = true
		}
	}
	return rest
}

// quoteAt quotes a part of a step, with the count of a move in place of that of the inner call.
func (s *slicer) quoteAt(at step, n ast.Node, broken *bool) code {
	arguments := map[ast.Node]bool{}
	return s.quote(n, func(n ast.Node) (code, bool) {
		e, ok := n.(ast.Expr)
		if !ok {
			return "", false
		}
		call, _ := e.(*ast.CallExpr)
		if address, ok := e.(*ast.UnaryExpr); ok && address.Op == token.AND && s.isResult(at.vars, address.X) {
			*broken = true
		}
		switch {
		case !s.isResult(at.vars, e):
			if call != nil {
				for _, arg := range call.Args {
					arguments[arg] = true
				}
			}
			return "", false
		case s.valueIn(at.vars, e) != allBytes:
			*broken = *broken || !arguments[e] || s.valueIn(at.vars, e) != noError
			return "nil", true
		case types.Identical(s.Info.TypeOf(e), types.Typ[types.Int64]):
			return s.count, true
		case call != nil && s.Info.Types[call.Fun].IsType():
			return s.quote(call.Fun, nil) + "(" + s.count + ")", true
		}
		return code(s.Info.TypeOf(e).Underlying().String()) + "(" + s.count + ")", true
	})
}

// ask returns an if with no branches yet, which asks q or its opposite.
func (s *slicer) ask(q question, negated bool) line {
	l := line{kind: condition, reads: s.lessResults(q.at, q.effects.reads), writes: q.effects.writes}
	if ch := q.at.polled(); ch != nil {
		call, _ := s.asCall(ch)
		if l.broken = !q.effects.isPure(); !l.broken {
			l.text = s.quote(s.receiverOf(call), nil) + map[bool]code{false: ".Err() != nil", true: ".Err() == nil"}[negated]
		}
		return l
	}
	l.text = s.quoteTest(q.at, q.cond, negated, token.LowestPrec, &l.broken)
	return l
}

// quoteTest quotes a condition, some of whose operators may have no source. It is to stand beside an operator of some precedence.
func (s *slicer) quoteTest(at step, cond ast.Expr, negated bool, precedence int, broken *bool) code {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return s.quoteTest(at, e.X, !negated, precedence, broken)
		}
	case *ast.BinaryExpr:
		op, logical := e.Op, e.Op == token.LAND || e.Op == token.LOR
		if negated && logical {
			op = token.LAND + token.LOR - op
		} else if negated {
			op = negation[op]
		}
		operand := func(side ast.Expr) code {
			if logical {
				return s.quoteTest(at, side, negated, op.Precedence(), broken)
			}
			return s.quoteAt(at, side, broken)
		}
		text := operand(e.X) + " " + code(op.String()) + " " + operand(e.Y)
		if op.Precedence() < precedence {
			return "(" + text + ")"
		}
		return text
	}
	text := s.quoteAt(at, cond, broken)
	if negated {
		return "!" + text
	}
	return text
}
