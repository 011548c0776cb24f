package graph

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A Call is a call instruction, and the functions that it may lead to.
type Call struct {
	in       *Proc
	at       ir.Place
	instr    *ir.Instr // nil in a fan
	targets  []*Proc
	supplied *Node             // what a model gets from a method that it calls: a file, or a connection
	made     map[dispatch]bool // the calls on other values that it has led to
}

// A dispatch is a call that another has led to.
type dispatch struct {
	callee  *Node
	method  string
	results *Node
}

// An invocation is a call with its operands, without the receiver. A promoted
// method or a model leads to further ones, which the same Call answers for.
type invocation struct {
	*Call
	method  string // "" calls the value itself
	args    []Arg
	results []*Node
}

func (c invocation) arg(i int) *Node {
	if i < len(c.args) {
		return c.args[i].Node
	}
	return nil
}

func (c invocation) result(i int) *Node {
	if i < len(c.results) {
		return c.results[i]
	}
	return nil
}

// mayCallFunc reports whether the callee may be a function value, as that of ServeHTTP is if it is an http.HandlerFunc.
func (c invocation) mayCallFunc() bool { return c.method == "" || c.method == known.ServeHTTP }

// with returns another call that c makes.
func (c invocation) with(method string, result *Node, args ...*Node) invocation {
	next := invocation{c.Call, method, make([]Arg, len(args)), []*Node{result}}
	for i, n := range args {
		next.args[i].Node = n
	}
	return next
}

func (b *builder) call(in *ir.Instr, at ir.Place) {
	c := invocation{Call: &Call{in: b.proc, at: at, instr: in}, args: b.args(in.Args)}
	b.calls[in], b.proc.calls = c.Call, append(b.proc.calls, c.Call)
	for i := range ir.Reg(in.N) {
		c.results = append(c.results, b.proc.reg(in.Dst+i))
	}
	switch in.Op {
	case ir.Call:
		b.static(c, in.Ref)
		return
	case ir.Opaque:
		b.expose(c, in.Flags&ir.Std == 0)
		return
	case ir.Invoke:
		c.method = in.Ref.Name
	}
	callee := c.arg(0)
	c.args = c.args[1:]
	switch c.method {
	case "Read", "Write", "ReadAt", "WriteAt": // they pass no stream
		return
	case known.ContextValueMethod:
		b.flow(b.context, c.result(0))
	}
	if c.mayCallFunc() && in.Flags&ir.Joins != 0 && b.isUsers(b.fn) {
		b.dynamic = append(b.dynamic, callee)
	}
	b.addMethodCopy(c, callee)
	b.dispatch(c, callee)
	b.unresolved = append(b.unresolved, unresolved{c, callee})
}

// addMethodCopy adds the copy that a method of an interface makes, if the standard library's method of that name makes one.
func (g *Graph) addMethodCopy(c invocation, receiver *Node) {
	sender, sends := known.Senders[c.method]
	switch {
	case len(c.args) != 1:
	case c.method == "WriteTo":
		g.addCopy(c, c.arg(0), receiver)
	case c.method == "ReadFrom":
		g.addCopy(c, receiver, c.arg(0))
	case sends:
		g.static(invocation{c.Call, "", append([]Arg{{Node: receiver}}, c.args...), nil}, sender)
	}
}

func (g *Graph) addCopy(c invocation, dst, src *Node) *Copy {
	added := &Copy{At: c.at, Instr: c.instr, Dst: dst, Src: src}
	if c.instr != nil {
		g.Copies = append(g.Copies, added)
	}
	return added
}

// static calls a declared function. A receiver is the first of c.args.
func (g *Graph) static(c invocation, ref ir.Ref) {
	model, modelled := known.Lookup(ref.Pkg, ref.Name)
	if router := known.RouterOf(ref.Pkg); router != nil && modelled {
		// The graph follows a router's own code, from where a server would enter it.
		if entry := ir.Lookup(g.program, ir.Ref{Pkg: ref.Pkg, Name: router.Entry}); entry != nil {
			g.reach(entry)
		}
	} else if modelled {
		g.model(c, ref, model)
		return
	}
	if fn := ir.Lookup(g.program, ref); fn != nil {
		g.bind(c, g.reach(fn), 0)
		return
	}
	g.expose(c, g.program.Header(ref.Pkg) != nil)
	for _, result := range c.results {
		g.flow(g.top, result)
	}
}

// bind passes the arguments to the parameters from first on, and the results back.
func (g *Graph) bind(c invocation, p *Proc, first int) {
	c.targets, p.callers = append(c.targets, p), append(p.callers, c.Call)
	for i, arg := range c.args {
		if arg.Node != nil {
			g.flow(arg.Node, p.param(first+i))
		}
	}
	for i, result := range c.results {
		if result != nil {
			g.flow(p.result(i), result)
		}
	}
}

// dispatch makes the call on each value of callee.
func (g *Graph) dispatch(c invocation, callee *Node) {
	g.batches(callee, func(labels []*Label) {
		// The labels come in the order of their IDs. Those of one group are taken together.
		for len(labels) > 0 {
			n := 1
			for n < len(labels) && labels[n].id/fanWidth == labels[0].id/fanWidth {
				n++
			}
			if n >= minFan {
				g.bind(c, g.fan(c, labels[:n]), 0)
			} else {
				for _, l := range labels[:n] {
					g.apply(c, l)
				}
			}
			labels = labels[n:]
		}
	})
}

// forward is dispatch for a call that another leads to. Wrappers may form a cycle.
func (g *Graph) forward(c invocation, callee *Node) {
	key := dispatch{callee, c.method, c.result(0)}
	if c.made[key] {
		return
	}
	if c.made == nil {
		c.made = map[dispatch]bool{}
	}
	c.made[key] = true
	g.dispatch(c, callee)
}

// apply makes the call on the values of one label.
func (g *Graph) apply(c invocation, l *Label) {
	switch {
	case l.Kind == Top:
		g.expose(c, true)
		for _, result := range c.results {
			g.flow(g.top, result)
		}
	case l.Kind == Func && c.mayCallFunc():
		g.applyFunc(c, l)
	case l.Kind != Box && g.applyModel(c, l): // which has made it
	case c.method == "" && l.Kind == Box: // a function of a named type
		g.forward(c, l.inside)
	case l.Type != nil:
		g.applyMethod(c, l)
	}
}

// applyFunc calls a function value.
func (g *Graph) applyFunc(c invocation, l *Label) {
	c.method = ""
	switch {
	case l.Bound && l.Ref.Pkg == "": // a method value of an interface
		c.method = l.Ref.Name
		g.addMethodCopy(c, l.Args[0].Node)
		g.forward(c, l.Args[0].Node)
		return
	case l.Bound:
		c.args = slices.Concat(l.Args, c.args)
	}
	g.static(c, l.Ref)
}

// applyMethod calls the method that the type of a label has.
func (g *Graph) applyMethod(c invocation, l *Label) {
	if p := g.methods[methodKey{l, c.method}]; p != nil {
		g.noteServed(c, l)
		g.bind(c, p, 1)
		return
	}
	m := l.Type.Method(c.method)
	isPartOfCopy := known.CalledByCopy(c.method) && c.method != "WriteHeader" && l.Type.IsStream()
	if m == nil || isPartOfCopy {
		return // a stream's WriteTo or ReadFrom is judged with the copy that calls it
	}
	g.noteServed(c, l)
	receiver := g.receiver(l, m)
	if m.Owner.Name == "" { // an embedded interface
		g.forward(c, receiver.Node)
		return
	}
	ref := m.Ref()
	if fn := ir.Lookup(g.program, ref); fn != nil && !l.Type.Std {
		if l.At.IsValid() {
			g.madeAt(ref, l.At)
		}
		if _, modelled := known.Lookup(ref.Pkg, ref.Name); !modelled {
			g.methods[methodKey{l, c.method}] = g.reach(fn)
		}
	}
	c.args = append([]Arg{receiver}, c.args...)
	g.static(c, ref)
}

// receiver returns what the method m of a label is given as its receiver.
func (g *Graph) receiver(l *Label, m *ir.Method) (receiver Arg) {
	switch {
	case len(m.Path) > 0: // the last embedded field is enough, since each is one node for all structs
		field := l.Type.Unit().Fields[m.Path[len(m.Path)-1]]
		cell := g.field(field)
		receiver.Node = cell.inside
		if field.TypeOf().Class == ir.Struct {
			receiver.Node = g.holding(cell)
		}
	case l.Type.Std && (l.Kind != Box || l.Type.Class == ir.Pointer): // a model needs the label itself
		receiver = Arg{Node: g.holding(l), Label: l}
	default:
		receiver.Node = l.inside
	}
	if m.Deref {
		receiver.Node = g.loaded(receiver.Node)
	}
	return receiver
}

// noteServed records the writer that a call gives to the handler l, if it is a call of ServeHTTP.
func (g *Graph) noteServed(c invocation, l *Label) {
	if c.method == known.ServeHTTP && l.Kind == Box && !l.Type.Std {
		g.flow(c.arg(0), g.part(l, writerPart).inside)
	}
}

// A methodKey is a method of one label. Its receiver is passed by the first call alone.
type methodKey struct {
	receiver *Label
	method   string
}
