package fix

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A method is the Read or Write of one of the user's types, in the form that a new method beside it needs.
type method struct {
	owner *types.Named
	side  stream.Side
	file  *file
	after token.Pos // where the new method goes

	self, receiver code // as in "c" and "*conn"
	inner          code // the stream beneath
	innerType      types.Type
	buffered       bool // inner is the source of the bufio.Reader that Read calls

	mindsErrors bool // it does more with an error or the end of the stream than return it

	slice
	checksCode, workCode code
	asks                 state // what checksCode reads
	limited              bool  // checksCode narrows the variable [beneath]
}

// The variables of new methods.
var (
	count   = edit.Local("n", "count")
	beneath = edit.Local("beneath", "inner")
)

func (m *method) String() string { return m.owner.Obj().Name() + "." + m.side.Basic() }

// isIdle reports whether the method only passes the call on.
func (m *method) isIdle() bool { return m.checksCode+m.workCode == "" && !m.skips && !m.mindsErrors }

// typeOf returns the type of a layer, if that is declared at the top level of a package in sight.
func (x *program) typeOf(layer *stream.Stream) (*types.Named, *Refusal) {
	l, foreign := layer.Layer, layer.Name
	if l.TypeName == "" {
		foreign = "a wrapper in " + l.Module
	}
	switch p := x.pkgs[l.Package]; {
	case l.Std:
		return nil, NoGain.Refuse()
	case l.Module != "" && layer.HTTP() != nil:
		return nil, Framework.Of(foreign)
	case l.Module != "":
		return nil, Dependency.Of(foreign)
	case l.TypeName != "" && p == nil:
		return nil, x.outOfSight(layer.Name)
	case l.TypeName != "" && !p.localTypes[l.TypeName]:
		if name, ok := p.Scope().Lookup(l.TypeName).(*types.TypeName); ok && !name.IsAlias() {
			return name.Type().(*types.Named), nil
		}
	}
	return nil, Unnamed.Of(layer.Name)
}

// readMethod reads the Read or Write of a type, for a new method of some name. byValue says that the new one may not take a pointer.
func (x *program) readMethod(t *types.Named, side stream.Side, name string, byValue bool) (*method, *Refusal) {
	m := &method{owner: t, side: side}
	others := x.pkgOf(t.Obj()).outsiders()
	if x.declaresMember(t, name) || others.declares[t.Obj().Name()+"."+name] {
		return nil, HasMethod.Of(t.Obj().Name() + "." + name)
	}
	fn, fields := promotion(t, side.Basic())
	var no *Refusal
	switch {
	case fn == nil || len(fields) == 0 && x.declOf(fn) == nil:
		return nil, Opaque.Of(m.String())
	case len(fields) == 0:
		no = x.readDeclared(m, x.declOf(fn), byValue)
	case others.declares[m.String()]:
		return nil, Uneditable.Refuse()
	default:
		no = x.readPromoted(m, fields[0], byValue)
	}
	if no == nil && !x.isBuiltIn(m.after-1, "int", "int64", "error", "nil") {
		no = NameTaken.Refuse()
	}
	return m, no
}

// declaresMember reports whether t itself has a field or a method of some name.
func (x *program) declaresMember(t types.Type, name string) bool {
	_, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return len(path) == 1
}

// readPromoted reads a method that a type has from an embedded field.
func (x *program) readPromoted(m *method, field *types.Var, byValue bool) *Refusal {
	decl := topOf(x.defs[m.owner.Obj()]).Node()
	if m.file = x.fileAt(decl.Pos()); x.mayEdit(m.file) != nil {
		return x.mayEdit(m.file)
	}
	m.self = code(strings.ToLower(string([]rune(strings.TrimLeft(m.owner.Obj().Name(), "_") + "w")[:1])))
	m.receiver = code(m.owner.Obj().Name())
	var params []code
	for range m.owner.TypeParams().TypeParams() {
		params = append(params, "_")
	}
	if params != nil {
		m.receiver += "[" + edit.Join(params, ", ") + "]"
	}
	// It goes after the type's other methods, and takes its receiver as they do.
	for other := range m.owner.Methods() {
		if sibling := x.declOf(other); sibling != nil && x.fileAt(sibling.Pos()) == m.file && sibling.Pos() > decl.Pos() {
			decl = sibling
		}
		if name := other.Signature().Recv().Name(); name != "" && name != "_" {
			m.self = code(name)
		}
	}
	if !byValue {
		m.receiver = "*" + m.receiver
	}
	m.after = m.file.After(edit.Of(decl))
	if no := x.setInner(m, m.self+"."+code(field.Name()), field.Type(), field); no != nil {
		return no
	}
	if m.buffered {
		m.checksCode = edit.Expand("if $1.$2.Buffered() > 0 {\n$3\n}", m.self, code(field.Name()), m.decline())
	}
	return nil
}

func (m *method) decline() code { return "return " + m.self + ", nil, nil" }

// setInner records the stream whose Read or Write the method calls, which may be a field of the receiver.
func (x *program) setInner(m *method, inner code, t types.Type, field *types.Var) *Refusal {
	m.inner, m.innerType = inner, t
	if m.side == stream.Source && isStdType(t, "bufio", "Reader") {
		source := x.sourceOfBuffer(m.owner, field)
		if source == nil {
			return Buffered.Of(m.owner.Obj().Name())
		}
		m.inner, m.innerType, m.buffered = m.self+"."+code(source.Name()), source.Type(), true
		return nil
	}
	// A wrapper that is held by value may have its methods on the pointer.
	if _, isStruct := t.Underlying().(*types.Struct); isStruct && field != nil && (m.receiver[0] == '*' || !hasMethod(t, m.side.Basic())) {
		m.inner, m.innerType = "&"+inner, types.NewPointer(t)
	}
	if !isStreamOn(m.side, m.innerType) {
		return Opaque.Of(m.String())
	}
	return nil
}

// isStreamOn reports whether t is an io.Reader as a source, or an io.Writer as a destination.
func isStreamOn(side stream.Side, t types.Type) bool {
	tuple := func(all ...types.Type) *types.Tuple {
		var vars []*types.Var
		for _, t := range all {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", t))
		}
		return types.NewTuple(vars...)
	}
	sig := types.NewSignatureType(nil, nil, nil, tuple(types.NewSlice(types.Typ[types.Byte])), tuple(types.Typ[types.Int], errorType), false)
	basic := types.NewFunc(token.NoPos, nil, side.Basic(), sig)
	return types.Implements(t, types.NewInterfaceType([]*types.Func{basic}, nil).Complete())
}

// readDeclared reads a method from its body. If that calls Read on several streams, it picks the one that needs the fewest checks.
func (x *program) readDeclared(m *method, decl *ast.FuncDecl, byValue bool) *Refusal {
	if m.file = x.fileAt(decl.Pos()); x.mayEdit(m.file) != nil {
		return x.mayEdit(m.file)
	}
	sig := x.Info.Defs[decl.Name].(*types.Func).Signature()
	m.self, m.receiver, m.after = code(sig.Recv().Name()), x.quote(decl.Recv.List[0].Type, nil), m.file.After(edit.Of(decl))
	if m.self == "" || m.self == "_" || !isStreamOn(m.side, types.NewPointer(m.owner)) && m.owner.TypeParams() == nil || byValue && m.receiver[0] == '*' {
		return Opaque.Of(m.String())
	}
	var readings []*method
	no := Opaque.Of(m.String())
	for n := range ast.Preorder(decl.Body) {
		if call, fn := x.asCall(n); n == call && fn != nil && fn.Name() == m.side.Basic() && x.receiverOf(call) != nil && len(call.Args) == 1 {
			reading := *m
			if why := x.readBody(&reading, decl, sig, call); why == nil {
				readings = append(readings, &reading)
			} else if why.Reason != Opaque {
				no = why
			}
		}
	}
	if len(readings) == 0 {
		return no
	}
	// A file or a connection has a Close, and a prefix that is served first has none.
	cost := func(r *method) int {
		if hasMethod(r.innerType, "Close") {
			return r.guards
		}
		return r.guards + 100
	}
	*m = *slices.MinFunc(readings, func(a, b *method) int { return cmp.Or(cost(a)-cost(b), len(b.workCode)-len(a.workCode)) })
	return nil
}

// readBody slices the body of a method around one inner call.
func (x *program) readBody(m *method, decl *ast.FuncDecl, sig *types.Signature, call *ast.CallExpr) *Refusal {
	start := trace{program: x, own: edit.Of(decl), bytes: sig.Params().At(0), results: slices.Collect(sig.Results().Variables()), read: call}
	if m.side == stream.Destination {
		start.read, start.write = nil, call
	}
	t, inner := start.follow(decl.Body.List, allWell), x.receiverOf(call)
	reach := x.effectsOf(start.own, inner)
	if t == nil || !reach.isPure() || !slices.ContainsFunc(t.steps, func(s step) bool { return s.call == call }) {
		return Opaque.Of(m.String())
	}
	var field *types.Var
	if sel, ok := ast.Unparen(inner).(*ast.SelectorExpr); ok && x.localVar(sel.X) == sig.Recv() {
		field, _ = x.object(sel).(*types.Var)
	}
	if no := x.setInner(m, x.quote(inner, nil), x.Info.TypeOf(inner), field); no != nil {
		return no
	}

	s := &slicer{trace: t, count: count, decline: m.decline()}
	s.limit = func(room code) code { return beneath + " = " + m.limit(beneath, room) }
	if !m.buffered && !t.defers {
		s.pass = "return " + m.self + ", " + m.inner + ", nil"
	}
	sliced, ok := s.run()
	if !ok && s.lockHeld {
		return LockHeld.Of(m.String())
	}
	m.slice, m.mindsErrors = sliced, t.keepsErr
	for _, o := range []outcome{readEnds, readFails, writeFails} {
		m.mindsErrors = m.mindsErrors || !s.onlyReturns(start.follow(decl.Body.List, o))
	}
	if !ok || sliced.counters.meets(reach.reads) && x.replaces(sliced.counters, inner) || !m.print(t, sig.Recv(), reach.reads, x.quote(inner, nil)) {
		return Opaque.Of(m.String())
	}
	return nil
}

// onlyReturns reports whether a trace does what it would if all went well, or less, and returns the inner call's error.
func (s *slicer) onlyReturns(other *trace) bool {
	if other == nil || exit(other.steps) == nil {
		return false
	}
	isUsual := func(st step) bool {
		return st.exits || slices.ContainsFunc(s.steps, func(usual step) bool { return usual.Stmt == st.Stmt && usual.cond == st.cond })
	}
	last, want := exit(other.steps), other.readErr
	if other.read == nil {
		want = other.writeErr
	}
	ret, ok := last.Stmt.(*ast.ReturnStmt)
	switch {
	case !ok || slices.ContainsFunc(other.steps, func(st step) bool { return !isUsual(st) }):
		return false
	case len(ret.Results) == 0:
		return last.vars[s.results[1]] == want
	}
	return last.call != nil || other.valueIn(last.vars, ret.Results[len(ret.Results)-1]) == want
}

// replaces reports whether some work stores another stream in e.
func (x *program) replaces(writes state, e ast.Expr) bool { return writes[place{x.object(e), false}] }

// print writes the checks and the work. called is the stream that the method calls, which reads some places.
func (m *method) print(t *trace, receiver *types.Var, reads state, called code) (ok bool) {
	live := state{}
	live.add(reads)
	checks := prune(m.checks, live)
	if m.buffered {
		checks = append(checks, line{kind: condition, text: called + ".Buffered() > 0", then: []line{{text: m.decline()}}})
	}
	m.limited = len(m.rooms) > 0
	isLast := func(r room) bool { return checks[len(checks)-1].room == r.size }
	if m.limited && !slices.ContainsFunc(m.rooms, func(r room) bool { return !isLast(r) }) && !slices.ContainsFunc(checks[:len(checks)-1], hasLimit) {
		m.inner, m.limited, checks = m.limit(m.inner, m.rooms[0].size), false, checks[:len(checks)-1]
	}
	for read := range reads {
		if m.limited && read.Object != receiver && t.own.Holds(read.Pos()) {
			return false // beneath is set before the checks
		}
	}
	m.asks = live
	if m.checksCode, ok = t.print(checks, live, receiver); !ok {
		return false
	}
	live = state{}
	m.workCode, ok = t.print(prune(m.work, live), live, receiver)
	return ok
}

func hasLimit(l line) bool {
	return l.kind == limits || slices.ContainsFunc(l.then, hasLimit) || slices.ContainsFunc(l.otherwise, hasLimit)
}

// limit returns a stream that ends after room bytes. Only package zerocopy can limit a writer.
func (m *method) limit(inner, room code) code {
	if m.side == stream.Source {
		return edit.Expand("$io.LimitReader($1, $2)", inner, room)
	}
	return edit.Expand("$zerocopy.LimitWriter($1, $2)", inner, room)
}
