package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A pump is a loop that reads into a buffer, and writes what it got.
type pump struct {
	trace      // before it has been followed
	at         cursor
	file       *file
	loop       *ast.ForStmt
	dst, src   ast.Expr
	n          *types.Var // what Read returns
	well       *trace
	scope      *types.Scope // of the new code
	pos        token.Pos    // of the new code
	moved, err code         // its variables
}

func (x *program) readPump(at stream.Site) (*pump, *Refusal) {
	c, f, no := x.open(at)
	if no != nil {
		return nil, no
	}
	loop, ok := c.Node().(*ast.ForStmt)
	if !ok || loop.Post != nil || !x.isBuiltIn(loop.Body.Rbrace, "len", "int", "int64", "nil") {
		return nil, OddLoop.Refuse()
	}
	l := &pump{trace: trace{program: x}, at: c, file: f, loop: loop}
	l.moved, l.err = l.local("moved", "bulk"), l.local("err", "copyErr", "bulkErr")
	l.trace = trace{program: x, own: edit.Of(loop.Body), isLoop: true, read: x.onlyCall(loop.Body, "Read"), write: x.onlyCall(loop.Body, "Write")}
	if l.read == nil || l.write == nil {
		return nil, OddLoop.Refuse()
	}
	l.src, l.dst, l.bytes = x.receiverOf(l.read), x.receiverOf(l.write), x.target(wholeOf(l.read.Args[0]))
	if l.well = l.follow(l.body(), allWell); l.well == nil || !l.copiesAll() {
		return nil, OddLoop.Refuse()
	}
	return l, nil
}

// local returns a variable for the new code. It must not hide a result from a bare return.
func (l *pump) local(names ...string) code {
	return edit.Local(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, obj := l.Info.Scopes[l.loop].LookupParent(name, l.loop.Pos())
		v, ok := obj.(*types.Var)
		return ok && v.Kind() == types.ResultVar && name != names[len(names)-1]
	})...)
}

// isVisible reports whether a variable has its name where the new code goes.
func (l *pump) isVisible(v types.Object) bool {
	_, obj := l.scope.LookupParent(v.Name(), l.pos)
	return obj == v
}

// body returns what each round does, beginning with the loop's condition.
func (l *pump) body() []ast.Stmt {
	if l.loop.Cond == nil {
		return l.loop.Body.List
	}
	stop := &ast.BlockStmt{List: []ast.Stmt{&ast.BranchStmt{Tok: token.BREAK}}}
	return slices.Concat([]ast.Stmt{&ast.IfStmt{Cond: &ast.UnaryExpr{Op: token.NOT, X: l.loop.Cond}, Body: stop}}, l.loop.Body.List)
}

// onlyCall returns the call of a stream's Read or Write in n, or nil unless there is just one.
func (x *program) onlyCall(n ast.Node, name string) (found *ast.CallExpr) {
	for n := range ast.Preorder(n) {
		if call, fn := x.asCall(n); n == call && fn != nil && fn.Name() == name && x.receiverOf(call) != nil && len(call.Args) == 1 {
			if found != nil {
				return nil
			}
			found = call
		}
	}
	return found
}

// wholeOf returns the buf of buf[:] or buf[0:], or else e.
func wholeOf(e ast.Expr) ast.Expr {
	if part, ok := ast.Unparen(e).(*ast.SliceExpr); ok && part.High == nil && (part.Low == nil || types.ExprString(part.Low) == "0") {
		return part.X
	}
	return e
}

// copiesAll reports whether each round fills one buffer from one stream, and writes just what it got to another.
func (l *pump) copiesAll() bool {
	i := slices.IndexFunc(l.well.steps, func(s step) bool { return s.call == l.read })
	j := slices.IndexFunc(l.well.steps, func(s step) bool { return s.call == l.write })
	if l.bytes == nil || i < 0 || j < i || !isStreamOn(stream.Source, l.Info.TypeOf(l.src)) || !isStreamOn(stream.Destination, l.Info.TypeOf(l.dst)) {
		return false
	}
	assign, ok := l.well.steps[i].Stmt.(*ast.AssignStmt)
	if !ok {
		return false
	}
	l.n = l.localVar(assign.Lhs[0])
	written := l.write.Args[0]
	if v := l.localVar(written); v != nil && l.own.Holds(v.Pos()) {
		if value, ok := l.valueOf(v); ok {
			written = value.Node().(ast.Expr)
		}
	}
	size := l.prefixSize(written)
	if l.n == nil || size == nil || l.well.valueIn(l.well.steps[j].vars, size) != allBytes {
		return false
	}
	ends, round := l.effectsOf(l.own, l.src, l.dst), l.effectsOf(l.own, l.loop.Body)
	isFixed := func(e ast.Expr) bool {
		return l.root(e) != nil && !l.own.Holds(l.root(e).Pos()) && !round.writes[place{l.object(e), false}]
	}
	return ends.isPure() && isFixed(l.src) && isFixed(l.dst) && !round.writes[place{l.bytes, false}] && !l.isBufferWatched()
}

// isBufferWatched reports whether code outside the loop may look at the bytes, by another name or from a closure.
func (l *pump) isBufferWatched() bool {
	return slices.ContainsFunc(l.uses[l.bytes], func(use cursor) bool {
		if edit.Of(l.loop).Holds(use.Node().Pos()) {
			return false
		}
		c := whole(use)
		for kindOf(c) == edge.SliceExpr_X || kindOf(c) == edge.StarExpr_X || isAddressed(c) {
			c = c.Parent()
		}
		fn := funcOf(use)
		isCallback := !fn.Contains(l.at) && kindOf(fn) != edge.File_Decls && kindOf(fn) != edge.CallExpr_Fun
		if isCallback || kindOf(c) != edge.CallExpr_Args {
			return isCallback || !isWritten(c) && kindOf(c) != edge.KeyValueExpr_Key
		}
		// After the loop, the buffer no longer holds the last bytes.
		call := c.Parent().Node().(*ast.CallExpr)
		other, inLoop := loopOf(use)
		isRefilled := inLoop && l.onlyCall(other.Node(), "Read") != nil && !other.Contains(l.at)
		isEarlier := call.End() < l.loop.Pos() && !inLoop && kindOf(c.Parent()) != edge.DeferStmt_Call
		return !isEarlier && !isRefilled && !ignoresBytes.MatchString(types.ExprString(call.Fun))
	})
}

// ignoresBytes matches the functions that measure a buffer, or take it back.
var ignoresBytes = regexp.MustCompile(`(^|\.)(len$|cap$|[Pp]ut|[Ff]ree|[Rr]elease)`)

// quoteEnd returns the stream whose Read or Write a call is. That may be an embedded field of its receiver.
func (l *pump) quoteEnd(call *ast.CallExpr) code {
	receiver := l.receiverOf(call)
	text, t := l.quote(receiver, nil), l.Info.TypeOf(receiver)
	name := ast.Unparen(call.Fun).(*ast.SelectorExpr).Sel.Name
	_, fields := promotion(t, name)
	for _, field := range fields {
		if isEnd(t) || !hasMethod(field.Type(), name) || !field.Exported() && field.Pkg() != l.file.Pkg {
			break
		}
		text, t = text+"."+code(field.Name()), field.Type()
	}
	return text
}

// slicer returns one that makes the checks and the work of a round.
func (l *pump) slicer() *slicer {
	return &slicer{trace: l.well, count: l.moved, decline: "continue", limit: func(room code) code {
		return edit.Expand("$1 = $io.LimitReader($1, $2)", beneath, room)
	}}
}

// tail returns what the loop does for an outcome, from the inner call that goes wrong to where it leaves, less what every round does.
func (l *pump) tail(o outcome, call *ast.CallExpr) (steps []step, ok bool) {
	t := l.follow(l.body(), o)
	if t == nil {
		return nil, false
	}
	i := slices.IndexFunc(t.steps, func(s step) bool { return s.call == call })
	if i < 0 {
		return nil, false
	}
	for _, st := range t.steps[i:] {
		if st.call == call || !slices.ContainsFunc(l.well.steps, func(usual step) bool { return usual.Stmt == st.Stmt }) {
			steps = append(steps, st)
		}
	}
	last := exit(steps)
	if last == nil {
		return steps, false
	}
	jump, isJump := last.Stmt.(*ast.BranchStmt)
	return steps, !isJump || jump.Tok != token.CONTINUE
}

// quoteTail returns the code of a tail, with the error of the new code in place of that of the inner call.
func (l *pump) quoteTail(steps []step) (text code, usesErr, ok bool) {
	var lines []code
	ok = true
	if assign, isAssign := steps[0].Stmt.(*ast.AssignStmt); isAssign && !l.isOwn(assign.Lhs[1]) {
		lines, usesErr = append(lines, l.quote(assign.Lhs[1], nil)+" = "+l.err), true
		ok = l.isVisible(l.localVar(assign.Lhs[1]))
	}
	for i, st := range steps[1:] {
		if st.isInit && i+2 < len(steps) {
			continue // the if has it
		}
		ok = ok && st.Pos().IsValid() && st.fork == noFork && st.call == nil
		if !ok {
			return "", false, false
		}
		isDeclaredHere := func(v *types.Var) bool {
			return slices.ContainsFunc(steps[1:], func(st step) bool { return edit.Of(st.Stmt).Holds(v.Pos()) })
		}
		lines = append(lines, l.quote(st.Stmt, func(n ast.Node) (code, bool) {
			id, _ := n.(*ast.Ident)
			if id == nil || l.localVar(id) == nil || l.Info.Defs[id] != nil {
				return "", false
			}
			switch v := l.localVar(id); {
			case l.own.Holds(v.Pos()) && st.vars[v] == failure:
				usesErr = true
				return l.err, true
			case l.own.Holds(v.Pos()):
				ok = ok && isDeclaredHere(v)
			default:
				ok = ok && l.isVisible(v) && (st.vars[v] == unknown || types.Identical(v.Type(), errorType))
			}
			return "", false
		}))
	}
	return edit.Lines(lines...), usesErr, ok
}
