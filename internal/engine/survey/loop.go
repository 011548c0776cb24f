package survey

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/edit"
	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// copyBufferSize is the size of io.Copy's own buffer.
const copyBufferSize = 32 << 10

// A rewrite is a loop on its way to becoming a call of io.Copy.
type rewrite struct {
	*pump
	at   cursor
	file *file
	kept map[*types.Var]bool // the variables that the new code reads

	risks remedy.Risk
}

// ReplaceLoop implements [remedy.Source]. It replaces a loop of Read and Write calls by
// io.Copy, or by a loop of slices if it has other work that must keep pace with the bytes.
func (x *Program) ReplaceLoop(at stream.Site, copies []*stream.Sighting) (*remedy.Remedy, *remedy.Refusal) {
	c, f, no := x.open(at)
	if no != nil {
		return nil, no
	}
	odd := remedy.OddLoop.Refuse()
	loop, ok := c.Node().(*ast.ForStmt)
	if !ok || loop.Init != nil || loop.Cond != nil || loop.Post != nil || !isInList(c) || contains[*ast.LabeledStmt](funcOf(c).Node()) {
		return nil, odd
	}
	if isInTransfer(c) {
		return nil, remedy.Recursion.Refuse()
	}
	w := &rewrite{pump: &pump{Program: x, loop: loop, counts: map[*types.Var]bool{}}, at: c, file: f, kept: map[*types.Var]bool{}}
	onEOF, onFailure, ok := w.exits(w.hasBareEnds(copies))
	if !ok {
		return nil, odd
	}
	if !slices.ContainsFunc(copies, func(s *stream.Sighting) bool { return !s.Src.End().Given && !s.Dst.End().Given }) {
		w.risks |= remedy.GoesRound // its ends come only from callers out of sight
	}
	if w.mayChange(w.src) || w.mayChange(w.dst) {
		w.risks |= remedy.Branches
	}
	r := &remedy.Remedy{Title: "replace the loop by io.Copy", File: f.Tok.Name(), Loop: spanOf(loop), Sliced: len(w.work) > 0 || w.add != nil && !w.hasOwnTotal()}
	dst, hasWrite := w.owner(w.dst, "Write")
	src, hasRead := w.owner(w.src, "Read")
	if r.Sliced {
		w.risks, src = w.risks|remedy.Lags, edit.Code("$io.LimitReader($1, ${sliceSize})", src)
	}
	call := edit.Code("$io.Copy($1, $2)", dst, src)
	made, size := w.ownBuffer()
	switch {
	case made.Pos.IsValid():
		if w.kept[w.root(w.buf)] = true; !spanOf(loop).Holds(made.Pos) && w.guards == nil {
			r.Edits = append(r.Edits, f.Deletion(made))
		}
	case w.isBufferUsedLater() || spanOf(loop).Holds(w.root(w.buf).Pos()):
		return nil, odd
	default:
		buf := w.quote(w.buf)
		if _, ok := w.info.TypeOf(w.buf).Underlying().(*types.Slice); !ok {
			buf += "[:]"
		}
		call = edit.Code("$io.CopyBuffer($1, $2, $3)", dst, src, buf)
	}
	for _, s := range copies {
		switch {
		case size != nil && x.isInt(size, copyBufferSize) && !r.Sliced:
		case remedy.IsPacketSocket(s.Dst.End()) && isBare(s.Src) || remedy.IsPacketSocket(s.Src.End()) && made.Pos.IsValid():
			return nil, remedy.KeepsSizes.Of(s.At.String())
		case remedy.MindsSizes(s.Src) || remedy.MindsSizes(s.Dst) || mayCarryPackets(s.Src.End()) || mayCarryPackets(s.Dst.End()):
			w.risks |= remedy.Sizes
		}
	}
	text, ok := w.statements(call, r.Sliced, onEOF, onFailure)
	if !ok || !hasRead || !hasWrite || w.guards == nil && w.leavesUnused(made) {
		return nil, odd
	}
	if w.guards != nil {
		// The loop stays, for when it has deadlines to set.
		var off []code
		for _, guard := range w.guards {
			off = append(off, x.negate(guard, w.quote))
		}
		form := "if $1 {\n$2\n} else {\n$3\n}"
		if onEOF.exit == token.RETURN && onFailure.exit == token.RETURN {
			form = "if $1 {\n$2\n}\n$3"
		}
		text, w.risks = edit.Code(form, edit.Join(off, " && "), text, x.quote(loop, nil)), w.risks|remedy.Branches
	}
	if _, alone := f.Indent(loop.Pos()); !alone || !f.CanSay(text, loop.Pos()) || !x.isBuiltIn(loop.Pos(), "int", "nil") {
		return nil, remedy.NameTaken.Refuse()
	}
	r.Edits, r.Risks = append(r.Edits, put(spanOf(loop), text)), w.risks
	return r, nil
}

// mayChange reports whether another function may give the loop another stream while it runs.
func (w *rewrite) mayChange(e ast.Expr) bool {
	return w.mentions(e, func(obj types.Object) bool {
		return slices.ContainsFunc(w.uses[obj], func(use cursor) bool { return isWritten(whole(use)) && funcOf(use) != funcOf(w.at) })
	})
}

// owner returns e, or the embedded field from which it has a method. That is the stream that the simulator has judged.
func (w *rewrite) owner(e ast.Expr, method string) (code, bool) {
	text, t := w.quote(e), w.info.TypeOf(e)
	_, fields := promotion(t, method)
	for _, field := range fields {
		if !field.Exported() && field.Pkg() != w.file.Pkg {
			return text, field.Pkg().Path() == "net" && hasMethod(t, method)
		}
		text, t = text+code("."+field.Name()), field.Type()
	}
	return text, hasMethod(t, method)
}

// mayCarryPackets reports whether an end is unknown, or a connection of an unknown network.
func mayCarryPackets(end *stream.Stream) bool {
	return end.Kind == stream.Unknown || end.IsConn && !end.Served
}

// hasBareEnds reports, by side, whether the loop only ever gets files and sockets.
func (w *rewrite) hasBareEnds(copies []*stream.Sighting) (bare [2]bool) {
	for _, side := range []stream.Side{stream.Source, stream.Destination} {
		bare[side] = !slices.ContainsFunc(copies, func(s *stream.Sighting) bool { return !isBare(s.On(side)) })
	}
	return bare
}

// exits returns the two ways in which the loop ends, if it is otherwise the same as io.Copy.
func (w *rewrite) exits(bare [2]bool) (onEOF, onFailure *round, ok bool) {
	w.learning = true
	more := w.run(event{all, noError, all, noError})
	w.learning = false
	onEOF = w.run(event{none, endOfFile, none, noError})
	onFailure = w.run(event{none, failure, none, noError})
	if more == nil || onEOF == nil || onFailure == nil || !more.wrote || more.exit != token.CONTINUE || w.add != nil && !more.adds ||
		onEOF.exit == token.CONTINUE || onFailure.exit == token.CONTINUE {
		return nil, nil, false
	}
	if (onEOF.wrote || onFailure.wrote) && !bare[stream.Destination] {
		w.risks |= remedy.Sizes // an empty Write may send a header
	}
	if slices.ContainsFunc(more.outer, func(v *types.Var) bool { return onEOF.vars[v] == unknown || onFailure.vars[v] == unknown }) {
		return nil, nil, false // what it holds at the end depends on whether there were any bytes
	}
	for _, written := range []value{none, fewer} {
		if r := w.run(event{all, noError, written, failure}); r == nil || r.exit == token.CONTINUE {
			return nil, nil, false
		} else if !w.endAlike(r, onFailure) {
			w.risks |= remedy.OneError
		}
	}
	if bare[stream.Source] {
		return onEOF, onFailure, true
	}
	// Other readers may return nothing, or their last bytes along with an error.
	if idle := w.run(event{none, noError, none, noError}); idle == nil || idle.exit != token.CONTINUE {
		return nil, nil, false
	}
	for _, end := range []*round{onEOF, onFailure} {
		if r := w.run(event{all, end.readErr, all, noError}); r == nil {
			return nil, nil, false
		} else if !r.wrote || r.adds != more.adds || !w.endAlike(r, end) {
			w.risks |= remedy.LastBytes
		}
	}
	return onEOF, onFailure, true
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
		return map[value]code{noError: "nil", endOfFile: edit.Code("$io.EOF"), failure: remedy.Err}[held]
	}
	for _, v := range r.outer {
		if w.isSeenAfter(v, r) {
			lines = append(lines, code(v.Name()+" = ")+say(r.vars[v]))
			ok = ok && w.lookup(v.Name(), w.loop.Pos()) == v
		}
	}
	for _, s := range r.tail {
		lines = append(lines, w.Program.quote(s, func(n ast.Node) (code, bool) {
			id, isName := n.(*ast.Ident)
			if !isName || w.info.Uses[id] == nil {
				return "", false
			}
			v := w.localVar(id)
			if held, set := r.vars[v]; set {
				// nil has no type, and no methods.
				ret, returns := s.(*ast.ReturnStmt)
				ok = ok && (held != noError || returns && slices.Contains(ret.Results, ast.Expr(id)))
				return say(held), true
			}
			ok = ok && !spanOf(w.loop).Holds(w.info.Uses[id].Pos()) && (v == nil || v != w.root(w.buf) || w.localVar(w.buf) == nil)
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
	return w.Program.quote(e, nil)
}

// statements returns the code that takes the loop's place.
func (w *rewrite) statements(call code, sliced bool, onEOF, onFailure *round) (code, bool) {
	failed, ok := w.ending(onFailure)
	ended, okEOF := w.ending(onEOF)
	if !ok || !okEOF || onEOF.exit == token.RETURN && !contains[*ast.ReturnStmt](onEOF.tail[len(onEOF.tail)-1]) {
		return "", false
	}
	var lines []code
	for _, comment := range w.file.comments(spanOf(w.loop)) {
		if w.guards == nil && !slices.ContainsFunc(slices.Concat(onEOF.tail, onFailure.tail, w.work), func(s ast.Stmt) bool { return spanOf(s).Holds(comment.Pos()) }) {
			lines = append(lines, code(comment.Text))
		}
	}
	line := func(text string, args ...code) { lines = append(lines, edit.Code(text, args...)) }
	alike := slices.Equal(failed, ended) && onEOF.exit == onFailure.exit
	if sliced {
		leave := func(r *round, lines []code) code {
			if r.exit == token.BREAK {
				lines = append(lines, "break")
			}
			return edit.Join(lines, "\n")
		}
		line("for {\nconst ${sliceSize} = $1\n$N, $ERR := $2", remedy.SliceSize, call)
		if line("if $N > 0 {\n$1\n}", edit.Join(w.repeated(), "\n")); alike {
			line("if $ERR != nil || $N < ${sliceSize} {\n$1\n}\n}", leave(onEOF, ended))
		} else {
			line("if $ERR != nil {\n$1\n}\nif $N < ${sliceSize} {\n$2\n}\n}", leave(onFailure, failed), leave(onEOF, ended))
		}
		return edit.Join(lines, "\n"), true
	}

	if body, ok := w.at.Parent().Node().(*ast.BlockStmt); ok && w.guards == nil && w.at.Parent().Parent() == funcOf(w.at) && body.List[len(body.List)-1] == w.loop {
		if len(ended) > 0 && ended[len(ended)-1] == "return" && !hasResults(funcOf(w.at)) {
			ended = ended[:len(ended)-1]
		}
	}
	test := edit.Code("_, $ERR := $1; $ERR != nil", call)
	switch {
	case w.add != nil && alike:
		line("$N, _ := $1\n$2", call, w.repeated()[0])
	case w.add != nil:
		line("$N, $ERR := $1\n$2", call, w.repeated()[0])
		test = remedy.Err + " != nil"
	case alike:
		line("_, _ = $1", call)
	}
	if !alike && onFailure.exit == token.BREAK && len(ended) > 0 {
		line("if $1 {\n$2\n} else {\n$3\n}", test, edit.Join(failed, "\n"), edit.Join(ended, "\n"))
	} else if lines = append(lines, ended...); !alike {
		lines = slices.Insert(lines, len(lines)-len(ended), edit.Code("if $1 {\n$2\n}", test, edit.Join(failed, "\n")))
	}
	text := edit.Join(lines, "\n")
	if w.add != nil {
		text = w.declare(w.declare(text, remedy.Count, "n", "copied"), remedy.Err, "err", "copyErr")
	}
	return text, true
}

// declare names a variable that stays in scope after the new code. It must hide nothing, and clash with no other fix.
func (w *rewrite) declare(text, variable code, names ...string) code {
	fn, scope := funcOf(w.at), w.info.Scopes[w.loop].Parent()
	name := edit.Fresh(func(name string) bool {
		return scope.Lookup(name) != nil || w.lookup(name, w.loop.Pos()) != nil || slices.Contains(w.minted[fn], name)
	}, names...)
	w.minted[fn] = append(w.minted[fn], name)
	return code(strings.ReplaceAll(string(text), string(variable), name))
}

// repeated returns the statements that follow each copy: the addition to the total, and any other work.
func (w *rewrite) repeated() (lines []code) {
	all := w.work
	if w.add != nil {
		all = slices.SortedFunc(slices.Values(append(slices.Clip(all), w.add)), func(a, b ast.Stmt) int { return int(a.Pos() - b.Pos()) })
	}
	for _, s := range all {
		lines = append(lines, w.Program.quote(s, func(n ast.Node) (code, bool) {
			e, ok := n.(ast.Expr)
			if !ok {
				return "", false
			}
			w.kept[w.localVar(e)] = true
			return w.countAs(e, func(e ast.Expr) bool { return w.counts[w.localVar(e)] })
		}))
	}
	return lines
}

func hasResults(fn cursor) bool {
	for t := range fn.Preorder((*ast.FuncType)(nil)) {
		return t.Node().(*ast.FuncType).Results != nil
	}
	return false
}

// hasOwnTotal reports whether only this function can read the total that the loop adds to.
func (w *rewrite) hasOwnTotal() bool {
	total := w.localVar(w.add.Lhs[0])
	return total != nil && spanOf(funcOf(w.at).Node()).Holds(total.Pos()) && !slices.ContainsFunc(w.uses[total], func(use cursor) bool {
		fn, _ := home(use)
		return isAddressed(use) || fn != funcOf(w.at)
	})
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
	if w.constant(size) == nil || slices.ContainsFunc(w.uses[buf], func(use cursor) bool { return !spanOf(w.loop).Holds(use.Node().Pos()) }) {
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
		if !ok || v.Kind() != types.LocalVar || w.kept[v] || spanOf(w.loop).Holds(v.Pos()) {
			return false
		}
		return !slices.ContainsFunc(w.uses[v], func(use cursor) bool {
			pos := use.Node().Pos()
			return !spanOf(w.loop).Holds(pos) && !deleted.Holds(pos) && !isWritten(use)
		})
	})
}
