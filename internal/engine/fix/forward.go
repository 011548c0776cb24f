package fix

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/fix/body"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// The methods of plain fixes.

const (
	forwardText = `

// $1 hands a copy to the stream beneath, so that the kernel can move the bytes.
func ($2) $1($3 $4) (int64, error) {
$5
}`
	headText = `// The first bytes go through $1, for what it does only once.
const ${headSize} = 4 << 10
${head}, $2 := $3
if $2 != nil || ${head} < ${headSize} {
return ${head}, $2
}`
	exposeText = `

// SyscallConn offers the descriptor beneath, so that the kernel can move the bytes.
func ($1) SyscallConn() ($syscall.RawConn, error) {
$2
}`
	exposeIfConnText = `if ${conn inner}, ${ok} := $1.($syscall.Conn); ${ok} {
return ${conn inner}.SyscallConn()
}
return nil, $syscall.EINVAL`
)

// forward adds a WriteTo or a ReadFrom that calls io.Copy on the stream beneath, and then does the work of Read or Write once.
func (p *planner) forward(t *types.Named, side stream.Side) decision {
	return p.once(task{change: addForwarder, of: t.Obj(), side: side}, func() (*remedy, *Refusal) {
		m, no := p.readPlain(t, side, side.Transfer())
		if no != nil {
			return nil, no
		}
		// A reply's first bytes settle its status and its framing.
		needsHead := m.Skips || syntax.HasMethod(types.NewPointer(t), "WriteHeader")
		r := newRemedy("add a " + side.Transfer() + " method to " + t.Obj().Name())
		r.risks, r.evident = risks{WholeCopy, Forwarded}, m.onlyCounts() && !needsHead && p.isMadeOnce(t)
		return r, p.insert(r, m.file, m.after, m.forwarder(needsHead))
	})
}

// forwarder returns the declaration of a WriteTo or a ReadFrom. With a head, the first bytes still go through m.
func (m *method) forwarder(hasHead bool) code {
	other, otherType := edit.Local("w", "dst"), edit.Expand("$io.Writer")
	rest := edit.Expand("$io.Copy($1, $2)", other, m.Inner)
	first := edit.Expand("$io.Copy($1, $io.LimitReader($2, ${headSize}))", other, m.self)
	if m.side == stream.Destination {
		other, otherType = edit.Local("r", "src"), edit.Expand("$io.Reader")
		rest = edit.Expand("$io.Copy($1, $2)", m.Inner, other)
		first = edit.Expand("$io.Copy(struct{ $io.Writer }{$1}, $io.LimitReader($2, ${headSize}))", m.self, other)
	}
	head, work, total, err := code(""), m.Work, body.Count, edit.Local("err", "copyErr")
	if hasHead {
		head, total = edit.Expand(headText, code(m.side.Basic()), err, first), edit.Expand("${head} + $1", total)
	}
	if !m.onlyCounts() {
		work = edit.Expand("if $1 > 0 {\n$2\n}", body.Count, work)
	}
	text := "return " + rest
	if head+work != "" {
		text = edit.Lines(head, edit.Expand("$1, $2 := $3", body.Count, err, rest), work, "return "+total+", "+err)
	}
	return edit.Expand(forwardText, code(m.side.Transfer()), m.self+" "+m.receiver, other, otherType, text)
}

// onlyCounts reports whether the work of a method is at most to add the count to fields of its receiver.
func (m *method) onlyCounts() bool {
	var fields []*types.Var
	if s, ok := m.owner.Underlying().(*types.Struct); ok {
		fields = slices.Collect(s.Fields())
	}
	for counter := range m.Counters {
		if counter.Contents || !slices.Contains(fields, counter.Object.(*types.Var)) {
			return false
		}
	}
	return m.Work == "" || m.OnlyAdds
}

// expose adds a SyscallConn. A copy on either side may use it to go round the wrapper, which must thus do nothing.
func (p *planner) expose(t *types.Named, side stream.Side) decision {
	return p.once(task{change: addSyscallConn, of: t.Obj()}, func() (*remedy, *Refusal) {
		m, no := p.readPlain(t, side, "SyscallConn")
		if no != nil {
			return nil, no
		}
		if !m.IsIdle() || m.addressed || !p.isIdleOnOtherSide(m) {
			return nil, Opaque.Of(m.String())
		}
		var text code
		switch _, isParam := m.innerType.(*types.TypeParam); {
		case syntax.HasMethod(m.innerType, "SyscallConn"):
			text = edit.Expand("return $1.SyscallConn()", m.Inner)
		case types.IsInterface(m.innerType) && !isParam:
			text = edit.Expand(exposeIfConnText, m.Inner)
		default:
			return nil, NoGain.Refuse()
		}
		r := newRemedy("add a SyscallConn method to " + t.Obj().Name())
		r.risks, r.evident = risks{WholeCopy, Forwarded}, p.isMadeOnce(t)
		return r, p.insert(r, m.file, m.after, edit.Expand(exposeText, m.self+" "+m.receiver, text))
	})
}

// isIdleOnOtherSide reports whether the type of a Read has no Write, or one that only passes the call on as well, and the other way round.
func (p *planner) isIdleOnOtherSide(m *method) bool {
	if !syntax.HasMethod(types.NewPointer(m.owner), m.side.Other().Basic()) {
		return true
	}
	other, no := p.readPlain(m.owner, m.side.Other(), "SyscallConn")
	return no == nil && other.IsIdle() && other.innerType == m.innerType
}

// readPlain reads a method that a whole copy is to go round, by a new one of some name.
func (p *planner) readPlain(t *types.Named, side stream.Side, name string) (*method, *Refusal) {
	m, no := p.readMethod(t, side, name, p.isSeenByValue(t))
	switch {
	case no != nil:
		return nil, no
	case syntax.HasMember(t, name): // as a Unix socket has a WriteTo for packets
		return nil, HasMethod.Of(t.Obj().Name() + "." + name)
	case m.Checks != "", m.HasQuota(): // it must be asked again as the copy goes on
		return nil, Opaque.Of(m.String())
	case m.Returns, m.MindsPieces, m.MindsErrors: // its work cannot be done once, at the end
		return nil, Opaque.Of(m.String())
	case !p.forwardsToo(m.innerType, side):
		return nil, Opaque.Of(m.String())
	case p.guardsRecursion(t):
		return nil, Recursion.Refuse()
	}
	if heir := p.heirOf(t, side, name); heir != nil {
		return nil, Inherited.Of(heir.Obj().Name())
	}
	return m, nil
}

// forwardsToo reports whether a copy that is handed to a value of type t can go on, as far as its static type tells.
func (p *planner) forwardsToo(t types.Type, side stream.Side) bool {
	switch {
	case types.IsInterface(t), syntax.HasMethod(t, side.Transfer()):
		return true
	case syntax.IsEnd(t), syntax.IsType(t, "io", "LimitedReader"):
		return true
	}
	return shape.Named(t) != nil && p.through(shape.Named(t)) != nil // it is a layer, and may get a method of its own
}

// guardsRecursion reports whether a WriteTo or a ReadFrom relies on t to hide that very method:
//
//	func (c *conn) ReadFrom(r io.Reader) (int64, error) { return io.Copy(writerOnly{c}, r) }
func (p *planner) guardsRecursion(t *types.Named) bool {
	for _, s := range p.through(t) {
		for layer := range layers(s.Copy) {
			isMask := layer.Layer != nil && layer.Layer.Mask
			if s.InTransfer && isMask && keyOfLayer(layer.Layer) == keyOfType(t) {
				return true
			}
		}
	}
	// No copy in sight need go through that method.
	return slices.ContainsFunc(p.Uses(t.Obj()), func(use cursor) bool {
		decl, ok := syntax.TopOf(use).Node().(*ast.FuncDecl)
		isInTransfer := ok && decl.Recv != nil && slices.Contains([]string{"WriteTo", "ReadFrom"}, decl.Name.Name)
		return isInTransfer && use.ParentEdgeKind() == edge.CompositeLit_Type
	})
}

// heirOf returns a type in sight that embeds t and has a Read or Write of its own, which a new method of t would go round. It may be nil.
func (p *planner) heirOf(t *types.Named, side stream.Side, name string) *types.Named {
	for _, use := range p.Uses(t.Obj()) {
		for spec := range use.Enclosing((*ast.TypeSpec)(nil)) {
			outer := shape.Named(p.Info.TypeOf(spec.Node().(*ast.TypeSpec).Name))
			if outer == nil || !embeds(outer, t) {
				continue
			}
			if syntax.DeclaresMember(outer, side.Basic()) && !syntax.DeclaresMember(outer, name) {
				return outer
			}
		}
	}
	return nil
}

func embeds(outer, t *types.Named) bool {
	fields, ok := outer.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool {
		return f.Embedded() && shape.Named(f.Type()) != nil && shape.Named(f.Type()).Obj() == t.Obj()
	})
}
