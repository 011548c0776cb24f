package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
)

// Values computes with the values of one run, on its present paths. It knows nothing of memory.
type Values struct {
	Budget
	Conds   *cond.Table
	Path    cond.Cond // on which the present instruction runs
	Watcher Watcher   // set while a method of a wrapper is run for what it does

	// SmallFile holds where the program has found a file to be small.
	SmallFile cond.Cond
	atRoot    cond.Cond // holds where it has found a path to be "/"
	unusual   cond.Cond // see [Values.IsUnusual]

	constants
	answers  map[asked]cond.Cond
	supposed []func()    // each takes back an answer that was made up under a Watcher
	onLost   func(Value) // is told of the atoms that a bound drops from a choice
}

func (vs *Values) initValues(onLost func(Value)) {
	vs.Conds, vs.Path = cond.NewTable(vs.Spend), cond.Always
	vs.answers, vs.onLost = map[asked]cond.Cond{}, onLost
	vs.initConstants()
}

// A selector gives mutually exclusive conditions, one for each key.
type selector struct {
	keys  []any
	conds []cond.Cond
	taken cond.Cond
}

// find returns the condition of a key that has been picked. s may be nil.
func (s *selector) find(key any) (cond.Cond, bool) {
	if s == nil || !slices.Contains(s.keys, key) {
		return cond.Never, false
	}
	return s.conds[slices.Index(s.keys, key)], true
}

func (vs *Values) pick(a *Atom, key any) cond.Cond {
	if a.facts == nil {
		a.facts = new(selector)
	}
	s := a.facts
	if c, ok := s.find(key); ok {
		return c
	}
	if len(s.keys) >= bound.Options {
		return vs.Conds.Fresh() // a long switch would be quadratic
	}
	c := vs.Conds.AndNot(vs.Conds.Fresh(), s.taken)
	keepAside(vs, s)
	s.keys, s.conds, s.taken = append(s.keys, key), append(s.conds, c), vs.Conds.Or(s.taken, c)
	return c
}

// Add appends what v is under when to sum.
func (vs *Values) Add(sum Value, when cond.Cond, v Value) Value {
	for _, o := range vs.orAnything(v) {
		if o.When = vs.Conds.And(when, o.When); o.When == cond.Never {
			continue
		}
		if len(sum) > bound.Options {
			vs.onLost(v)
			return sum // it will be widened
		}
		if i := slices.IndexFunc(sum, func(have Option) bool { return have.Atom == o.Atom }); i >= 0 {
			sum[i].When = vs.Conds.Or(sum[i].When, o.When)
		} else {
			sum = append(sum, o)
		}
	}
	return sum
}

func (vs *Values) orAnything(v Value) Value {
	if len(v) == 0 {
		return vs.Anything.Value()
	}
	return v
}

// settle finishes a sum. A choice that is too large is wholly unknown: cut
// short, it would pass for certain.
func (vs *Values) settle(sum Value) Value {
	pointers := 0
	for _, o := range sum {
		if o.Kind == Pointer {
			pointers++
		}
	}
	if len(sum) > bound.Options || pointers > bound.Pointers {
		vs.onLost(sum)
		return vs.tooMany.Value()
	}
	// Values of which nothing is known need not be told apart.
	isBlank := func(o Option) bool { return o.Kind == Unknown && o.Cell == nil && o.Type == nil }
	if i := slices.IndexFunc(sum, isBlank); i >= 0 && slices.ContainsFunc(sum[i+1:], isBlank) {
		merged := Option{cond.Never, NewUnknown(sum[i].Why)}
		merged.Dynamic = !slices.ContainsFunc(sum, func(o Option) bool { return isBlank(o) && !o.Dynamic })
		for _, o := range sum {
			if isBlank(o) {
				merged.When, merged.final = vs.Conds.Or(merged.When, o.When), merged.final && o.final
				if o.CutShort {
					merged.Why, merged.CutShort = o.Why, true
				}
			}
		}
		sum = append(slices.DeleteFunc(sum, isBlank), merged)
	}
	if len(sum) == 1 {
		return sum[0].Value()
	}
	if slices.ContainsFunc(sum, func(o Option) bool { return vs.Conds.IsTangled(o.When) }) {
		vs.loosen(sum, vs.weakened)
	}
	return slices.Clip(sum)
}

// weakened returns a plainer condition that c implies: the tests that it requires, and what it says of the
// latest type assertions. A type switch that lets several types through requires none of its tests.
func (vs *Values) weakened(c cond.Cond) cond.Cond {
	return vs.Conds.And(vs.Conds.Hull(c), vs.Conds.Project(c, vs.typeTests()))
}

// loosen replaces each option's condition by one that it implies, and new variables that tell it from the others.
func (vs *Values) loosen(v Value, implied func(cond.Cond) cond.Cond) {
	for i, o := range slices.Backward(v) {
		loose, mine := implied(o.When), vs.Conds.Fresh()
		v[i].When = loose
		for j := i + 1; j < len(v); j++ {
			if vs.Conds.Meet(loose, v[j].When) {
				v[i].When, v[j].When = vs.Conds.And(loose, mine), vs.Conds.AndNot(v[j].When, mine)
			}
		}
	}
}

// WhereMade returns those of the present paths on which a was made. That brings back what loosening a value has
// dropped, such as the type assertions by which a constructor picked a wrapper.
func (vs *Values) WhereMade(a *Atom) cond.Cond {
	made := a.Payload()
	if made.Kind != Pointer {
		return vs.Path
	}
	if tests := vs.Conds.Hull(made.Cell.path); vs.Conds.Meet(vs.Path, tests) {
		return vs.Conds.And(vs.Path, tests)
	}
	return vs.Path
}

// simplified returns a call's result without what the present path implies. If its conditions are
// still deep, they stay tied only to the latest type assertions.
func (vs *Values) simplified(v Value) Value {
	isDeep := func(o Option) bool { return vs.Conds.Depth(o.When) > bound.TestDepth }
	if !slices.ContainsFunc(v, isDeep) {
		return v
	}
	for i := range v {
		v[i].When = vs.Conds.Given(v[i].When, vs.Path)
	}
	if !slices.ContainsFunc(v, isDeep) {
		return v
	}
	project := func(c cond.Cond) cond.Cond { return vs.Conds.Project(c, vs.typeTests()) }
	if slices.ContainsFunc(v, func(o Option) bool { return project(o.When) != cond.Always }) {
		vs.loosen(v, project)
		return v
	}
	atoms := make([]*Atom, len(v))
	for i, o := range v {
		atoms[i] = o.Atom
	}
	return vs.oneOf(atoms)
}

// oneOf returns the value that may be any of atoms.
func (vs *Values) oneOf(atoms []*Atom) Value {
	if len(atoms) > bound.Options {
		for _, a := range atoms {
			vs.onLost(a.Value())
		}
		return vs.tooMany.Value()
	}
	var sum Value
	rest := cond.Always
	for i, a := range atoms {
		when := rest
		if i < len(atoms)-1 {
			when = vs.Conds.And(rest, vs.Conds.Fresh())
		}
		sum, rest = append(sum, Option{when, a}), vs.Conds.AndNot(rest, when)
	}
	return vs.settle(sum)
}

// Choose returns a where when holds, and b elsewhere.
func (vs *Values) Choose(when cond.Cond, a, b Value) Value {
	switch {
	case when == cond.Always || a.Only() != nil && a.Only() == b.Only():
		return a
	case when == cond.Never:
		return b
	}
	return vs.settle(vs.Add(vs.Add(make(Value, 0, len(a)+len(b)), when, a), vs.Conds.Not(when), b))
}

// Each calls f for each atom that v can be here, on the paths on which it is that.
func (vs *Values) Each(v Value, f func(*Atom)) {
	path := vs.Path
	for _, o := range vs.orAnything(v) {
		if vs.Path = vs.Conds.And(path, o.When); vs.Path != cond.Never {
			f(o.Atom)
		}
	}
	vs.Path = path
}

// Map returns the choice of what f makes of each atom that v can be here.
func (vs *Values) Map(v Value, f func(*Atom) Value) Value {
	v = vs.orAnything(v)
	if a := v.Only(); a != nil {
		return f(a)
	}
	var sum Value
	path := vs.Path
	for _, o := range v {
		if vs.Path = vs.Conds.And(path, o.When); vs.Path != cond.Never {
			sum = vs.Add(sum, o.When, f(o.Atom))
		}
	}
	vs.Path = path
	return vs.settle(sum)
}

// derived is like Map, for an f that does not depend on the path.
func (vs *Values) derived(v Value, f func(*Atom) Value) Value {
	v = vs.orAnything(v)
	if a := v.Only(); a != nil {
		return f(a)
	}
	var sum Value
	for _, o := range v {
		if vs.Conds.Meet(vs.Path, o.When) {
			sum = vs.Add(sum, o.When, f(o.Atom))
		}
	}
	return vs.settle(sum)
}

// Where returns the condition under which test holds of v.
func (vs *Values) Where(v Value, test func(*Atom) cond.Cond) cond.Cond {
	sum := cond.Never
	for _, o := range vs.orAnything(v) {
		if len(v) <= 1 || vs.Conds.Meet(vs.Path, o.When) {
			sum = vs.Conds.Or(sum, vs.Conds.And(o.When, test(o.Atom)))
		}
	}
	return sum
}
