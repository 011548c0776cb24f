package body

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A Method is a Read or a Write, on the way that leads through one inner call.
type Method struct {
	well     *trace // when all goes well
	side     stream.Side
	receiver *types.Var
	called   ast.Expr // the stream of the inner call
	reaches  places   // what is read to get at that
}

// Method reads the declaration of a Read or Write around one of its calls of the same method. It returns nil if it cannot follow that.
func (r *Reader) Method(decl *ast.FuncDecl, side stream.Side, call *ast.CallExpr) *Method {
	sig := r.Signature(decl)
	s := &subject{
		Reader:  r,
		stmts:   decl.Body.List,
		own:     syntax.SpanOf(decl),
		bytes:   sig.Params().At(0),
		results: slices.Collect(sig.Results().Variables()),
	}
	if side == stream.Source {
		s.read = call
	} else {
		s.write = call
	}
	well, reach := s.follow(allWell), s.effects(r.Receiver(call))
	if well == nil || well.indexOf(call) < 0 || !reach.IsPure() {
		return nil
	}
	return &Method{well: well, side: side, receiver: sig.Recv(), called: r.Receiver(call), reaches: reach.Reads}
}

// onlyInner returns the inner call of a method.
func (s *subject) onlyInner() *ast.CallExpr {
	if s.read != nil {
		return s.read
	}
	return s.write
}

// A StandIn is the code that stands in for a Read or Write, in the form of an opt-in to package zerocopy:
//
//	func (c *conn) ZeroCopySource() (self any, beneath io.Reader, moved func(n int64)) {
//		Checks
//		return c, Inner, func(n int64) { Work }
//	}
type StandIn struct {
	Checks, Inner, Work code

	Narrows     bool          // Checks put limits on the variable [Beneath], which starts as Inner, and is returned in its place
	Asks        effect.Places // what Checks and Inner read
	OnlyAdds    bool          // each line of Work adds the count to a variable
	MindsErrors bool          // the method does more with an error, or the end of the stream, than return it
	Traits
}

// IsIdle reports whether the method only passes the call on.
func (s *StandIn) IsIdle() bool {
	hasCode := s.Checks != "" || s.Work != "" || s.HasQuota()
	return !hasCode && !s.Skips && !s.MindsErrors
}

// DeclineWhileBuffered returns the check, in a method of self, that lets a *bufio.Reader hand out what it holds.
func DeclineWhileBuffered(self, buffer code) code {
	return edit.Expand("if $1.Buffered() > 0 {\n$2\n}", buffer, decline(self))
}

func decline(self code) code { return "return " + self + ", nil, nil" }

// StandIn returns the code for moves to or from inner. If the method calls a *bufio.Reader, inner is the source of that.
func (m *Method) StandIn(inner code, isBuffered bool) (*StandIn, error) {
	self := code(m.receiver.Name())
	s := &slicer{trace: m.well, count: Count, decline: decline(self)}
	s.limit = func(room code) code { return Beneath + " = " + m.limit(Beneath, room) }
	if !isBuffered {
		s.pass = "return " + self + ", " + inner + ", nil"
	}
	sliced, err := s.run()
	if err != nil {
		return nil, err
	}
	out := &StandIn{Inner: inner, Traits: sliced.Traits, MindsErrors: m.mindsErrors()}
	if !m.printChecks(out, sliced.checks, isBuffered) || !m.printWork(out, sliced.work) {
		return nil, ErrOpaque
	}
	return out, nil
}

// limit returns a stream that ends after room bytes. Only package zerocopy can limit a writer.
func (m *Method) limit(inner, room code) code {
	if m.side == stream.Source {
		return edit.Expand("$io.LimitReader($1, $2)", inner, room)
	}
	return edit.Expand("$zerocopy.LimitWriter($1, $2)", inner, room)
}

func (m *Method) printChecks(out *StandIn, checks []line, isBuffered bool) (ok bool) {
	out.Asks = maps.Clone(m.reaches)
	checks = prune(checks, out.Asks)
	if isBuffered {
		checks = append(checks, line{text: DeclineWhileBuffered(code(m.receiver.Name()), m.well.File.Quote(m.called))})
	}
	if endsInOnlyLimit(checks, out.rooms) { // that can go straight into the return statement
		out.Inner, checks = m.limit(out.Inner, out.rooms[0].size), checks[:len(checks)-1]
	} else {
		out.Narrows = out.HasQuota()
	}
	for read := range m.reaches {
		if out.Narrows && read.Object != m.receiver && m.well.own.Holds(read.Pos()) {
			return false // beneath is set before the checks have declared that variable
		}
	}
	out.Checks, ok = m.well.print(checks, out.Asks, m.receiver)
	return ok
}

// endsInOnlyLimit reports whether the last check is a limit that serves all the quotas, and no other is one.
func endsInOnlyLimit(checks []line, rooms []room) bool {
	if len(rooms) == 0 {
		return false
	}
	last := len(checks) - 1
	isOther := func(r room) bool { return r.size != checks[last].room }
	return !slices.ContainsFunc(rooms, isOther) && !slices.ContainsFunc(checks[:last], hasLimit)
}

func hasLimit(l line) bool {
	return l.kind == limits || slices.ContainsFunc(l.then, hasLimit) || slices.ContainsFunc(l.otherwise, hasLimit)
}

func (m *Method) printWork(out *StandIn, work []line) (ok bool) {
	live := places{}
	work = prune(work, live)
	out.OnlyAdds = !slices.ContainsFunc(work, func(l line) bool { return !l.onlyAdds })
	out.Work, ok = m.well.print(work, live, m.receiver)
	return ok
}

func (m *Method) mindsErrors() bool {
	return m.well.keepsErr || slices.ContainsFunc([]outcome{readEnds, readFails, writeFails}, func(o outcome) bool {
		return !m.onlyReturns(m.well.follow(o))
	})
}

// onlyReturns reports whether a trace does what it would if all went well, or less, and returns the inner call's error.
func (m *Method) onlyReturns(t *trace) bool {
	if t == nil || exit(t.steps) == nil {
		return false
	}
	isUnusual := func(st step) bool {
		isSame := func(usual step) bool { return usual.Stmt == st.Stmt && usual.cond == st.cond }
		return !st.exits && !slices.ContainsFunc(m.well.steps, isSame)
	}
	last := exit(t.steps)
	_, want := t.resultsOf(t.onlyInner())
	ret, ok := last.Stmt.(*ast.ReturnStmt)
	switch {
	case !ok || slices.ContainsFunc(t.steps, isUnusual):
		return false
	case len(ret.Results) == 0:
		return last.vars[t.results[1]] == want
	}
	return last.call != nil || t.valueIn(last.vars, ret.Results[len(ret.Results)-1]) == want
}
