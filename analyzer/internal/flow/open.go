package flow

import (
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// Values that are made out of sight: parameters, and fields with no allocation in view.

// An end is a file or a socket.
type end struct {
	kind   stream.Kind
	kinds  []stream.Kind // for stream.Open
	name   string        // for stream.Open
	served bool
	moded  bool // it is a regular file, and only O_APPEND is in doubt
}

func endKind(t *ir.Type) stream.Kind {
	switch t.ID {
	case known.File:
		return stream.File
	case known.TCPConn:
		return stream.TCP
	case known.UnixConn:
		return stream.Unix
	}
	return stream.Unknown
}

func (r *run) newEnd(kind stream.Kind, at origin) *atom {
	return &atom{kind: endpoint, typ: stdTypes[known.TypeOf(kind)], end: &end{kind: kind}, origin: at}
}

func (r *run) newOpenEnd(name string, at origin, kinds ...stream.Kind) *atom {
	a := r.newEnd(kinds[0], at)
	a.end = &end{kind: stream.Open, kinds: kinds, name: name}
	return a
}

func (r *run) newOpenConn(at origin) *atom {
	return r.newOpenEnd("a net.Conn", at, stream.TCP, stream.Unix)
}

// openValue returns what a caller out of sight may pass as a t.
func (r *run) openValue(t *ir.Type, at origin) value {
	if kind := endKind(t); kind != stream.Unknown {
		return r.newEnd(kind, at).value()
	}
	if t.Class != ir.Interface || len(t.Methods) == 0 {
		return (&atom{open: true, typ: t, text: "it is a parameter"}).value()
	}
	switch {
	case t.Method("WriteHeader") != nil && stdTypes[known.Response].Implements(t):
		return r.writer(at)
	case t.Method("Accept") != nil && stdTypes[known.TCPListener].Implements(t):
		return r.boxAtom(r.anyNetwork, stdTypes[known.TCPListener], at).value()
	}
	kinds := slices.DeleteFunc([]stream.Kind{stream.TCP, stream.File, stream.Unix}, func(kind stream.Kind) bool {
		return !stdTypes[known.TypeOf(kind)].Implements(t)
	})
	if len(kinds) > 0 && t.Carries {
		name := "a value of type " + t.Name
		if t.Name == "" {
			name = "a stream"
		}
		a := r.newOpenEnd(name, at, kinds...)
		a.open = true
		return a.value()
	}
	payload := &atom{open: true, typ: t, text: "it is a parameter of type " + t.Name}
	if sole := r.soleImplementation(t); sole != nil {
		return r.boxAtom(payload, sole, origin{}).value()
	}
	return payload.value()
}

// soleImplementation returns the one type that a package stores in its own interface, or nil.
func (m *machine) soleImplementation(iface *ir.Type) (sole *ir.Type) {
	if u := m.program.Unit(iface.Decl.Pkg); u != nil {
		for _, b := range u.Boxings {
			if b.Interface == iface.Decl.Name {
				if sole != nil {
					return nil
				}
				sole = u.Types[b.Type]
			}
		}
	}
	return sole
}

// A lazy is the content of a field or package variable, looked up when it is first used.
type lazy struct {
	field       *ir.Field
	holder      *cell // nil for a variable
	settersOnly bool  // the allocation is known, and left the field nil
	resolved    value
}

// unseenPart returns the content of a part of a struct that is made out of sight.
func (r *run) unseenPart(p *cell, open bool) value {
	field := p.field
	switch {
	case field == nil:
		return nil
	case field.Std && field.Name == "Body":
		return r.newStd(known.Body, origin{}, nil)
	case field.Std && field.Name == "ProtoMajor":
		return r.integer(1).value()
	case field.Std || !r.isWorthLookingUp(field):
		return (&atom{open: open && !field.Std, text: "the field " + field.Name + " is set out of sight"}).value()
	}
	return (&atom{kind: pending, open: open, lazy: &lazy{field: field, holder: p.parent}}).value()
}

// isWorthLookingUp reports whether to find out what is stored in a field. The
// fields of a struct are looked up one by one. So are those behind a pointer in
// a dependency, where telling the instances apart is not worth the work.
func (r *run) isWorthLookingUp(field *ir.Field) bool {
	t := field.TypeOf()
	if !t.Carries || t.Class == ir.Struct {
		return false
	}
	return t.Streams || t.Class == ir.Interface || field.Owner.Pkg == r.own.Path && !t.Recursive
}

// global returns this run's cell for a package variable.
func (r *run) global(field *ir.Field) *cell {
	key := fieldKey{field.Owner, field.Name}
	if c := r.globals[key]; c != nil {
		return c
	}
	c := r.newCell(r.newUnknown("the variable "+field.Name+" is set out of sight").value(), origin{})
	c.field, c.born, c.path, c.unseen = field, r.start+1, cond.Always, true
	r.globals[key] = c
	switch name := field.Owner.Pkg + "." + field.Name; {
	case name == "os.Stdin" || name == "os.Stdout" || name == "os.Stderr":
		c.content = r.newOpenEnd(name, origin{}, stream.File, stream.Pipe).value()
	case name == "io.Discard" || name == "io/ioutil.Discard":
		c.content = r.newStd(known.Discard, origin{}, nil)
	case name == known.DefaultMux:
		c.content = r.defaultMux()
	case !field.Std && field.TypeOf().Carries:
		c.content = (&atom{kind: pending, lazy: &lazy{field: field}}).value()
	}
	return c
}

// resolve replaces the atoms that stand for others.
func (r *run) resolve(v value) value {
	v = r.expand(v)
	isStale := func(a *atom) bool { return a.kind == endpoint && a.response != nil && a.response.isStale(r) }
	if !v.any(isStale) {
		return v
	}
	var sum value
	for _, o := range v {
		if isStale(o.atom) {
			sum = r.add(sum, o.when, r.writer(o.origin))
		} else {
			sum = r.add(sum, o.when, o.value())
		}
	}
	return r.settle(sum)
}

// expand looks up the fields and variables in v.
func (r *run) expand(v value) value {
	switch {
	case len(v) == 0:
		return r.anything.value()
	case !v.any(func(a *atom) bool { return a.kind == pending }):
		return v
	case len(v) == 1:
		return r.lookUp(v[0].atom)
	}
	var sum value
	for _, o := range v {
		if o.kind != pending {
			sum = r.add(sum, o.when, o.value())
		} else if r.conds.Meet(r.path, o.when) {
			sum = r.add(sum, o.when, r.lookUp(o.atom))
		}
	}
	if len(sum) == 0 {
		return r.anything.value()
	}
	return r.settle(sum)
}

func (r *run) lookUp(a *atom) value {
	l := a.lazy
	if l.resolved == nil {
		path, top := r.path, r.top
		r.top = nil                                      // the work counts against the run, not the function that happens to ask first
		l.resolved, r.path = r.zero.value(), cond.Always // where a field is stored from itself, that adds nothing
		l.resolved = r.expand(r.stored(a))
		r.path, r.top = path, top
	}
	if !r.conds.Owns(l.resolved[0].when) {
		return r.unguarded(l.resolved, l)
	}
	return l.resolved
}

// stored returns whatever its package stores in a field. The fields of one
// holder are taken from one allocation, so that they stay paired.
func (r *run) stored(a *atom) value {
	l, field := a.lazy, a.lazy.field
	var sum value
	rest := cond.Always
	stores, cut := r.storesOf(field)
	for _, s := range stores {
		if s.instance != nil && l.settersOnly {
			continue
		}
		content := r.expand(s.content)
		if len(sum)+len(content) > maxOptions/2 {
			cut = storersWhy // what is left out is covered by an unknown
			continue
		}
		when := r.conds.Fresh()
		if s.instance != nil {
			when = r.pick(&l.holder.instances, s.instance)
		}
		sum, rest = r.add(sum, r.conds.And(rest, when), r.unguarded(content, [2]*cell{l.holder, s.cell.parent})), r.conds.AndNot(rest, when)
	}
	outside := field.Exported && r.program.Unit(field.Owner.Pkg) != nil && r.program.Unit(field.Owner.Pkg).Name != "main"
	switch {
	case len(stores) == 0 && a.open && field.Exported && cut == "":
		return r.openValue(field.TypeOf(), origin{})
	case cut != "" || outside || len(stores) == 0 && !l.settersOnly:
		return r.settle(r.add(sum, rest, (&atom{open: a.open, text: firstOf(cut, field.Name+" may be set out of sight")}).value()))
	}
	return r.settle(r.add(sum, rest, r.zero.value()))
}
