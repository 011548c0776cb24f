package fix

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/body"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A method is the Read or Write of one of the user's types, in the form that a new method beside it needs.
type method struct {
	owner *types.Named
	side  stream.Side
	file  *file
	after token.Pos // where the new method goes

	self, receiver code // as in "c" and "*conn"
	byPointer      bool

	// The stream beneath, whose code is Inner:
	innerType types.Type
	field     *types.Var // of the receiver, if the method calls that
	addressed bool       // it is the address of that field
	buffered  bool       // it is the source of the bufio.Reader in that field

	body.StandIn
}

func (m *method) String() string { return m.owner.Obj().Name() + "." + m.side.Basic() }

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
	case l.TypeName == "":
	case p == nil:
		return nil, x.outOfSight(layer.Name)
	case !p.hasLocalType(l.TypeName):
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
	if syntax.DeclaresMember(t, name) || others.declares[t.Obj().Name()+"."+name] {
		return nil, HasMethod.Of(t.Obj().Name() + "." + name)
	}
	var no *Refusal
	switch fn, fields := syntax.Promotion(t, side.Basic()); {
	case len(fields) > 0 && others.declares[m.String()]: // another build has a method in place of the promoted one
		return nil, Uneditable.Refuse()
	case len(fields) > 0:
		no = x.readPromoted(m, fields[0], byValue)
	case x.DeclOf(fn) != nil:
		no = x.readDeclared(m, x.DeclOf(fn), byValue)
	default:
		return nil, Opaque.Of(m.String())
	}
	if no == nil && !m.file.IsBuiltIn(m.after-1, "int", "int64", "error", "nil") {
		no = NameTaken.Refuse()
	}
	return m, no
}

// readPromoted reads a method that a type has from an embedded field.
func (x *program) readPromoted(m *method, field *types.Var, byValue bool) *Refusal {
	def, _ := x.Def(m.owner.Obj())
	last := syntax.TopOf(def).Node()
	m.file = x.fileAt(last.Pos())
	if no := x.mayEdit(m.file); no != nil {
		return no
	}
	// The new method goes after the type's others, and names its receiver as they do, or else by the type's first letter.
	name := m.owner.Obj().Name()
	m.self = code(strings.ToLower(string([]rune(strings.TrimLeft(name, "_") + "w")[0])))
	for other := range m.owner.Methods() {
		if sibling := x.DeclOf(other); sibling != nil && x.fileAt(sibling.Pos()) == m.file && sibling.Pos() > last.Pos() {
			last = sibling
		}
		if name := other.Signature().Recv().Name(); name != "" && name != "_" {
			m.self = code(name)
		}
	}
	m.after = m.file.After(syntax.SpanOf(last))

	m.receiver, m.byPointer = code(name), !byValue
	if n := m.owner.TypeParams().Len(); n > 0 {
		m.receiver += "[" + edit.Join(slices.Repeat([]code{"_"}, n), ", ") + "]"
	}
	if m.byPointer {
		m.receiver = "*" + m.receiver
	}
	called := m.self + "." + code(field.Name())
	no := x.setInner(m, called, field.Type(), field)
	if m.buffered {
		m.Checks = body.DeclineWhileBuffered(m.self, called)
	}
	return no
}

// setInner records the stream beneath, given the one whose Read or Write the method calls. field is nil unless that is the receiver's.
func (x *program) setInner(m *method, called code, t types.Type, field *types.Var) *Refusal {
	m.Inner, m.innerType, m.field = called, t, field
	if m.side == stream.Source && syntax.IsType(t, "bufio", "Reader") {
		source := x.sourceOfBuffer(m.owner, field)
		if source == nil {
			return Buffered.Of(m.owner.Obj().Name())
		}
		m.Inner, m.innerType, m.buffered = m.self+"."+code(source.Name()), source.Type(), true
		return nil
	}
	// A wrapper that is held by value may have its methods on the pointer.
	_, isStruct := t.Underlying().(*types.Struct)
	needsAddress := m.byPointer || !syntax.HasMethod(t, m.side.Basic())
	if isStruct && field != nil && needsAddress {
		m.Inner, m.innerType, m.addressed = "&"+called, types.NewPointer(t), true
	}
	if !syntax.IsStreamOn(m.side, m.innerType) {
		return Opaque.Of(m.String())
	}
	return nil
}

// readDeclared reads a method from its body. If that calls Read on several streams, it picks the one that is likeliest to carry the bulk.
func (x *program) readDeclared(m *method, decl *ast.FuncDecl, byValue bool) *Refusal {
	m.file = x.fileAt(decl.Pos())
	if no := x.mayEdit(m.file); no != nil {
		return no
	}
	receiver := x.Signature(decl).Recv()
	_, m.byPointer = types.Unalias(receiver.Type()).(*types.Pointer)
	m.self, m.receiver = code(receiver.Name()), m.file.Quote(decl.Recv.List[0].Type)
	m.after = m.file.After(syntax.SpanOf(decl))

	no := Opaque.Of(m.String())
	isNamed := m.self != "" && m.self != "_"
	isStream := m.owner.TypeParams() != nil || syntax.IsStreamOn(m.side, types.NewPointer(m.owner))
	hasOtherReceiver := byValue && m.byPointer
	if !isNamed || !isStream || hasOtherReceiver {
		return no
	}
	var readings []*method
	for _, call := range x.MethodCalls(decl.Body, m.side.Basic()) {
		reading := *m
		if why := x.readBody(&reading, decl, call); why == nil {
			readings = append(readings, &reading)
		} else if why.Reason != Opaque {
			no = why
		}
	}
	if len(readings) == 0 {
		return no
	}
	*m = *slices.MinFunc(readings, compareReadings)
	return nil
}

// compareReadings puts first the reading whose stream has a Close, as a file or a connection does and
// a prefix that is served first does not. Then comes the one with fewer checks, and then the one with more work.
func compareReadings(a, b *method) int {
	lacksClose := func(m *method) int {
		if syntax.HasMethod(m.innerType, "Close") {
			return 0
		}
		return 1
	}
	return cmp.Or(lacksClose(a)-lacksClose(b), a.Guards-b.Guards, len(b.Work)-len(a.Work))
}

// readBody reads the body of a method around one inner call.
func (x *program) readBody(m *method, decl *ast.FuncDecl, call *ast.CallExpr) *Refusal {
	read := x.reader(m.file).Method(decl, m.side, call)
	if read == nil {
		return Opaque.Of(m.String())
	}
	var field *types.Var
	called := x.Receiver(call)
	if sel, ok := ast.Unparen(called).(*ast.SelectorExpr); ok && x.LocalVar(sel.X) == x.Signature(decl).Recv() {
		field, _ = x.Object(sel).(*types.Var)
	}
	if no := x.setInner(m, m.file.Quote(called), x.Info.TypeOf(called), field); no != nil {
		return no
	}
	standIn, err := read.StandIn(m.Inner, m.buffered)
	if err != nil {
		return refusalOf(err, m.String(), Opaque.Of(m.String()))
	}
	m.StandIn = *standIn
	return nil
}
