package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
)

// Conditions are decision diagrams, which may double in size with each test that they keep apart. So one that has grown
// tangled gives way to a plainer one that it implies. That only adds paths. After
//
//	if a && x || b && y || c && z || ... { r = &counter{r} }
//
// r may be the counter or not, whatever a later test of a says. What a condition says of the latest type assertions
// is kept through this, since those decide which wrappers can be there at all.

// weaken replaces the present path by a plainer condition that stands for it.
func (m *Machine) weaken(path cond.Cond) {
	if m.OnWeaken != nil && m.Watcher == nil {
		m.OnWeaken(m.Path, path)
	}
	m.Path = path
	m.weakenings++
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

// shallow returns a test without what the present paths imply. If that is still tied to too many others, it is tied to none.
func (vs *Values) shallow(test cond.Cond) cond.Cond {
	if vs.Conds.Depth(test) > bound.TestDepth {
		test = vs.Conds.Given(test, vs.Path)
	}
	if vs.Conds.Depth(test) > bound.TestDepth {
		return vs.Conds.Fresh()
	}
	return test
}
