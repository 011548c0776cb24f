package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// copyBufferSize is the size of io.Copy's own buffer.
const copyBufferSize = 32 << 10

// copyErr stands for the copy's error until that has a name.
const copyErr = "\x02"

// A rewrite is a loop on its way to becoming a call of io.Copy.
type rewrite struct {
	*pump
	at   cursor
	file *file
	kept map[*types.Var]bool // the variables that the new code reads
}

// replaceLoop plans to replace a loop of Read and Write calls by io.Copy.
func (p *planner) replaceLoop(at stream.Site) (*remedy, *refusal) {
	c, ok := p.cursor(at)
	if !ok || !p.isEditable(p.files[at.Source]) {
		return nil, unsafe
	}
	loop, ok := c.Node().(*ast.ForStmt)
	if !ok || loop.Init != nil || loop.Cond != nil || loop.Post != nil || !isInList(c) || contains[*ast.LabeledStmt](funcOf(c).Node()) {
		return nil, unsafe
	}
	copies := p.sightings.byLoop[p.span(at)]
	if isInTransfer(c) || slices.ContainsFunc(copies, func(s *stream.Sighting) bool { return s.InTransfer }) {
		return nil, unsafe // io.Copy may call that method again
	}
	if !slices.ContainsFunc(copies, func(s *stream.Sighting) bool { return !s.Src.End().Given && !s.Dst.End().Given }) {
		return nil, &refusal{"call io.Copy, unless a caller passes a wrapper whose Read or Write that would go round"}
	}

	w := &rewrite{pump: &pump{index: p.index, loop: loop}, at: c, file: p.files[at.Source], kept: map[*types.Var]bool{}}
	onEOF, onFailure, no := w.exits(w.hasBareEnds(copies))
	if no != nil {
		return nil, no
	}
	r := &remedy{title: "replace the loop by io.Copy", file: w.file, loop: p.span(at)}
	dst, hasWrite := w.owner(w.dst, "Write")
	src, hasRead := w.owner(w.src, "Read")
	call := fmt.Sprintf("%sCopy(%s, %s)", qualifier("io"), dst, src)
	made, size := w.ownBuffer()
	if made.pos.IsValid() {
		if w.kept[w.root(w.buf)] = true; !spanOf(loop).holds(made.pos) {
			r.edits = append(r.edits, w.file.deletion(made))
		}
	} else if w.isBufferUsedLater() {
		return nil, &refusal{"call io.Copy, once nothing reads the buffer after the loop"}
	} else if spanOf(loop).holds(w.root(w.buf).Pos()) {
		return nil, unsafe
	} else {
		buf := w.quote(w.buf)
		if _, ok := w.Info.TypeOf(w.buf).Underlying().(*types.Slice); !ok {
			buf += "[:]"
		}
		call = fmt.Sprintf("%sCopyBuffer(%s, %s, %s)", qualifier("io"), dst, src, buf)
	}
	if (size == nil || !p.isInt(size, copyBufferSize)) && slices.ContainsFunc(copies, mindsBuffer) {
		return nil, &refusal{"call io.Copy wherever the size of each Write does not matter"}
	}
	text, ok := w.statements(call, onEOF, onFailure)
	if !ok || !hasRead || !hasWrite || !p.canSay(text, loop.Pos()) || w.leavesUnused(made) {
		return nil, unsafe
	}
	r.edits = append(r.edits, edit{spanOf(loop), text})
	return r, nil
}

// owner returns e, or the embedded field from which it has a method. That is the stream that the simulator has judged.
func (w *rewrite) owner(e ast.Expr, method string) (code, bool) {
	text, t := w.quote(e), w.Info.TypeOf(e)
	_, fields := promotion(t, method)
	for _, field := range fields {
		if !field.Exported() && field.Pkg() != w.Types {
			return text, field.Pkg().Path() == "net" && hasMethod(t, method)
		}
		text, t = text+code("."+field.Name()), field.Type()
	}
	return text, hasMethod(t, method)
}

// mindsBuffer reports whether a copy may depend on the size of its buffer. A connection of an unknown network may carry packets.
func mindsBuffer(s *stream.Sighting) bool {
	return slices.ContainsFunc(sides[:], func(side stream.Side) bool {
		end := s.On(side).End()
		return end.Kind == stream.Unknown || end.IsConn && !end.Served || mindsSizes(s.On(side))
	})
}

// hasBareEnds reports, by side, whether the loop only ever gets files and sockets.
func (w *rewrite) hasBareEnds(copies []*stream.Sighting) (bare [2]bool) {
	for _, side := range sides {
		bare[side] = !slices.ContainsFunc(copies, func(s *stream.Sighting) bool { return !isBare(s.On(side)) })
	}
	return bare
}

// exits returns the two ways in which the loop ends, if it is otherwise the same as io.Copy.
func (w *rewrite) exits(bare [2]bool) (onEOF, onFailure *round, no *refusal) {
	more := w.run(event{all, noError, all, noError})
	onEOF = w.run(event{none, endOfFile, none, noError})
	onFailure = w.run(event{none, failure, none, noError})
	if more == nil || onEOF == nil || onFailure == nil || !more.wrote || more.exit != token.CONTINUE || w.add != nil && !more.adds ||
		onEOF.exit == token.CONTINUE || onFailure.exit == token.CONTINUE {
		return nil, nil, unsafe
	}
	if (onEOF.wrote || onFailure.wrote) && !bare[stream.Destination] {
		return nil, nil, unsafe // an empty Write may send a header
	}
	if slices.ContainsFunc(more.outer, func(v *types.Var) bool { return onEOF.vars[v] == unknown || onFailure.vars[v] == unknown }) {
		return nil, nil, unsafe // what it holds at the end depends on whether there were any bytes
	}
	for _, written := range []value{none, fewer} {
		if r := w.run(event{all, noError, written, failure}); r == nil || r.exit == token.CONTINUE {
			return nil, nil, unsafe
		} else if !w.endAlike(r, onFailure) {
			return nil, nil, &refusal{"call io.Copy, if a failed Read and a failed Write can be handled alike"}
		}
	}
	if bare[stream.Source] {
		return onEOF, onFailure, nil
	}
	// Other readers may return nothing, or their last bytes along with an error.
	if idle := w.run(event{none, noError, none, noError}); idle == nil || idle.exit != token.CONTINUE {
		return nil, nil, unsafe
	}
	for _, end := range []*round{onEOF, onFailure} {
		if r := w.run(event{all, end.readErr, all, noError}); r == nil || !r.wrote || r.adds != more.adds || !w.endAlike(r, end) {
			return nil, nil, unsafe
		}
	}
	return onEOF, onFailure, nil
}

func (w *rewrite) endAlike(a, b *round) bool {
	x, okA := w.ending(a)
	y, okB := w.ending(b)
	return okA && okB && a.exit == b.exit && slices.Equal(x, y)
}

// ending returns the statements that leave things as a round does.
func (w *rewrite) ending(r *round) (lines []code, ok bool) {
	ok = true
	say := func(held value) code {
		ok = ok && held != unknown && held < none
		return map[value]code{noError: "nil", endOfFile: code(qualifier("io") + "EOF"), failure: copyErr}[held]
	}
	for _, v := range r.outer {
		if w.isSeenAfter(v, r) {
			lines = append(lines, code(v.Name()+" = ")+say(r.vars[v]))
			ok = ok && w.lookup(v.Name(), w.loop.Pos()) == v
		}
	}
	for _, s := range r.tail {
		lines = append(lines, w.index.quote(s, func(n ast.Node) (code, bool) {
			id, isName := n.(*ast.Ident)
			if !isName || w.Info.Uses[id] == nil {
				return "", false
			}
			v := w.localVar(id)
			if held, set := r.vars[v]; set {
				// nil has no type, and no methods.
				ret, returns := s.(*ast.ReturnStmt)
				ok = ok && (held != noError || returns && slices.Contains(ret.Results, ast.Expr(id)))
				return say(held), true
			}
			ok = ok && !spanOf(w.loop).holds(w.Info.Uses[id].Pos()) && (v == nil || v != w.root(w.buf) || w.localVar(w.buf) == nil)
			w.kept[v] = true
			return "", false
		}))
	}
	return lines, ok
}

// isSeenAfter reports whether anything may read what a round leaves in a variable from outside the loop.
func (w *rewrite) isSeenAfter(v *types.Var, r *round) bool {
	def := w.defs[v]
	if r.exit == token.RETURN && v.Kind() == types.ResultVar {
		ret, ok := r.tail[len(r.tail)-1].(*ast.ReturnStmt)
		return !ok || len(ret.Results) == 0
	}
	_, again := loopOf(w.at.Parent())
	return v.Kind() == types.ResultVar || funcOf(def) != funcOf(w.at) || slices.ContainsFunc(w.uses[v], func(use cursor) bool {
		pos := use.Node().Pos()
		later := r.exit == token.BREAK && (pos >= w.loop.End() || again && pos < w.loop.Pos())
		return later || funcOf(use) != funcOf(def) || isAddressed(use)
	})
}

func (w *rewrite) quote(e ast.Expr) code {
	w.kept[w.root(e)] = true
	return w.index.quote(e, nil)
}

// statements returns the code that takes the loop's place.
func (w *rewrite) statements(call string, onEOF, onFailure *round) (code, bool) {
	failed, ok := w.ending(onFailure)
	ended, okEOF := w.ending(onEOF)
	if !ok || !okEOF || onEOF.exit == token.RETURN && !contains[*ast.ReturnStmt](onEOF.tail[len(onEOF.tail)-1]) {
		return "", false
	}
	scope := w.Info.Scopes[w.loop].Parent()
	words := strings.FieldsFunc(fmt.Sprint(failed, ended), func(r rune) bool { return !token.IsIdentifier("x" + string(r)) })
	taken := func(name string) bool {
		return slices.Contains(words, name) || w.add != nil && (scope.Lookup(name) != nil || w.lookup(name, w.loop.Pos()) != nil)
	}
	// The error may hide only a variable that the new code does not need.
	err := fresh(taken, "err", "copyErr")

	alike := slices.Equal(failed, ended) && onEOF.exit == onFailure.exit
	if body, ok := w.at.Parent().Node().(*ast.BlockStmt); ok && w.at.Parent().Parent() == funcOf(w.at) && body.List[len(body.List)-1] == w.loop {
		if len(ended) > 0 && ended[len(ended)-1] == "return" && !hasResults(funcOf(w.at)) {
			ended = ended[:len(ended)-1]
		}
	}

	var lines []code
	for _, comment := range w.file.comments(spanOf(w.loop)) {
		if !slices.ContainsFunc(slices.Concat(onEOF.tail, onFailure.tail), func(s ast.Stmt) bool { return spanOf(s).holds(comment.Pos()) }) {
			lines = append(lines, code(comment.Text))
		}
	}
	line := func(format string, args ...any) { lines = append(lines, code(fmt.Sprintf(format, args...))) }
	if alike {
		err = "_"
	}
	test := fmt.Sprintf("_, %s := %s; %[1]s != nil", err, call)
	if w.add != nil {
		n := fresh(taken, "n", "copied")
		total, ok := w.addTotal(n)
		if !ok {
			return "", false
		}
		line("%s, %s := %s", n, err, call)
		lines, test = append(lines, total), err+" != nil"
	} else if alike {
		line("_, _ = %s", call)
	}
	block := func(body []code) {
		for _, s := range body {
			line("\t%s", strings.ReplaceAll(string(s), copyErr, err))
		}
	}
	if !alike {
		line("if %s {", test)
		if block(failed); onFailure.exit == token.BREAK && len(ended) > 0 {
			line("} else {")
			block(ended)
			ended = nil
		}
		line("}")
	}
	indent := w.file.source(span{w.file.lineAround(spanOf(w.loop)).pos, w.loop.Pos()})
	if strings.TrimSpace(indent) != "" {
		return "", false
	}
	text := lines[0]
	for _, s := range slices.Concat(lines[1:], ended) {
		text += code("\n"+indent) + s
	}
	return text, true
}

func hasResults(fn cursor) bool {
	for t := range fn.Preorder((*ast.FuncType)(nil)) {
		return t.Node().(*ast.FuncType).Results != nil
	}
	return false
}

// addTotal returns the statement that adds the copy's count n to the loop's total, if only this function can read that.
func (w *rewrite) addTotal(n string) (code, bool) {
	total := w.localVar(w.add.Lhs[0])
	if total == nil || spanOf(w.loop).holds(total.Pos()) || slices.ContainsFunc(w.uses[total], func(use cursor) bool {
		_, deferred := launcher(funcOf(use)).(*ast.DeferStmt)
		return isAddressed(use) || funcOf(use) != funcOf(w.at) && !deferred
	}) {
		return "", false
	}
	sum := code(n)
	if _, conversion := w.unconvert(w.add.Rhs[0]); conversion == nil {
		sum = "int(" + sum + ")"
	} else if !types.Identical(total.Type(), types.Typ[types.Int64]) {
		sum = w.index.quote(conversion, nil) + "(" + sum + ")"
	}
	return code(total.Name()+" += ") + sum, true
}

// ownBuffer returns the statement that makes the loop's buffer, if nothing else uses that, and its size if that is in sight.
func (w *rewrite) ownBuffer() (made span, size ast.Expr) {
	buf := w.localVar(w.buf)
	def, ok := w.defs[buf]
	if !ok || buf.Kind() != types.LocalVar {
		return span{}, nil
	}
	last, _ := def.Parent().LastChild()
	stmt, sole := w.soleStatement(last)
	switch e := last.Node().(type) {
	case *ast.ArrayType:
		size = e.Len
	case *ast.CallExpr:
		if w.object(e.Fun) == types.Universe.Lookup("make") && len(e.Args) == 2 {
			size = e.Args[1]
		}
	}
	if !sole || size == nil || !w.isStable(buf) {
		return span{}, nil
	}
	if w.constant(size) == nil || slices.ContainsFunc(w.uses[buf], func(use cursor) bool { return !spanOf(w.loop).holds(use.Node().Pos()) }) {
		return span{}, size
	}
	return spanOf(stmt.Node()), size
}

// isBufferUsedLater reports whether the function may look at what the loop leaves in its buffer.
func (w *rewrite) isBufferUsedLater() bool {
	root := w.root(w.buf)
	obj := w.object(w.buf)
	if obj == nil {
		obj = root
	}
	return slices.ContainsFunc(w.uses[obj], func(use cursor) bool {
		if use.Node().Pos() < w.loop.End() || topOf(use) != topOf(w.at) {
			return false
		}
		c := whole(use)
		if kindOf(c) == edge.SliceExpr_X || isAddressed(c) {
			c = c.Parent()
		}
		_, fn := w.asCall(c.Parent().Node())
		_, inLoop := loopOf(c)
		return fn == nil || fn.Name() != "Put" && fn.Name() != "Read" && (fn.Name() != "Write" || !inLoop)
	})
}

// leavesUnused reports whether the rewrite would take away the last use of a variable.
func (w *rewrite) leavesUnused(deleted span) bool {
	return w.mentions(w.loop, func(obj types.Object) bool {
		v, ok := obj.(*types.Var)
		if !ok || v.Kind() != types.LocalVar || w.kept[v] || spanOf(w.loop).holds(v.Pos()) {
			return false
		}
		return !slices.ContainsFunc(w.uses[v], func(use cursor) bool {
			pos := use.Node().Pos()
			return !spanOf(w.loop).holds(pos) && !deleted.holds(pos) && !isWritten(use)
		})
	})
}
