package flow

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A closure is a function value.
type closure struct {
	ref      ir.Ref // with no Pkg, a method to look up in receiver
	captured []value
	receiver value
	bound    bool

	native func(r *run, site *callSite, args []value) []value // for one that a model makes
	serves bool                                               // native is an HTTP handler
}

// A callSite is the context of one call.
type callSite struct {
	origin
	flags    ir.Flags
	std      bool
	required *requirement
	credit   *trail // if set, it answers for a callee in another package
}

// A requirement is a stack of the //zcvet:require directives in force.
type requirement struct {
	directive place
	blame     *trail
	up        *requirement
}

func (m *machine) function(ref ir.Ref) *atom {
	a := m.functions[ref]
	if a == nil {
		a = &atom{kind: function, closure: &closure{ref: ref}}
		m.functions[ref] = a
	}
	return a
}

func (r *run) newClosure(c *closure, at origin) value {
	a := &atom{kind: function, closure: c, origin: at}
	r.leaveForLater(a)
	return a.value()
}

func (m *machine) lookup(ref ir.Ref) *ir.Func {
	if ref.Pkg == m.own.Path {
		return m.own.Func(ref.Name)
	}
	if u := m.program.Unit(ref.Pkg); u != nil {
		return u.Func(ref.Name)
	}
	return nil
}

func (r *run) siteOf(f *frame, in *ir.Instr) *callSite {
	site := &callSite{origin: f.origin(in), flags: in.Flags, std: in.Flags&ir.Std != 0, required: f.required}
	if in.Flags&ir.Required != 0 {
		site.required = &requirement{place{f.fn.Unit(), in.Type}, f.trail, f.required}
	}
	return site
}

func (r *run) callInstr(f *frame, in *ir.Instr) []value {
	args := r.operands(f, in)
	switch {
	case in.Flags&ir.Defer != 0:
		f.defers = append(f.defers, deferred{r.path, in, args})
	case in.Flags&ir.Go != 0:
		r.spawn(func() { r.perform(f, in, args) })
	default:
		return r.perform(f, in, args)
	}
	return nil
}

func (r *run) runDefers(f *frame) {
	path := r.path
	for _, d := range slices.Backward(f.defers) {
		if r.path = r.conds.And(path, d.path); r.path != cond.Never {
			r.perform(f, d.in, d.args)
		}
	}
	r.path = path
}

func (r *run) perform(f *frame, in *ir.Instr, args []value) []value {
	site := r.siteOf(f, in)
	switch in.Op {
	case ir.Dynamic:
		return r.callValue(site, args[0], args[1:])
	case ir.Invoke:
		return r.invoke(site, args[0], in.Ref.Name, args[1:])
	case ir.Opaque:
		r.opaque(site, in.Ref, args)
		return nil
	}
	return r.call(site, in.Ref, nil, args)
}

// branch makes a call for each atom that v can be, and joins the results.
func (r *run) branch(v value, call func(*atom) []value) []value {
	v = r.resolve(v)
	if a := v.only(); a != nil {
		return call(a)
	}
	type outcome struct {
		when    cond.Cond
		results []value
		isNil   bool
	}
	var outcomes []outcome
	path, after, width := r.path, cond.Never, 0
	for _, o := range v {
		if r.path = r.conds.And(path, o.when); r.path != cond.Never {
			results := call(o.atom)
			outcomes = append(outcomes, outcome{o.when, results, o.kind == zero})
			after, width = r.conds.Or(after, r.path), max(width, len(results))
		}
	}
	if r.path = after; len(outcomes) == 0 {
		r.path = path
	}
	joined := make([]value, width)
	for i := range joined {
		for _, o := range outcomes {
			result := nth(o.results, i)
			if o.isNil {
				result = r.zero.value()
			}
			joined[i] = r.add(joined[i], o.when, result)
		}
		joined[i] = r.simplified(r.settle(joined[i]))
	}
	return joined
}

func (r *run) callValue(site *callSite, callee value, args []value) []value {
	return r.branch(callee, func(a *atom) []value { return r.callAtom(site, a.payload(), args) })
}

func (r *run) callAtom(site *callSite, a *atom, args []value) []value {
	switch {
	case a.kind == zero:
		return nil
	case a.kind != function:
		return r.unresolved(site, "", args)
	}
	r.markCalled(a)
	c := a.closure
	site = site.credited(a)
	switch {
	case c.native != nil:
		return c.native(r, site, args)
	case c.bound && c.ref.Pkg == "":
		return r.invoke(site, c.receiver, c.ref.Name, args)
	case c.bound:
		args = append([]value{c.receiver}, args...)
	}
	return r.call(site, c.ref, a, args)
}

// credited returns the site of a call to a. If another package made a for this
// one, the call that asked for it answers for what it does.
func (s *callSite) credited(a *atom) *callSite {
	if a.via == nil && s.flags&ir.ArgSpans == 0 && !a.made.isValid() {
		return s
	}
	c := *s
	c.flags &^= ir.ArgSpans
	if a.via != nil && a.via.at.unit != a.made.unit {
		c.credit = a.via
	} else if a.kind == box && a.made.isValid() && a.typ.Decl.Pkg != a.made.unit.Path {
		c.credit = &trail{at: a.made, flags: ir.Handed | ir.Joins, up: a.via}
	}
	return &c
}

// call calls a declared function or, with its closure, a literal.
func (r *run) call(site *callSite, ref ir.Ref, closure *atom, args []value) []value {
	if model, ok := known.Lookup(ref.Pkg, ref.Name); ok {
		return r.model(site, ref, model, args)
	}
	if fn := r.lookup(ref); fn != nil {
		return r.enter(site, fn, closure, args)
	}
	opaque := *site
	index := r.program.Index(ref.Pkg)
	opaque.std = index == nil
	if r.probe != nil && (index != nil && ir.Has(index.Waits, ref.Name) || known.Waits(ref.Pkg, ref.Name)) {
		r.probe.note(r, stream.Controls, "may wait in "+ref.Name)
	} else if r.probe != nil && !opaque.std {
		r.probe.change(r, ir.Notify, "")
	}
	for i := 0; i < len(args) && !opaque.std; i++ {
		r.forget(args[i], false)
	}
	r.opaque(&opaque, ref, args)
	return nil
}

// invoke calls a method of an interface.
func (r *run) invoke(site *callSite, receiver value, name string, args []value) []value {
	if r.probe != nil && r.probe.intercept(r, receiver, name, args) {
		return nil
	}
	return r.branch(receiver, func(a *atom) []value {
		// A WriteTo or ReadFrom of a stream is left to the simulator. That of anything else is plain code.
		plain := a.kind == box && !a.typ.Std && !a.has("Read") && !a.has("Write") && (r.probe == nil || r.probe.holes[a] == nil)
		switch {
		case a.kind == zero:
		case name == "WriteTo" && !plain:
			r.copy(site, "the WriteTo call", stream.WriteTo, args[0], a.value())
		case name == "ReadFrom" && !plain:
			r.copy(site, "the ReadFrom call", stream.ReadFrom, a.value(), args[0])
		case name == "SyscallConn" && r.probe != nil:
			r.probe.descriptor(r, site, a)
		case name == "Write":
			r.markSent(a.value())
		case name != "Read" && name != "ReadAt":
			return r.method(site, a, name, args)
		}
		return nil
	})
}

// method runs the method that a's dynamic type has.
func (r *run) method(site *callSite, a *atom, name string, args []value) []value {
	switch {
	case a.kind == endpoint && a.response != nil:
		return r.responseMethod(site, a, name)
	case name == "RoundTrip" && len(args) == 1 && (a.isUnknown() || a.kind == box && a.typ.Std):
		return r.call(site, ir.Ref{Pkg: "net/http", Name: "Transport.RoundTrip"}, nil, []value{a.value(), args[0]})
	case a.kind == endpoint && name == "Stat":
		return []value{r.stat(a)}
	case name == "Size" && (a.kind == info || a.isUnknown()):
		return []value{(&atom{text: fileSize}).value()}
	case a.kind == info && name == "Mode":
		return []value{a.value()}
	case name == "IsDir" && (a.kind == info || a.isUnknown()):
		return []value{r.boolean(r.isIrregular(a))}
	case a.kind == endpoint || a.kind == info || name == "Value" && a.isUnknown():
		return nil
	case a.kind == unknown && a.open && name == "Open" && a.typ != nil && a.typ.Std:
		return []value{r.newOpenEnd("a file of an "+a.typ.Name, site.origin, stream.File).markOpen().value()}
	case a.kind != box || a.typ.Decl.Name == "" && !a.typ.Listed:
		return r.unresolved(site, name, args)
	}
	if r.isBorrowed(a) {
		if r.overstacks(r.receivers, a) || name == "Header" && slices.Contains(r.receivers, a) {
			return []value{r.zero.value()}
		}
		r.receivers = append(r.receivers, a)
		defer func() { r.receivers = r.receivers[:len(r.receivers)-1] }()
	}
	switch name {
	case "ServeHTTP":
		r.markCalled(a)
		fallthrough
	case "Accept", "Open":
		site = site.credited(a)
	}
	m := a.typ.Method(name)
	if m == nil {
		if a.typ.Listed || a.typ.Std {
			return nil
		}
		m = &ir.Method{Owner: a.typ.Decl}
	}
	receiver := a.inner.value()
	for _, index := range m.Path {
		field := a.typ.Unit().Fields[index]
		if receiver = r.fieldOf(receiver, field); field.TypeOf().Class != ir.Struct {
			receiver = r.deref(receiver)
		}
	}
	switch {
	case m.Owner.Name == "":
		return r.invoke(site, receiver, name, args)
	case m.Recv != 0:
		return r.invoke(site, r.box(receiver, a.typ.Unit().Types[m.Recv], origin{}), name, args)
	case m.Deref:
		receiver = r.deref(receiver)
	}
	return r.call(site, ir.Ref{Pkg: m.Owner.Pkg, Name: m.Owner.Name + "." + strings.TrimSuffix(name, "'")}, nil, append([]value{receiver}, args...))
}

func (a *atom) markOpen() *atom {
	a.open = true
	return a
}

// opaque is a call of a function that has no summary, and so does nothing with streams but use them.
func (r *run) opaque(site *callSite, ref ir.Ref, args []value) {
	if r.probe != nil {
		r.probe.opaque(r, site, ref, args)
	} else {
		r.touchResponses(args, site.std)
	}
	r.handOver(site, args)
}

// unresolved is a call whose callee is not known, and so may do anything.
func (r *run) unresolved(site *callSite, method string, args []value) []value {
	if r.probe != nil {
		r.probe.unresolved(r, site, method, args)
		return nil
	}
	for _, arg := range args {
		r.escape(arg, site.made, nil)
		r.forget(arg, true)
	}
	r.touchResponses(args, false)
	r.handOver(site, args)
	if method == "" {
		return nil
	}
	return []value{r.newUnknown("it comes from a call of " + method + " on a value whose type is out of sight").value()}
}
