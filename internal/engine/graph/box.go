package graph

import (
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// box adds the conversion of a value to an interface.
func (b *builder) box(in *ir.Instr, at ir.Place) {
	t, dst, v := b.fn.Unit().Types[in.Type], b.proc.reg(in.Dst), b.operand(in.Args[0])
	made := Label{Kind: Box, Type: t, At: at, Instr: in, inside: v}
	if in.Flags&ir.AsAny != 0 && b.isUsers(b.fn) {
		b.untyped = append(b.untyped, dst)
	}
	switch {
	case in.Type != 0 && !t.Listed && !t.Carries:
		// A number or a plain struct, on its way to a log.
	case isStdPointer(t) && (known.Types[t.ID] != nil || v != nil):
		b.boxStd(made, dst)
	default:
		b.add(dst, b.newBox(made))
	}
}

// isStdPointer reports whether t is like *os.File. The label of such a value is the same in an interface and out of one.
func isStdPointer(t *ir.Type) bool { return t.Std && t.Class == ir.Pointer }

// boxStd is box for such a pointer. A model has made it, unless it is a literal or comes from out of sight.
func (b *builder) boxStd(made Label, dst *Node) {
	b.each(made.inside, func(l *Label) {
		isUnknownFile := l.Kind == Top && made.Type.ID == known.File // its type does not say what a file is
		switch {
		case l.Type != nil || isUnknownFile:
			b.add(dst, l)
		case l.Kind == Cell: // &io.LimitedReader{R: f}, whose box has the parts of its variable
			if l.parts == nil {
				l.parts = map[string]*Label{}
			}
			literal := made
			literal.parts = l.parts
			b.add(dst, b.newLabel(literal))
		}
	})
	dst.dependOn(made.inside)
	b.ifEmpty(dst, func() { b.add(dst, b.newLabel(made)) })
}

// newBox returns the label of a value in an interface, and reaches the methods that
// no call in the graph would: those that a copy calls, and those that take no stream.
func (g *Graph) newBox(made Label) *Label {
	t := made.Type
	near := g.program.Header(t.Decl.Pkg).IsNear(g.header)
	for i := range t.Methods {
		m := &t.Methods[i]
		if m.Owner.Name == "" || t.Std {
			continue
		}
		if known.CalledByCopy(m.Name) {
			if fn := ir.Lookup(g.program, m.Ref()); fn != nil {
				g.reach(fn)
			}
		} else if near && !t.IsStream() {
			if fn := ir.Lookup(g.program, m.Ref()); fn != nil && !fn.Streams {
				g.madeAt(m.Ref(), made.At)
			}
		}
	}
	return g.newLabel(made)
}

// assert adds dst = v.(t), which lets through only the labels that have that type.
func (b *builder) assert(v *Node, t *ir.Type, dst *Node) {
	if dst == nil {
		return
	}
	dst.dependOn(v)
	b.each(v, func(l *Label) {
		switch {
		case l.Kind == Top:
			b.add(dst, l)
		case l.Type == nil || !l.Type.Satisfies(t):
		case l.Kind == Box && t.Class != ir.Interface && !isStdPointer(t):
			b.flow(l.inside, dst)
		default:
			b.add(dst, l)
		}
	})
}
