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
	answers  map[question]cond.Cond // see [Values.answer]
	supposed []func()               // each takes back an answer that was made up under a Watcher
	onLost   func(Value)            // is told of the atoms that a bound drops from a choice
}

func (vs *Values) initValues(onLost func(Value)) {
	vs.Conds, vs.Path = cond.NewTable(vs.Spend), cond.Always
	vs.answers, vs.onLost = map[question]cond.Cond{}, onLost
	vs.initConstants()
}

// Narrow makes the present paths those of path on which c holds, and reports whether there are any.
func (vs *Values) Narrow(path, c cond.Cond) bool {
	vs.Path = vs.Conds.And(path, c)
	return vs.Path != cond.Never
}

// Add appends what v is under when to sum: a choice in the making, which [Values.settle] finishes.
func (vs *Values) Add(sum Value, when cond.Cond, v Value) Value {
	for _, o := range vs.orAnything(v) {
		o.When = vs.Conds.And(when, o.When)
		if o.When == cond.Never {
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
	sum = vs.mergeBlanks(sum)
	if len(sum) == 1 {
		return sum[0].Value()
	}
	if slices.ContainsFunc(sum, func(o Option) bool { return vs.Conds.IsTangled(o.When) }) {
		vs.loosen(sum, vs.weakened)
	}
	return slices.Clip(sum)
}

// mergeBlanks makes one option of those of which nothing is known, since they need not be told apart.
func (vs *Values) mergeBlanks(sum Value) Value {
	isBlank := func(o Option) bool { return o.Kind == Unknown && o.Cell == nil && o.Type == nil }
	first := slices.IndexFunc(sum, isBlank)
	if first < 0 || !slices.ContainsFunc(sum[first+1:], isBlank) {
		return sum
	}
	merged := Option{cond.Never, NewUnknown(sum[first].Why)}
	merged.Dynamic = true
	for _, o := range sum {
		if !isBlank(o) {
			continue
		}
		merged.When = vs.Conds.Or(merged.When, o.When)
		merged.final, merged.Dynamic = merged.final && o.final, merged.Dynamic && o.Dynamic
		if o.CutShort {
			merged.Why, merged.CutShort = o.Why, true
		}
	}
	return append(slices.DeleteFunc(sum, isBlank), merged)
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
		if vs.Narrow(path, o.When) {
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
		if vs.Narrow(path, o.When) {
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
