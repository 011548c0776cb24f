package fix

import (
	"go/ast"
	"go/token"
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
	pos, found := l.endOfRound()
	if !ok || !found {
		return nil, OddLoop.Refuse()
	}
	body, ok := l.moveCode(sliced, pos)
	if !ok {
		return nil, OddLoop.Refuse()
	}
	text := edit.Expand(moveText, code(l.n.Name()), p.quote(wholeOf(l.read.Args[0]), nil), body)
	r := new(remedy)
	r.Title = "call zerocopy.Move in the loop"
	if r.Edits, ok = l.file.InsertBefore(pos, text); !ok {
		return nil, OddLoop.Refuse()
	}
	// A move is counted as a whole, however the rounds would have been.
	if sliced.mindsPieces {
		r.risks.add(Pieces)
	}
	p.addRisks(r, sliced, nil)
	for _, s := range p.copiesAt(at) {
		r.risks.add(p.overwriting(s)...)
	}
	return r, p.localize(r, l.file)
}

// endOfRound returns where a round that has gone well is over, and any other has left the loop.
func (l *pump) endOfRound() (token.Pos, bool) {
	write, _ := l.at.FindNode(l.write)
	var pos token.Pos
	for c := range write.Enclosing((*ast.BlockStmt)(nil)) {
		if end := c.Node().(*ast.BlockStmt).Rbrace; l.own.Holds(end) && l.lookup(l.n.Name(), end) == l.n {
			pos = end
		}
	}
	if last := exit(l.well.steps); last != nil {
		pos = last.Pos()
	}
	isAfter := func(st step) bool { return st.Pos() > pos }
	if !pos.IsValid() || l.lookup(l.n.Name(), pos) != l.n || slices.ContainsFunc(l.well.steps, isAfter) {
		return pos, false
	}
	for _, e := range []ast.Expr{l.src, l.dst, wholeOf(l.read.Args[0])} {
		if v := l.root(e); v == nil || l.lookup(v.Name(), pos) != v {
			return pos, false
		}
	}
	// A Read may fill the buffer, and fail too.
	failed, leaves := l.tail(lastRead, l.read)
	return pos, leaves && !isAfter(*exit(failed))
}

func (l *pump) moveCode(sliced slice, pos token.Pos) (code, bool) {
	live := state{}
	checks, checksOK := l.well.print(prune(sliced.checks, live), live, nil)
	inScope := l.isInScope(live, pos)
	live = state{}
	work, workOK := l.well.print(prune(sliced.work, live), live, nil)
	if !checksOK || !workOK || !inScope || !l.isInScope(live, pos) {
		return "", false
	}
	onError, errName := code(""), code("_")
	switch failed, leaves := l.tail(writeFails, l.write); {
	case leaves && exit(failed).Pos() < pos:
		tail, _, ok := l.quoteTail(failed, pos)
		if !ok {
			return "", false
		}
		onError, errName = edit.Expand("$1 != nil {\n$2\n}", moveErr, tail), moveErr
	case len(failed) != 1 || !l.ignoresError(failed[0]):
		return "", false
	}

	src := l.quoteEnd(l.read)
	if len(sliced.rooms) > 0 {
		src, checks = beneath, edit.Lines(edit.Expand("var $1 $io.Reader = $2", beneath, src), checks)
	}
	call := edit.Expand("$zerocopy.Move($1, $2)", l.quoteEnd(l.write), src)
	switch {
	case work == "" && onError == "":
		return edit.Lines(checks, "_, _ = "+call), true
	case work == "":
		return edit.Lines(checks, edit.Expand("if _, $1 := $2; $3", errName, call, onError)), true
	case onError != "":
		onError = "if " + onError
	}
	return edit.Lines(checks, edit.Expand("$1, $2 := $3\nif $1 > 0 {\n$4\n}", moved, errName, call, work), onError), true
}

// isInScope reports whether the variables of the function that some lines read have their names at pos.
func (l *pump) isInScope(live state, pos token.Pos) bool {
	function := edit.Of(topOf(l.at).Node())
	for read := range live {
		if function.Holds(read.Pos()) && !l.own.Holds(read.Pos()) && read.Parent() != nil && l.lookup(read.Name(), pos) != read.Object {
			return false
		}
	}
	return true
}

func (l *pump) ignoresError(call step) bool {
	assign, ok := call.Stmt.(*ast.AssignStmt)
	return !ok || isBlank(assign.Lhs[1])
}

// replaceLoop puts io.Copy in the place of a loop that at most counts.
func (p *planner) replaceLoop(at stream.Site) (*remedy, *Refusal) {
	if slices.ContainsFunc(p.copiesAt(at), func(s *stream.Sighting) bool { return s.InTransfer }) {
		return nil, Recursion.Refuse()
	}
	l, no := p.readPump(at)
	if no != nil {
		return nil, no
	}
	sliced, ok := l.slicer().run()
	live := state{}
	work, printed := l.well.print(prune(sliced.work, live), live, nil)
	isPlain := ok && printed && !sliced.skips && !sliced.mindsPieces && !anyNeeded(sliced.checks)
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
	r.Edits = append(r.Edits, edit.Replace(l.loop, copyCode(call, work, onWrite, atEnd, usesErr)))
	return r, p.localize(r, l.file)
}

// copyCode returns the statements that stand for a loop.
func copyCode(call, work, onError, atEnd code, usesErr bool) code {
	branches := edit.Expand("$1 != nil {\n$2\n}", moveErr, onError)
	if !endsInReturn(onError) && atEnd != "" {
		branches, atEnd = edit.Expand("$1 else {\n$2\n}", branches, atEnd), ""
	}
	ignoresError := !usesErr && (onError == atEnd || onError == "" && !strings.Contains(string(branches), " else "))
	switch {
	case work == "" && ignoresError:
		return edit.Lines("_, _ = "+call, atEnd)
	case work == "":
		return edit.Lines(edit.Expand("if _, $1 := $2; $3", moveErr, call, branches), atEnd)
	}
	// A block keeps the new variables to itself.
	return edit.Lines(edit.Expand("{\n$1, $2 := $3\nif $1 > 0 {\n$4\n}\nif $5\n}", moved, moveErr, call, work, branches), atEnd)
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
	return l.quoteTail(steps, l.loop.Pos())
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
