package fix

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// replaceLoop puts io.Copy in the place of a loop that at most counts.
func (p *planner) replaceLoop(at stream.Site) (*remedy, *Refusal) {
	if slices.ContainsFunc(p.copiesAt(at), func(s *stream.Sighting) bool { return s.InTransfer }) {
		return nil, Recursion.Refuse()
	}
	l, no := p.readPump(at)
	if no != nil {
		return nil, no
	}
	l.scope, l.pos = p.Info.Scopes[l.loop].Parent(), l.loop.Pos()
	sliced, ok := l.slicer().run()
	live := state{}
	work, printed := l.well.print(prune(sliced.work, live), live, nil)
	isPlain := ok && printed && !sliced.skips && !sliced.mindsPieces && !sliced.watches && !sliced.tells && !anyNeeded(sliced.checks)
	if !isPlain || l.loop.Init != nil || !isInList(l.at) || l.file.hasComments(l.own) {
		return nil, OddLoop.Refuse()
	}
	atEnd, _, endOK := l.afterLoop(readEnds, l.read)
	onRead, _, readOK := l.afterLoop(readFails, l.read)
	onWrite, usesErr, writeOK := l.afterLoop(writeFails, l.write)
	if !endOK || !readOK || !writeOK {
		return nil, OddLoop.Refuse()
	}
	r := &remedy{risks: risks{WholeCopy}, evident: work == "" && onRead == onWrite}
	r.Title = "replace the loop by io.Copy"
	call := edit.Expand("$io.CopyBuffer($1, $2, $3)", l.quoteEnd(l.write), l.quoteEnd(l.read), p.quote(l.read.Args[0], nil))
	if decl, ok := l.unusedBuffer(); ok {
		call = edit.Expand("$io.Copy($1, $2)", l.quoteEnd(l.write), l.quoteEnd(l.read))
		r.Edits = append(r.Edits, l.file.Deletion(edit.Of(decl)))
	}
	text := l.copyCode(call, work, onWrite, atEnd, usesErr)
	// A loop that no break leaves may be what ends the function.
	if l.orphans(text) || l.loop.Cond == nil && !contains[*ast.BranchStmt](l.loop) && !endsInReturn(atEnd) {
		return nil, OddLoop.Refuse()
	}
	r.Edits = append(r.Edits, edit.Replace(l.loop, text))
	return r, p.localize(r, l.file)
}

// copyCode returns the statements that stand for a loop.
func (l *pump) copyCode(call, work, onError, atEnd code, usesErr bool) code {
	failed, _ := l.tail(writeFails, l.write)
	leavesOnError := !isBreak(exit(failed))
	branches := edit.Expand("$1 != nil {\n$2\n}", l.err, onError)
	if !leavesOnError && atEnd != "" {
		branches, atEnd = edit.Expand("$1 else {\n$2\n}", branches, atEnd), ""
	}
	ignoresError := !usesErr && (onError == atEnd || onError == "" && !strings.Contains(string(branches), " else "))
	switch {
	case work == "" && ignoresError:
		return edit.Lines("_, _ = "+call, atEnd)
	case work == "":
		return edit.Lines(edit.Expand("if _, $1 := $2; $3", l.err, call, branches), atEnd)
	}
	// A block keeps the new variables to itself.
	return edit.Lines(edit.Expand("{\n$1, $2 := $3\nif $1 > 0 {\n$4\n}\nif $5\n}", l.moved, l.err, call, work, branches), atEnd)
}

// orphans reports whether a variable of the function is used only by parts of the loop that the new code leaves out.
func (l *pump) orphans(text code) bool {
	named := text.Names()
	return l.mentions(l.loop, func(obj types.Object) bool {
		v, ok := obj.(*types.Var)
		if !ok || v.Kind() != types.LocalVar || l.own.Holds(v.Pos()) || named[v.Name()] || v == l.bytes {
			return false
		}
		return !slices.ContainsFunc(l.uses[v], func(use cursor) bool { return !l.at.Contains(use) && !isWritten(use) })
	})
}

func endsInReturn(c code) bool {
	return strings.HasPrefix(string(c[strings.LastIndex(string(c), "\n")+1:]), "return")
}

// afterLoop returns what is to be done in the place of the loop once the copy has had an outcome.
func (l *pump) afterLoop(o outcome, call *ast.CallExpr) (text code, usesErr, ok bool) {
	steps, leaves := l.tail(o, call)
	if !leaves {
		return "", false, false
	}
	if isBreak(exit(steps)) {
		steps = steps[:len(steps)-1]
	}
	// A loop that leaves io.EOF in a variable of the function has no counterpart.
	if assign, isAssign := steps[0].Stmt.(*ast.AssignStmt); isAssign && (!l.isOwn(assign.Lhs[0]) || o == readEnds && !l.isOwn(assign.Lhs[1])) {
		return "", false, false
	}
	if slices.ContainsFunc(steps, func(st step) bool { return contains[*ast.BranchStmt](st.Stmt) }) {
		return "", false, false
	}
	return l.quoteTail(steps)
}

// unusedBuffer returns the statement that makes the buffer, if only the loop uses it.
func (l *pump) unusedBuffer() (ast.Node, bool) {
	v := l.localVar(wholeOf(l.read.Args[0]))
	if v == nil || slices.ContainsFunc(l.uses[v], func(use cursor) bool { return !l.own.Holds(use.Node().Pos()) }) {
		return nil, false
	}
	value, ok := l.valueOf(v)
	if !ok {
		return nil, false
	}
	made := l.asBuiltIn(value.Node().(ast.Expr), "make")
	decl, isAssign := value.Parent().Node().(*ast.AssignStmt)
	isAlone := isAssign && len(decl.Lhs) == 1 && isInList(value.Parent())
	return decl, isAlone && len(made) == 2 && l.constant(made[1]) != nil
}
