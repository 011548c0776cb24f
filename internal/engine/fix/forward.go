package fix

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The methods of plain fixes.

var copyErr = edit.Local("err", "copyErr")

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
)

// forward adds a WriteTo or a ReadFrom that calls io.Copy on the stream beneath, and then does the work of Read or Write once.
func (p *planner) forward(t *types.Named, side stream.Side) (*remedy, *Refusal) {
	m, no := p.readPlain(t, side, side.Transfer())
	if no != nil {
		return nil, no
	}
	other, otherType := edit.Local("w", "dst"), edit.Expand("$io.Writer")
	rest := edit.Expand("$io.Copy($1, $2)", other, m.inner)
	head := edit.Expand("$io.Copy($1, $io.LimitReader($2, ${headSize}))", other, m.self)
	if side == stream.Destination {
		other, otherType = edit.Local("r", "src"), edit.Expand("$io.Reader")
		rest = edit.Expand("$io.Copy($1, $2)", m.inner, other)
		head = edit.Expand("$io.Copy(struct{ $io.Writer }{$1}, $io.LimitReader($2, ${headSize}))", m.self, other)
	}
	onlyCounts, work, total := p.onlyCounts(m), m.workCode, count
	if !onlyCounts {
		work = edit.Expand("if $1 > 0 {\n$2\n}", count, work)
	}
	// A reply's first bytes settle its status and its framing.
	if m.skips || hasMethod(types.NewPointer(t), "WriteHeader") {
		head, total = edit.Expand(headText, code(side.Basic()), copyErr, head), edit.Expand("${head} + $1", count)
	} else {
		head = ""
	}
	body := edit.Lines(head, edit.Expand("$1, $2 := $3", count, copyErr, rest), work, edit.Expand("return $1, $2", total, copyErr))
	if head+work == "" {
		body = "return " + rest
	}
	r := &remedy{risks: risks{WholeCopy, Forwarded}, evident: onlyCounts && head == "" && p.isMadeOnce(t)}
	r.Title = "add a " + side.Transfer() + " method to " + t.Obj().Name()
	return r, p.insert(r, m.file, m.after, edit.Expand(forwardText, code(side.Transfer()), m.self+" "+m.receiver, other, otherType, body))
}

// readPlain reads a method that a whole copy is to go round, by a new one of some name.
func (p *planner) readPlain(t *types.Named, side stream.Side, name string) (*method, *Refusal) {
	m, no := p.readMethod(t, side, name, p.isSeenByValue(t))
	switch {
	case no != nil:
		return nil, no
	case hasMember(t, name): // as a Unix socket has a WriteTo for packets
		return nil, HasMethod.Of(t.Obj().Name() + "." + name)
	case m.checksCode != "" || len(m.rooms) > 0 || m.returns || m.mindsPieces || m.mindsErrors || !p.forwardsToo(m.innerType, side):
		return nil, Opaque.Of(m.String())
	case slices.ContainsFunc(p.through(t), func(s *stream.Sighting) bool { return s.InTransfer && isOwnMask(s, t) }):
		return nil, Recursion.Refuse()
	}
	for _, use := range p.uses[t.Obj()] {
		for c := range use.Enclosing((*ast.TypeSpec)(nil)) {
			outer := namedOf(p.Info.TypeOf(c.Node().(*ast.TypeSpec).Name))
			if outer != nil && embeds(outer, t) && p.declaresMember(outer, side.Basic()) && !p.declaresMember(outer, name) {
				return nil, Inherited.Of(outer.Obj().Name())
			}
		}
		if isInTransfer(use) && kindOf(use) == edge.CompositeLit_Type {
			return nil, Recursion.Refuse()
		}
	}
	return m, nil
}

// forwardsToo reports whether a copy that is handed to a value of type t can go on, as far as its static type tells.
func (p *planner) forwardsToo(t types.Type, side stream.Side) bool {
	isLayer := namedOf(t) != nil && p.through(namedOf(t)) != nil
	return types.IsInterface(t) || hasMethod(t, side.Transfer()) || isEnd(t) || isStdType(t, "io", "LimitedReader") || isLayer
}

func isOwnMask(s *stream.Sighting, t *types.Named) bool {
	for layer := range layers(s.Copy) {
		if layer.Layer != nil && layer.Layer.Mask && layer.Layer.TypeName == t.Obj().Name() {
			return true
		}
	}
	return false
}

func embeds(outer, t *types.Named) bool {
	fields, ok := outer.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool {
		return f.Embedded() && namedOf(f.Type()) != nil && namedOf(f.Type()).Obj() == t.Obj()
	})
}

// onlyCounts reports whether the work of a method is at most to add the count to fields of its receiver.
func (p *planner) onlyCounts(m *method) bool {
	fields, _ := m.owner.Underlying().(*types.Struct)
	for counter := range m.counters {
		if fields == nil || !slices.Contains(slices.Collect(fields.Fields()), counter.Object.(*types.Var)) || counter.contents {
			return false
		}
	}
	for text := range strings.Lines(string(m.workCode)) {
		if _, amount, _ := strings.Cut(strings.TrimSpace(text), " += "); amount != string(count) && amount != "int("+string(count)+")" {
			return false
		}
	}
	return true
}

const exposeText = `

// SyscallConn offers the descriptor beneath, so that the kernel can move the bytes.
func ($1) SyscallConn() ($syscall.RawConn, error) {
$2
}`

// expose adds a SyscallConn. A copy on either side may use it to go round the wrapper, which must thus do nothing.
func (p *planner) expose(t *types.Named, side stream.Side) (*remedy, *Refusal) {
	m, no := p.readPlain(t, side, "SyscallConn")
	if no != nil {
		return nil, no
	}
	isIdle := m.isIdle()
	if hasMethod(types.NewPointer(t), side.Other().Basic()) {
		other, no := p.readPlain(t, side.Other(), "SyscallConn")
		isIdle = isIdle && no == nil && other.isIdle() && other.innerType == m.innerType
	}
	_, isParam := m.innerType.(*types.TypeParam)
	body := edit.Expand("return $1.SyscallConn()", m.inner)
	switch {
	case !isIdle || m.inner[0] == '&':
		return nil, Opaque.Of(m.String())
	case hasMethod(m.innerType, "SyscallConn"):
	case isParam || !types.IsInterface(m.innerType):
		return nil, NoGain.Refuse()
	default:
		body = edit.Expand("if ${conn inner}, ${ok} := $1.($syscall.Conn); ${ok} {\nreturn ${conn inner}.SyscallConn()\n}\nreturn nil, $syscall.EINVAL", m.inner)
	}
	r := &remedy{risks: risks{WholeCopy, Forwarded}, evident: p.isMadeOnce(t)}
	r.Title = "add a SyscallConn method to " + t.Obj().Name()
	return r, p.insert(r, m.file, m.after, edit.Expand(exposeText, m.self+" "+m.receiver, body))
}
