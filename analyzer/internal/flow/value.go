package flow

import (
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// A value is what a register or variable holds: one of several atoms, each
// under its own condition. The nil value is one that is not followed.
type value []option

type option struct {
	when cond.Cond
	*atom
}

// An atom is one thing that a value can be. Atoms are compared by address.
type atom struct {
	kind  atomKind
	open  bool // unknown, lazy: it comes from a parameter that any caller may fill
	flag  bool // text: it only starts so; bytes: it is cut short; integer: it is only a bound
	n     int64
	text  string // unknown: why
	typ   *ir.Type
	cell  *cell // pointer: its target; unknown: its fields, once one is asked for
	inner *atom // box
	origin

	boxes    []*atom   // the boxes around it, so that each is made once
	facts    *selector // unknown: the answers to the tests made of it; end: its kind
	refused  string    // a package that looked for its ReadFrom or WriteTo in vain
	closure  *closure
	end      *end
	response *response // end, header
	lazy     *lazy

	self [1]option
}

type atomKind uint8

const (
	unknown atomKind = iota
	zero             // nil, false, 0, "" or a struct of those
	integer          // also true, as 1
	text
	pointer  // to a cell. A struct or a slice is a pointer to a cell that no one else changes.
	box      // an interface that holds inner as typ
	function // a closure
	endpoint // a file, a socket or a ResponseWriter of the standard library
	pending  // a field or variable whose content is yet to be looked up
	bytes    // the slice that a Read or Write under probe is given
	header   // of a response
	info     // the FileInfo or FileMode of the file inner
	sealed   // unknown, and so are its fields
)

// value returns the value that is always a.
func (a *atom) value() value {
	a.self[0] = option{cond.Always, a}
	return a.self[:]
}

// payload sees through a box.
func (a *atom) payload() *atom {
	if a.kind == box {
		return a.inner
	}
	return a
}

func (a *atom) isUnknown() bool { return a.kind == unknown || a.kind == sealed }

// has reports whether the atom's dynamic type is known to have a method.
func (a *atom) has(method string) bool {
	return (a.kind == box || a.kind == endpoint) && a.typ.Method(method) != nil
}

func (v value) only() *atom {
	if len(v) == 1 {
		return v[0].atom
	}
	return nil
}

func (v value) any(match func(*atom) bool) bool {
	return slices.ContainsFunc(v, func(o option) bool { return match(o.atom) })
}

// isVague reports whether v may be a value of which nothing is known.
func (v value) isVague() bool { return len(v) == 0 || v.any((*atom).isUnknown) }

// A selector gives mutually exclusive conditions, one for each key.
type selector struct {
	keys  []any
	conds []cond.Cond
	taken cond.Cond
}

func (r *run) pick(s *selector, key any) cond.Cond {
	if !r.conds.Owns(s.taken) {
		*s = selector{} // another run has used it
	}
	if i := slices.Index(s.keys, key); i >= 0 {
		return s.conds[i]
	}
	if len(s.keys) >= maxOptions {
		return r.conds.Fresh() // a long switch would be quadratic
	}
	c := r.conds.AndNot(r.conds.Fresh(), s.taken)
	s.keys, s.conds, s.taken = append(s.keys, key), append(s.conds, c), r.conds.Or(s.taken, c)
	return c
}

// add appends what v is under when to sum.
func (r *run) add(sum value, when cond.Cond, v value) value {
	if len(v) == 0 {
		v = r.anything.value()
	}
	for _, o := range v {
		if o.when = r.conds.And(when, o.when); o.when == cond.Never {
			continue
		}
		if i := slices.IndexFunc(sum, func(have option) bool { return have.atom == o.atom }); i >= 0 {
			sum[i].when = r.conds.Or(sum[i].when, o.when)
		} else {
			sum = append(sum, o)
		}
	}
	return sum
}

// settle finishes a sum. A choice that is too large is wholly unknown: cut
// short, it would pass for certain.
func (r *run) settle(sum value) value {
	// Values of which nothing is known need not be told apart.
	isBlank := func(o option) bool { return o.kind == unknown && o.cell == nil && o.typ == nil }
	if i := slices.IndexFunc(sum, isBlank); i >= 0 && slices.ContainsFunc(sum[i+1:], isBlank) {
		merged := option{cond.Never, r.newUnknown(sum[i].text)}
		for _, o := range sum {
			if isBlank(o) {
				merged.when = r.conds.Or(merged.when, o.when)
				if namesBound(o.text) {
					merged.text = o.text
				}
			}
		}
		sum = append(slices.DeleteFunc(sum, isBlank), merged)
	}
	switch {
	case len(sum) == 1:
		return sum[0].value()
	case len(sum) > maxOptions:
		return r.tooMany.value()
	}
	return slices.Clip(sum)
}

// simplified returns a call's result without what the present path implies.
// If its conditions are still deep, it gets new ones that are tied to nothing.
func (r *run) simplified(v value) value {
	isDeep := func(o option) bool { return r.conds.Depth(o.when) > maxTestDepth }
	if !slices.ContainsFunc(v, isDeep) {
		return v
	}
	for i := range v {
		v[i].when = r.conds.Given(v[i].when, r.path)
	}
	if slices.ContainsFunc(v, isDeep) {
		return r.unguarded(v, r.clock)
	}
	return v
}

// choose returns a where when holds, and b elsewhere.
func (r *run) choose(when cond.Cond, a, b value) value {
	switch {
	case when == cond.Always || a.only() != nil && a.only() == b.only():
		return a
	case when == cond.Never:
		return b
	}
	return r.settle(r.add(r.add(make(value, 0, len(a)+len(b)), when, a), r.conds.Not(when), b))
}

// each calls f for each atom that v can be here, on the paths on which it is that.
func (r *run) each(v value, f func(*atom)) {
	path := r.path
	for _, o := range r.resolve(v) {
		if r.path = r.conds.And(path, o.when); r.path != cond.Never {
			f(o.atom)
		}
	}
	r.path = path
}

// mapped returns the choice of what f makes of each atom that v can be here.
func (r *run) mapped(v value, f func(*atom) value) value {
	v = r.resolve(v)
	if a := v.only(); a != nil {
		return f(a)
	}
	var sum value
	path := r.path
	for _, o := range v {
		if r.path = r.conds.And(path, o.when); r.path != cond.Never {
			sum = r.add(sum, o.when, f(o.atom))
		}
	}
	r.path = path
	return r.settle(sum)
}

// derived is like mapped, for an f that does not depend on the path.
func (r *run) derived(v value, f func(*atom) value) value {
	v = r.resolve(v)
	if a := v.only(); a != nil {
		return f(a)
	}
	var sum value
	for _, o := range v {
		if r.conds.Meet(r.path, o.when) {
			sum = r.add(sum, o.when, f(o.atom))
		}
	}
	return r.settle(sum)
}

// where returns the condition under which test holds of v.
func (r *run) where(v value, test func(*atom) cond.Cond) cond.Cond {
	sum := cond.Never
	for _, o := range r.resolve(v) {
		if len(v) == 1 || r.conds.Meet(r.path, o.when) {
			sum = r.conds.Or(sum, r.conds.And(o.when, test(o.atom)))
		}
	}
	return sum
}

func certain(b bool) cond.Cond {
	if b {
		return cond.Always
	}
	return cond.Never
}

func (r *run) newUnknown(why string) *atom {
	a := r.arena.atoms.new()
	a.text = why
	return a
}
