package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// Replace puts io.Copy in the place of a loop that at most counts. What the loop does at the end, and on failure, comes after it.
func (l *Loop) Replace() (*Rewrite, error) {
	l.scope, l.pos = l.Info.Scopes[l.loop].Parent(), l.loop.Pos()
	work, ok := l.onlyCounting()
	canGo := l.loop.Init == nil && syntax.IsInList(l.at) && !l.File.HasComments(l.own) // a label would lose its loop
	if !ok || !canGo || l.mayClearError() {
		return nil, ErrOpaque
	}
	atEnd, endOK := l.afterLoop(readEnds, l.read)
	onRead, readOK := l.afterLoop(readFails, l.read)
	onWrite, writeOK := l.afterLoop(writeFails, l.write)
	if !endOK || !readOK || !writeOK {
		return nil, ErrOpaque
	}
	// io.Copy does not say which side has failed, so both get what the loop does for Write.
	out := &Rewrite{OnlyCopies: work == "" && onRead.text == onWrite.text}
	dst, src := l.quoteEnd(l.write), l.quoteEnd(l.read)
	call := edit.Expand("$io.Copy($1, $2)", dst, src)
	switch decl := l.unusedBuffer(); {
	case l.isOwn(l.buffer()): // it goes with the loop
	case decl != nil:
		out.Edits = append(out.Edits, l.File.Deletion(syntax.SpanOf(decl)))
	default:
		call = edit.Expand("$io.CopyBuffer($1, $2, $3)", dst, src, l.File.Quote(l.read.Args[0]))
	}
	text := l.copyCode(call, work, onWrite, atEnd.text)
	// A function needs no return after a loop that no break leaves.
	mayEndFunc := l.loop.Cond == nil && !syntax.Contains[*ast.BranchStmt](l.loop)
	if l.orphans(text) || mayEndFunc && !atEnd.returns {
		return nil, ErrOpaque
	}
	out.Edits = append(out.Edits, edit.Replace(l.loop, text))
	return out, nil
}

// mayClearError reports whether a Write that goes well sets a variable of the function to nil, which may not be so before the loop.
func (l *Loop) mayClearError() bool {
	v := l.LocalVar(syntax.LastResult(l.At(l.write)))
	if v == nil || l.own.Holds(v.Pos()) {
		return false
	}
	return slices.ContainsFunc(l.Stores(v), func(s syntax.Store) bool {
		startsAsNil := s.Kind == syntax.Initial && v.Kind() == types.ResultVar
		_, isRepeated := syntax.LoopOf(l.at)
		return !startsAsNil && (isRepeated || s.Node.Pos() < l.loop.Pos())
	})
}

// onlyCounting returns the work of a round, if the loop has no other steps, and that work can be done once for all the bytes.
func (l *Loop) onlyCounting() (work code, ok bool) {
	sliced, err := l.slice()
	if err != nil || anyNeeded(sliced.checks) {
		return "", false
	}
	live := places{}
	work, ok = l.print(prune(sliced.work, live), live, nil)
	return work, ok && !sliced.Skips && !sliced.ShowsPieces()
}

// afterLoop returns what is to be done in the place of the loop once the copy has had an outcome.
func (l *Loop) afterLoop(o outcome, call *ast.CallExpr) (tailCode, bool) {
	t := l.tail(o, call)
	if !t.leaves() {
		return tailCode{}, false
	}
	if endsIn(t, token.BREAK) {
		t = t[:len(t)-1]
	}
	// io.Copy has no counterpart to the last count, or to an io.EOF, that is left in a variable of the function.
	if count, err := t.results(); count != nil {
		keepsEOF := o == readEnds && !l.isOwn(err)
		if !l.isOwn(count) || keepsEOF {
			return tailCode{}, false
		}
	}
	if slices.ContainsFunc(t, func(st step) bool { return syntax.Contains[*ast.BranchStmt](st.Stmt) }) {
		return tailCode{}, false
	}
	return l.quoteTail(t)
}

// copyCode returns the statements that stand for a loop.
func (l *Loop) copyCode(call, work code, onError tailCode, atEnd code) code {
	branches := edit.Expand("$1 != nil {\n$2\n}", l.err, onError.text)
	// A handler that ended in a break now falls through, and must not run into what is done at the end.
	needsElse := endsIn(l.tail(writeFails, l.write), token.BREAK) && atEnd != ""
	if needsElse {
		branches, atEnd = edit.Expand("$1 else {\n$2\n}", branches, atEnd), ""
	}
	fallsThrough := onError.text == "" && !needsElse
	ignoresError := !onError.usesErr && (onError.text == atEnd || fallsThrough)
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
// It would then be declared and not used.
func (l *Loop) orphans(text code) bool {
	named := text.Names()
	isReadOutside := func(use syntax.Cursor) bool { return !l.at.Contains(use) && !syntax.IsWritten(use) }
	return l.Mentions(l.loop, func(obj types.Object) bool {
		v, ok := obj.(*types.Var)
		if !ok || v.Kind() != types.LocalVar || l.own.Holds(v.Pos()) {
			return false
		}
		return v != l.bytes && !named[v.Name()] && !slices.ContainsFunc(l.Uses(v), isReadOutside)
	})
}

// unusedBuffer returns the statement buf := make([]byte, constant), if only the loop uses that buffer, or else nil.
func (l *Loop) unusedBuffer() ast.Node {
	v := l.LocalVar(l.buffer())
	value := l.ValueOf(v)
	if value == nil || slices.ContainsFunc(l.Uses(v), func(use syntax.Cursor) bool { return !l.own.Holds(use.Node().Pos()) }) {
		return nil
	}
	if made := l.BuiltInArgs(value, "make"); len(made) != 2 || l.Constant(made[1]) == nil {
		return nil
	}
	decl := l.At(value).Parent()
	if assign, ok := decl.Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && syntax.IsInList(decl) {
		return assign
	}
	return nil
}
