package fix

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

const moveText = `// A full buffer may mean a backlog, which the kernel can move.
if $1 == len($2) {
$3
}`

// addMove ends each round of a loop with a call of zerocopy.Move. The loop's own code stays, and handles every wait and every error.
func (p *planner) addMove(at stream.Site) (*remedy, *Refusal) {
	l, no := p.readPump(at)
	if no != nil {
		return nil, no
	}
	s := l.slicer()
	sliced, ok := s.run()
	if !ok && s.lockHeld {
		return nil, LockHeld.Of("the loop")
	}
	if !ok || !l.findEndOfRound() {
		return nil, OddLoop.Refuse()
	}
	r := &remedy{counters: sliced.counters, asks: state{}}
	r.Title = "call zerocopy.Move in the loop"
	body, ok := l.moveCode(sliced, r.asks)
	if !ok {
		return nil, OddLoop.Refuse()
	}
	if r.Edits, ok = l.file.InsertBefore(l.pos, edit.Expand(moveText, code(l.n.Name()), l.buffer(), body)); !ok {
		return nil, OddLoop.Refuse()
	}
	p.addRisks(r, sliced, p.copiesAt(at))
	r.risks.add(p.overwritingAt(at)...)
	return r, p.localize(r, l.file)
}

func (l *pump) buffer() code { return l.quote(wholeOf(l.read.Args[0]), nil) }

// findEndOfRound finds the place for the new code: where a round that has gone well is over, and any other has left the loop.
func (l *pump) findEndOfRound() bool {
	write, _ := l.at.FindNode(l.write)
	for c := range write.Enclosing((*ast.BlockStmt)(nil), (*ast.CommClause)(nil)) {
		end, scope := c.Node().End()-1, l.Info.Scopes[c.Node()]
		if clause, ok := c.Node().(*ast.CommClause); ok {
			cases := c.Parent().Node().(*ast.BlockStmt)
			if end = cases.Rbrace; cases.List[len(cases.List)-1] != clause {
				continue
			}
		}
		if scope != nil && l.own.Holds(end) && l.n.Parent().Contains(scope.Pos()) {
			l.scope, l.pos = scope, end
		}
	}
	if last := exit(l.well.steps); last != nil {
		l.scope, l.pos = l.Info.Scopes[l.file.File.File].Innermost(last.Pos()), last.Pos()
	}
	isAfter := func(st step) bool { return st.Pos() > l.pos }
	if l.scope == nil || !l.isVisible(l.n) || slices.ContainsFunc(l.well.steps, isAfter) {
		return false
	}
	for _, e := range []ast.Expr{l.src, l.dst, wholeOf(l.read.Args[0])} {
		if v := l.root(e); v == nil || !l.isVisible(v) {
			return false
		}
	}
	// A Read may fill the buffer, and fail too.
	failed, leaves := l.tail(lastRead, l.read)
	return leaves && !isAfter(*exit(failed))
}

// moveCode returns the checks, the move, the work and what to do on failure. It adds to asks what the checks read.
func (l *pump) moveCode(sliced slice, asks state) (code, bool) {
	reads := state{}
	checks, checksOK := l.well.print(prune(sliced.checks, asks), asks, nil)
	work, workOK := l.well.print(prune(sliced.work, reads), reads, nil)
	onError, errorOK := l.onMoveError()
	if !checksOK || !workOK || !errorOK || !l.isInScope(asks) || !l.isInScope(reads) {
		return "", false
	}
	src := l.quoteEnd(l.read)
	if sliced.tells {
		src = edit.Expand("$io.LimitReader($1, 1<<20)", src) // so that whoever is told can answer in time
	}
	if len(sliced.rooms) > 0 {
		src, checks = beneath, edit.Lines(edit.Expand("var $1 $io.Reader = $2", beneath, src), checks)
	}
	call, err := edit.Expand("$zerocopy.Move($1, $2)", l.quoteEnd(l.write), src), code("_")
	switch {
	case work == "" && onError == "":
		return edit.Lines(checks, "_, _ = "+call), true
	case work == "":
		return edit.Lines(checks, edit.Expand("if _, $1 := $2; $3", l.err, call, onError)), true
	case onError != "":
		onError, err = "if "+onError, l.err
	}
	// Work that does more than add up is done as the rounds would have done it, a buffer at a time.
	if sliced.mindsPieces || sliced.watches || sliced.tells {
		work = l.inPieces(work)
	} else {
		work = edit.Expand("if $1 > 0 {\n$2\n}", l.moved, work)
	}
	return edit.Lines(checks, edit.Expand("$1, $2 := $3", l.moved, err, call), work, onError), true
}

// inPieces returns the loop that does some work for each buffer's worth of a move.
func (l *pump) inPieces(work code) code {
	piece := "$1 := int64(len($2))\nif ${left} < $1 {\n$1 = ${left}\n}\n"
	switch {
	case !strings.Contains(string(work), string(l.moved)):
		piece = ""
	case l.hasBuiltIn(l.pos, "min", "go1.21"):
		piece = "$1 := min(${left}, int64(len($2)))\n"
	}
	return edit.Expand("for ${left} := $1; ${left} > 0; ${left} -= int64(len($2)) {\n"+piece+"$3\n}", l.moved, l.buffer(), work)
}

// onMoveError returns the condition and the body of an if that does what the loop does when Write fails. It is empty if that is nothing.
func (l *pump) onMoveError() (code, bool) {
	failed, leaves := l.tail(writeFails, l.write)
	if leaves && exit(failed).Pos() < l.pos {
		tail, _, ok := l.quoteTail(failed)
		return edit.Expand("$1 != nil {\n$2\n}", l.err, tail), ok
	}
	if len(failed) != 1 {
		return "", false
	}
	assign, ok := failed[0].Stmt.(*ast.AssignStmt)
	return "", !ok || isBlank(assign.Lhs[1])
}

// isInScope reports whether the new code can name those of some places that are variables of the function.
func (l *pump) isInScope(reads state) bool {
	function := edit.Of(topOf(l.at).Node())
	for read := range reads {
		isOuter := function.Holds(read.Pos()) && read.Parent() != nil && read.Parent().Contains(l.loop.Body.Lbrace) && !l.own.Holds(read.Pos())
		if isOuter && !l.isVisible(read.Object) {
			return false
		}
	}
	return true
}
