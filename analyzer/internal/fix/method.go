package fix

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A method is a WriteTo or ReadFrom to add to one of the package's types.
type method struct {
	methodKey
	code    code
	anchors []ast.Node // the declarations that it is best put after
	reads   []*file    // the files whose declarations it depends on
}

// fitsIn reports whether the method holds for every build that includes f.
func (m *method) fitsIn(f *file) bool {
	return !slices.ContainsFunc(m.reads, func(other *file) bool { return other != f && !other.isPortable() })
}

// addMethod plans a method that hands a copy to the stream beneath, and keeps the books of the type's Read or Write.
func (p *planner) addMethod(key methodKey) (*remedy, *refusal) {
	name, _ := p.Types.Scope().Lookup(key.typeName).(*types.TypeName)
	def, declared := p.defs[name]
	if !declared || name.IsAlias() || p.local[key.typeName] || !p.isEditable(p.fileAt(name.Pos())) {
		return nil, unsafe
	}
	passages := p.sightings.byType[key]
	if no := p.mayGain(name, key); no != nil {
		return nil, no
	}
	b, no := p.readBody(name, key.side, !slices.ContainsFunc(passages, func(through passage) bool {
		return !strings.HasPrefix(through.layer.Name, "*")
	}))
	if no != nil {
		return nil, no
	}
	// A reply's first bytes settle its status and framing, so they must take the old way.
	headFirst := b.latches || key.side == stream.Destination && hasMethod(types.NewPointer(name.Type()), "WriteHeader")
	for _, through := range passages {
		layer := through.layer
		if !p.isBeneath(b.innerType, layer.Inner) || b.countsOnSuccess && key.side == stream.Source && !isBare(layer.Inner) {
			return nil, unsafe
		}
		if through.OwnBuffer && layer.Layer.Mask {
			return nil, unsafe // it is there to force that buffer
		}
		if layer.Layer.SyscallConn != nil && (b.latches || len(b.counters) > 0 && p.isSkipped(through)) {
			return nil, unsafe // its books are not kept today, and would start to be
		}
		headFirst = headFirst || key.side == stream.Destination && layer.HTTP() != nil
	}
	if p.isWatched(b, passages) {
		return nil, &refusal{fmt.Sprintf("add a %s that forwards in slices, since its state is in use during the copy", key.side.Transfer())}
	}
	if key.side == stream.Source && slices.ContainsFunc(b.counters, p.isOffset) {
		return nil, &refusal{"add a WriteTo that forwards, and seek by something else: after a failed write it counts less than was read"}
	}
	m := &method{methodKey: key, code: b.method(headFirst), reads: append(b.files, p.fileAt(name.Pos()))}
	if b.decl != nil {
		m.anchors = append(m.anchors, b.decl)
	}
	m.anchors = append(m.anchors, p.lastDecl(name, topOf(def).Node()))
	return &remedy{title: fmt.Sprintf("add a %s method to %s", key.side.Transfer(), key.typeName), method: m}, nil
}

// isOffset reports whether a counter is given to a Seek.
func (p *planner) isOffset(counter types.Object) bool {
	return slices.ContainsFunc(p.uses[counter], func(use cursor) bool {
		for call := range use.Enclosing((*ast.CallExpr)(nil)) {
			if _, fn := p.asCall(call.Node()); fn != nil && fn.Name() == "Seek" {
				return true
			}
		}
		return false
	})
}

// lastDecl returns the last of a type's declaration and the methods that follow it in its file.
func (p *planner) lastDecl(name *types.TypeName, last ast.Node) ast.Node {
	for fn := range name.Type().(*types.Named).Methods() {
		if _, decl := p.declOf(fn); decl != nil && p.fileAt(decl.Pos()) == p.fileAt(last.Pos()) && decl.Pos() > last.Pos() {
			last = decl
		}
	}
	return last
}

func (p *planner) isSkipped(through passage) bool {
	for _, skip := range p.Go.Simulate(through.Copy).Skips {
		if skip.Wrapper == through.layer {
			return true
		}
	}
	return false
}

// isBeneath reports whether a value of type t can be the stream s, so that the simulator judges the right thing.
func (p *planner) isBeneath(t types.Type, s *stream.Stream) bool {
	named := namedOf(t)
	switch {
	case types.IsInterface(t) || s.Inner == nil && (s.Kind == stream.Unknown || s.Kind == stream.Memory):
		return true
	case named == nil:
		return false
	case s.Layer != nil:
		return s.Layer.TypeName == named.Obj().Name()
	}
	return isStd(named.Obj(), "os", "File") || isStd(named.Obj(), "net", "TCPConn", "UnixConn") || isStd(named.Obj(), "io", "LimitedReader")
}

// mayGain refuses a method that would clash with another, or reach further than the type itself.
func (p *planner) mayGain(name *types.TypeName, key methodKey) *refusal {
	transfer, basic := key.side.Transfer(), key.side.Basic()
	others := p.outsiders()
	if hasMember(name.Type(), transfer) || others.declares[name.Name()+"."+transfer] {
		return unsafe
	}
	if others.mention(name.Name(), [...]string{"WriterTo", "ReaderFrom"}[key.side]) {
		return unsafe // a test may hold it to the methods that it has
	}
	if p.sightings.inTransfer[key] || slices.ContainsFunc(p.uses[name], func(use cursor) bool {
		decl, ok := topOf(use).Node().(*ast.FuncDecl)
		return ok && decl.Name.Name == transfer
	}) {
		return &refusal{"copy without it here, since elsewhere it keeps a " + transfer + " from calling itself"}
	}

	if slices.ContainsFunc(append(slices.Clip(p.embedders[name]), name.Type()), func(t types.Type) bool { return p.wouldPass(t, transfer) }) {
		return &refusal{"add a " + transfer + " that forwards, and check the code that tests for one"}
	}

	inherited := &refusal{fmt.Sprintf("add a %s that forwards, and one to each type that embeds %s and has its own %s", transfer, name.Name(), basic)}
	if p.isEmbeddedOutOfSight(name) {
		return &refusal{fmt.Sprintf("add a %s that forwards, unless a test or another package embeds %s and has its own %s", transfer, name.Name(), basic)}
	}
	for _, outer := range p.embedders[name] {
		// It must get both methods from this type, and have had no other of the new name.
		_, fields := promotion(outer, basic)
		through := slices.ContainsFunc(fields, func(f *types.Var) bool { return namedOf(f.Type()) != nil && namedOf(f.Type()).Obj() == name })
		named := namedOf(outer)
		if !through || hasMember(outer, transfer) || named == nil || p.local[named.Obj().Name()] ||
			p.isEmbeddedOutOfSight(named.Obj()) || others.declares[named.Obj().Name()+"."+basic] {
			return inherited
		}
	}
	return nil
}

// hasMember reports whether t has a field or method of this name at any depth, even an ambiguous one.
func hasMember(t types.Type, name string) bool {
	obj, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return obj != nil || path != nil
}

// isEmbeddedOutOfSight reports whether a test, another build or another package may embed a type.
func (p *planner) isEmbeddedOutOfSight(name *types.TypeName) bool {
	if p.outsiders().embeds[name.Name()] || name.Exported() && p.Types.Name() != "main" {
		return true
	}
	return slices.ContainsFunc(p.uses[name], func(use cursor) bool {
		for spec := range use.Enclosing((*ast.TypeSpec)(nil)) {
			spec := spec.Node().(*ast.TypeSpec)
			alias, _ := p.Info.Defs[spec.Name].(*types.TypeName)
			return spec.Assign.IsValid() && typeName(spec.Type) == name.Name() && alias != name && p.isEmbeddedOutOfSight(alias)
		}
		return false
	})
}

// method writes the new method. With headFirst, it sends the first 4 KiB
// through the type's own Read or Write, which then does all that it does only once.
func (b *body) method(headFirst bool) code {
	taken := func(name string) bool { return b.names[name] }
	n, err, head, size := fresh(taken, "n", "copied"), fresh(taken, "err", "copyErr"), fresh(taken, "head"), fresh(taken, "headSize")
	io := qualifier("io")
	var arg, param, forward, first string
	if b.side == stream.Source {
		arg = fresh(taken, "w", "dst")
		param, forward = io+"Writer", fmt.Sprintf("%sCopy(%s, %s)", io, arg, b.inner)
		first = fmt.Sprintf("%sCopy(%s, %[1]sLimitReader(%[3]s, %s))", io, arg, b.self, size)
	} else {
		arg = fresh(taken, "r", "src")
		param, forward = io+"Reader", fmt.Sprintf("%sCopy(%s, %s)", io, b.inner, arg)
		first = fmt.Sprintf("%sCopy(struct{ %[1]sWriter }{%s}, %[1]sLimitReader(%[3]s, %s))", io, b.self, arg, size)
	}

	var out strings.Builder
	what := "copies straight " + [...]string{"from", "to"}[b.side] + " the stream beneath, so that the kernel can move the bytes"
	if headFirst {
		what = "passes the first bytes through " + b.side.Basic() + " and hands on the rest, so that the kernel can move them"
	}
	fmt.Fprintf(&out, "// %s %s.\n", b.side.Transfer(), what)
	fmt.Fprintf(&out, "func (%s %s) %s(%s %s) (int64, error) {\n", b.self, b.receiver, b.side.Transfer(), arg, param)
	total := n
	if headFirst {
		fmt.Fprintf(&out, "\tconst %s = 4 << 10\n\t%s, %s := %s\n", size, head, err, first)
		fmt.Fprintf(&out, "\tif %s != nil || %s < %s {\n\t\treturn %[2]s, %[1]s\n\t}\n", err, head, size)
		total = head + " + " + n
	}
	if !headFirst && len(b.counters) == 0 {
		fmt.Fprintf(&out, "\treturn %s\n}", forward)
		return code(out.String())
	}
	fmt.Fprintf(&out, "\t%s, %s := %s\n", n, err, forward)
	for _, line := range b.books {
		if len(b.counters) > 0 {
			fmt.Fprintf(&out, "\t%s\n", strings.ReplaceAll(string(line), amount, n))
		}
	}
	fmt.Fprintf(&out, "\treturn %s, %s\n}", total, err)
	return code(out.String())
}
