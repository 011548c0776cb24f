package body

import (
	"go/ast"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

const moveText = `// A full buffer may mean a backlog, which the kernel can move.
if $1 == len($2) {
$3
}`

// AddMove ends each round with a call of zerocopy.Move. The loop's own code stays, and handles every wait and every error.
func (l *Loop) AddMove() (*Rewrite, error) {
	sliced, err := l.slice()
	if err != nil {
		return nil, err
	}
	if !l.findEndOfRound() {
		return nil, ErrOpaque
	}
	out := &Rewrite{Traits: sliced.Traits, Asks: places{}, WorkReads: places{}}
	checks, checksOK := l.printInRound(sliced.checks, out.Asks)
	work, workOK := l.printInRound(sliced.work, out.WorkReads)
	onError, errorOK := l.onMoveError()
	if !checksOK || !workOK || !errorOK {
		return nil, ErrOpaque
	}
	text := edit.Expand(moveText, code(l.n.Name()), l.File.Quote(l.buffer()), l.moveCode(&sliced.Traits, checks, work, onError))
	edits, ok := l.File.InsertBefore(l.pos, text)
	if !ok {
		return nil, ErrOpaque
	}
	out.Edits = edits
	return out, nil
}

// findEndOfRound finds the place for the new code: where a round that has gone well is over, and any other has left the loop.
func (l *Loop) findEndOfRound() bool {
	if last := exit(l.well.steps); last != nil { // before its continue
		l.scope, l.pos = l.Info.Scopes[l.File.File].Innermost(last.Pos()), last.Pos()
	} else {
		l.findEndOfBlock()
	}
	isAfter := func(st step) bool { return st.Pos() > l.pos }
	if l.scope == nil || !l.isVisible(l.n) || slices.ContainsFunc(l.well.steps, isAfter) {
		return false
	}
	for _, e := range []ast.Expr{l.Receiver(l.read), l.Receiver(l.write), l.buffer()} {
		if v := l.Root(e); v == nil || !l.isVisible(v) {
			return false
		}
	}
	failed := l.tail(lastRead, l.read)
	return failed.leaves() && !isAfter(*exit(failed))
}

// findEndOfBlock picks the end of the outermost block around the Write in which the count of the Read is still in scope.
func (l *Loop) findEndOfBlock() {
	for c := range l.At(l.write).Enclosing((*ast.BlockStmt)(nil), (*ast.CommClause)(nil)) {
		end, scope := c.Node().End()-1, l.Info.Scopes[c.Node()]
		if clause, ok := c.Node().(*ast.CommClause); ok {
			// Only the last case of a select ends at a brace.
			cases := c.Parent().Node().(*ast.BlockStmt)
			if cases.List[len(cases.List)-1] != clause {
				continue
			}
			end = cases.Rbrace
		}
		if scope != nil && l.own.Holds(end) && l.n.Parent().Contains(scope.Pos()) {
			l.scope, l.pos = scope, end
		}
	}
}

// printInRound prints some lines for the end of a round, and adds to live what they read.
// It fails if a variable of the round hides one that they need from outside the loop.
func (l *Loop) printInRound(lines []line, live places) (code, bool) {
	text, ok := l.print(prune(lines, live), live, nil)
	for read := range live {
		isOuter := syntax.IsLocal(read.Object) && !l.own.Holds(read.Pos()) && read.Parent() != nil
		if isOuter && read.Parent().Contains(l.loop.Body.Lbrace) && !l.isVisible(read.Object) {
			return "", false
		}
	}
	return text, ok
}

// onMoveError returns the condition and the body of an if that does what the loop does when Write fails. It is empty if that is nothing.
func (l *Loop) onMoveError() (code, bool) {
	failed := l.tail(writeFails, l.write)
	if failed.leaves() && exit(failed).Pos() < l.pos {
		handler, ok := l.quoteTail(failed)
		return edit.Expand("$1 != nil {\n$2\n}", l.err, handler.text), ok
	}
	if len(failed) != 1 {
		return "", false
	}
	_, err := failed.results()
	return "", err == nil || syntax.IsBlank(err)
}

// moveCode puts the parts of a move together.
func (l *Loop) moveCode(traits *Traits, checks, work, onError code) code {
	src := l.quoteEnd(l.read)
	if traits.Tells {
		src = edit.Expand("$io.LimitReader($1, 1<<20)", src) // so that whoever is told can answer in time
	}
	if traits.HasQuota() {
		src, checks = Beneath, edit.Lines(edit.Expand("var $1 $io.Reader = $2", Beneath, src), checks)
	}
	call, err := edit.Expand("$zerocopy.Move($1, $2)", l.quoteEnd(l.write), src), code("_")
	switch {
	case work == "" && onError == "":
		return edit.Lines(checks, "_, _ = "+call)
	case work == "":
		return edit.Lines(checks, edit.Expand("if _, $1 := $2; $3", l.err, call, onError))
	case onError != "":
		onError, err = "if "+onError, l.err
	}
	if traits.ShowsPieces() || traits.Reports {
		work = l.inPieces(work)
	} else {
		work = edit.Expand("if $1 > 0 {\n$2\n}", l.moved, work)
	}
	return edit.Lines(checks, edit.Expand("$1, $2 := $3", l.moved, err, call), work, onError)
}

// inPieces returns the loop that does some work as the rounds would have done it: once for each buffer's worth of a move.
func (l *Loop) inPieces(work code) code {
	const head = "for ${left} := $1; ${left} > 0; ${left} -= int64(len($2)) {\n"
	piece := "$1 := int64(len($2))\nif ${left} < $1 {\n$1 = ${left}\n}\n"
	switch {
	case !work.Uses(l.moved):
		piece = ""
	case l.File.HasBuiltIn(l.pos, "min", "go1.21"):
		piece = "$1 := min(${left}, int64(len($2)))\n"
	}
	return edit.Expand(head+piece+"$3\n}", l.moved, l.File.Quote(l.buffer()), work)
}
