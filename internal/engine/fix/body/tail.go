package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A tail is what a loop does when an inner call goes wrong, less what every round does. Its first step makes that call. In
//
//	if _, err := dst.Write(buf[:n]); err != nil {
//		log.Print(err)
//		return err
//	}
//
// the other two are the log and the return. New code does the same with the error of a move, or of io.Copy.
type tail []step

// tail returns the tail for an outcome that begins at a call, or nil if it cannot be followed.
func (l *Loop) tail(o outcome, call *ast.CallExpr) (steps tail) {
	t := l.follow(o)
	if t == nil || t.indexOf(call) < 0 {
		return nil
	}
	for _, st := range t.steps[t.indexOf(call):] {
		isUsual := slices.ContainsFunc(l.well.steps, func(usual step) bool { return usual.Stmt == st.Stmt })
		if st.call == call || !isUsual {
			steps = append(steps, st)
		}
	}
	return steps
}

// leaves reports whether the tail ends the loop.
func (t tail) leaves() bool {
	if exit(t) == nil {
		return false
	}
	jump, isJump := exit(t).Stmt.(*ast.BranchStmt)
	return !isJump || jump.Tok != token.CONTINUE
}

// results returns the left sides that the call's count and error go to. They are nil if it stands alone.
func (t tail) results() (count, err ast.Expr) {
	if assign, ok := t[0].Stmt.(*ast.AssignStmt); ok {
		return assign.Lhs[0], assign.Lhs[1]
	}
	return nil, nil
}

// A tailCode is a tail as it stands in new code.
type tailCode struct {
	text    code
	usesErr bool // it reads the new code's error
	returns bool // it ends in a return statement
}

// quoteTail returns the code of a tail, with the error of the new code in place of that of the inner call.
func (l *Loop) quoteTail(t tail) (out tailCode, ok bool) {
	var lines []code
	if _, err := t.results(); err != nil && !l.isOwn(err) { // the function may look at it after the loop
		if !l.isVisible(l.LocalVar(err)) {
			return out, false
		}
		lines = append(lines, l.File.Quote(err)+" = "+l.err)
	}
	for i, st := range t[1:] {
		if st.isInit && i+2 < len(t) {
			continue // the if has it
		}
		if !st.Pos().IsValid() || st.fork != noFork || st.call != nil {
			return out, false
		}
		text, ok := l.quoteStep(st, t)
		if !ok {
			return out, false
		}
		lines = append(lines, text)
		out.returns = syntax.Is[*ast.ReturnStmt](st.Stmt)
	}
	out.text = edit.Lines(lines...)
	out.usesErr = out.text.Uses(l.err)
	return out, true
}

// quoteStep quotes one step of a tail, and reports whether each of its variables means the same in the new code.
func (l *Loop) quoteStep(st step, t tail) (text code, ok bool) {
	ok = true
	text = l.File.Rewrite(st.Stmt, func(n ast.Node) (code, bool) {
		id, isName := n.(*ast.Ident)
		if !isName || l.LocalVar(id) == nil || l.Info.Defs[id] != nil {
			return "", false
		}
		switch v := l.LocalVar(id); {
		case l.own.Holds(v.Pos()) && st.vars[v] == failure:
			return l.err, true
		case l.own.Holds(v.Pos()): // the tail itself must declare it
			ok = ok && slices.ContainsFunc(t[1:], func(st step) bool { return syntax.SpanOf(st.Stmt).Holds(v.Pos()) })
		default:
			holdsCount := st.vars[v] != unknown && !types.Identical(v.Type(), syntax.ErrorType) // which the new code does not set
			ok = ok && l.isVisible(v) && !holdsCount
		}
		return "", false
	})
	return text, ok
}
