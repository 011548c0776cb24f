package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A Loop reads into a buffer, and writes what it got.
type Loop struct {
	*subject
	at   syntax.Cursor
	loop *ast.ForStmt
	well *trace     // when all goes well
	n    *types.Var // the count that Read returns

	// The new code's place, and its variables.
	scope      *types.Scope
	pos        token.Pos
	moved, err code
}

// A Rewrite is a change to a loop.
type Rewrite struct {
	Edits []edit.Edit
	Asks  effect.Places // what its checks read
	// WorkReads is what its work reads. That is done only after the wrappers have been told of the whole move.
	WorkReads effect.Places
	// OnlyCopies says that the loop has no work, and treats an error of Read like one of Write.
	OnlyCopies bool
	Traits
}

// Loop reads the statement at c. It returns nil unless that is a copy loop which it can follow.
func (r *Reader) Loop(c syntax.Cursor) *Loop {
	loop, ok := c.Node().(*ast.ForStmt)
	if !ok || loop.Post != nil || !r.File.IsBuiltIn(loop.Body.Rbrace, "len", "int", "int64", "nil") {
		return nil
	}
	reads, writes := r.MethodCalls(loop.Body, "Read"), r.MethodCalls(loop.Body, "Write")
	if len(reads) != 1 || len(writes) != 1 {
		return nil
	}
	s := &subject{Reader: r, stmts: roundOf(loop), own: syntax.SpanOf(loop.Body), read: reads[0], write: writes[0], isLoop: true}
	l := &Loop{subject: s, at: c, loop: loop}
	l.moved, l.err = l.local("moved", "bulk"), l.local("err", "copyErr", "bulkErr")
	l.bytes = r.Target(l.buffer())
	l.well = l.follow(allWell)
	if l.well == nil || l.bytes == nil || !l.writesWhatItReads() {
		return nil
	}
	if !l.keepsEnds() || l.isBufferWatched() {
		return nil
	}
	return l
}

// roundOf returns what each round of a loop does, beginning with its condition.
func roundOf(loop *ast.ForStmt) []ast.Stmt {
	if loop.Cond == nil {
		return loop.Body.List
	}
	stop := &ast.IfStmt{
		Cond: &ast.UnaryExpr{Op: token.NOT, X: loop.Cond},
		Body: &ast.BlockStmt{List: []ast.Stmt{&ast.BranchStmt{Tok: token.BREAK}}},
	}
	return slices.Concat([]ast.Stmt{stop}, loop.Body.List)
}

// local returns a variable for the new code. It must not hide a result from a bare return.
func (l *Loop) local(names ...string) code {
	hidesResult := func(name string) bool {
		_, obj := l.Info.Scopes[l.loop].LookupParent(name, l.loop.Pos())
		v, ok := obj.(*types.Var)
		return ok && v.Kind() == types.ResultVar && name != names[len(names)-1]
	}
	return edit.Local(slices.DeleteFunc(slices.Clone(names), hidesResult)...)
}

// isVisible reports whether a variable has its name where the new code goes.
func (l *Loop) isVisible(v types.Object) bool {
	_, obj := l.scope.LookupParent(v.Name(), l.pos)
	return obj == v
}

// buffer returns what Read is given: the buf of buf, buf[:] or buf[:size].
func (l *Loop) buffer() ast.Expr {
	if part, ok := ast.Unparen(l.read.Args[0]).(*ast.SliceExpr); ok && l.startsAtZero(part) {
		return part.X
	}
	return l.read.Args[0]
}

// writesWhatItReads reports whether each round fills the buffer, and then writes just what it got. It sets l.n.
func (l *Loop) writesWhatItReads() bool {
	read, write := l.well.indexOf(l.read), l.well.indexOf(l.write)
	if read < 0 || write < read {
		return false
	}
	assign, ok := l.well.steps[read].Stmt.(*ast.AssignStmt)
	if !ok {
		return false
	}
	l.n = l.LocalVar(assign.Lhs[0])
	written := l.write.Args[0]
	if value := l.ValueOf(l.LocalVar(written)); value != nil && l.isOwn(written) { // chunk := buf[:n]
		written = value
	}
	size := l.prefixSize(written)
	return l.n != nil && size != nil && l.valueIn(l.well.steps[write].vars, size) == allBytes
}

// keepsEnds reports whether every round has the same two streams.
func (l *Loop) keepsEnds() bool {
	changed := l.effects(l.loop.Body).Writes
	isFixed := func(side stream.Side, call *ast.CallExpr) bool {
		end := l.Receiver(call)
		if root := l.Root(end); root == nil || l.own.Holds(root.Pos()) {
			return false
		}
		return syntax.IsStreamOn(side, l.Info.TypeOf(end)) && !l.effects(end).Reads.Meets(changed)
	}
	return isFixed(stream.Source, l.read) && isFixed(stream.Destination, l.write)
}

// quoteEnd returns the stream whose Read or Write a call is. That may be an embedded field of its receiver.
func (l *Loop) quoteEnd(call *ast.CallExpr) code {
	receiver, method := l.Receiver(call), l.Object(call.Fun).Name()
	text, t := l.File.Quote(receiver), l.Info.TypeOf(receiver)
	_, fields := syntax.Promotion(t, method)
	for _, field := range fields {
		isPrivate := !field.Exported() && field.Pkg() != l.File.Pkg
		if syntax.IsEnd(t) || isPrivate || !syntax.HasMethod(field.Type(), method) {
			break
		}
		text, t = text+"."+code(field.Name()), field.Type()
	}
	return text
}

// slice returns the checks and the work of a round.
func (l *Loop) slice() (slice, error) {
	s := &slicer{trace: l.well, count: l.moved, decline: "continue"}
	s.limit = func(room code) code { return edit.Expand("$1 = $io.LimitReader($1, $2)", Beneath, room) }
	sliced, err := s.run()
	if s.alwaysCuts {
		return slice{}, ErrOpaque // only a full buffer starts a move
	}
	return sliced, err
}
