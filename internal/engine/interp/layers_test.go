package interp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

func newMachine(strict bool) *Machine {
	m := New(&World{Strict: strict})
	m.Host = Bystander{}
	return m
}

func numbers(m *Machine, v Value) (all []int64) {
	m.Each(v, func(a *Atom) { all = append(all, a.N) })
	return all
}

func TestChoicesStayPaired(t *testing.T) {
	m := newMachine(false)
	n := func(i int64) Value { return m.Integer(i).Value() }
	c := m.Conds.Fresh()
	sum := m.binary(ir.Add, m.Choose(c, n(1), n(2)), m.Choose(c, n(10), n(20)), 64, false)
	assert.Equal(t, []int64{11, 22}, numbers(m, sum))

	m.Path = m.Conds.Not(c)
	assert.Equal(t, []int64{22}, numbers(m, sum))
}

func TestUnknownEqualsOneConstantAtMost(t *testing.T) {
	m := newMachine(false)
	x := NewUnknown("")
	tcp := m.equal(x, m.Text("tcp"))
	assert.Equal(t, tcp, m.equal(x, m.Text("tcp")))
	assert.False(t, m.Conds.Meet(tcp, m.equal(x, m.Text("unix"))))
	assert.NotEqual(t, m.equal(m.Anything, m.Zero), m.equal(m.Anything, m.Zero), "it stands for different values")
}

func TestWideChoiceIsUnknownAndEscapes(t *testing.T) {
	m := newMachine(true)
	var atoms []*Atom
	for range bound.Pointers + 1 {
		atoms = append(atoms, &m.NewObject(Origin{}, nil).Address)
	}
	assert.Len(t, m.oneOf(atoms[1:]), bound.Pointers)
	assert.Equal(t, ir.Private, atoms[1].Cell.escape)

	assert.True(t, m.oneOf(atoms).Only().CutShort)
	assert.Equal(t, ir.Shared, atoms[1].Cell.escape)
}

func TestStoreHoldsOnItsPaths(t *testing.T) {
	m := newMachine(false)
	object := &m.NewObject(Origin{}, Parts{"n": m.Integer(1).Value()}).Address
	before := m.Clone(object)
	c := m.Conds.Fresh()
	m.Path = c
	m.Set(object, "n", m.Integer(2).Value())
	assert.Equal(t, []int64{2}, numbers(m, m.Get(object, "n")))
	assert.Equal(t, []int64{1}, numbers(m, m.Get(before, "n")))
	m.Path = m.Conds.Not(c)
	assert.Equal(t, []int64{1}, numbers(m, m.Get(object, "n")))
}

func TestIsolatedStoresAreUndone(t *testing.T) {
	m := newMachine(false)
	object := &m.NewObject(Origin{}, Parts{"n": m.Integer(1).Value()}).Address
	m.Isolated(func() {
		m.Set(object, "n", m.Integer(2).Value())
		m.Path = cond.Never
	})
	assert.Equal(t, []int64{1}, numbers(m, m.Get(object, "n")))
}

func TestEscapeReachesWhatIsStoredLater(t *testing.T) {
	m := newMachine(true)
	inner, later, other := m.NewObject(Origin{}, nil), m.NewObject(Origin{}, nil), m.NewObject(Origin{}, nil)
	outer := m.NewObject(Origin{}, Parts{"inner": inner.Address.Value()})
	m.Escape(outer.Address.Value(), ir.Shared)
	m.Set(&inner.Address, "next", later.Address.Value())
	assert.Equal(t, []ir.Escape{ir.Shared, ir.Shared, ir.Private}, []ir.Escape{inner.escape, later.escape, other.escape})
}

func TestAsideHasStepsOfItsOwn(t *testing.T) {
	m := newMachine(false)
	assert.True(t, m.Aside(10, func() { m.SpendMany(10) }))
	assert.False(t, m.Aside(10, func() {
		m.Path = cond.Never
		m.SpendMany(11)
	}))
	assert.Equal(t, cond.Always, m.Path)
	assert.True(t, m.Within(100, func() { assert.False(t, m.Aside(10, m.GiveUp)) }))
}
