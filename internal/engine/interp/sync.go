package interp

import (
	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// The models of sync.Map, atomic values, contexts and sync.Once.

// sharedPut is the Store of a sync.Map or an atomic value.
func (m *Machine) sharedPut(container, key, v Value) {
	m.escapeAll([]Value{key, v}, ir.Shared)
	m.Each(container, func(a *Atom) {
		if c := m.Target(a); c != nil && len(c.parts) < bound.Elements {
			m.Each(key, func(key *Atom) {
				name := keyName(key.Payload())
				if name == anyKey {
					name = c.nextAnyKey()
				}
				m.store(m.part(c, name, nil), v)
			})
		}
	})
}

// sharedGet is their Load. Other goroutines store there too, so it may give anything.
func (m *Machine) sharedGet(container, key Value) Value {
	return m.Map(container, func(a *Atom) Value {
		if a.Kind != Pointer {
			return nil
		}
		return m.Map(key, func(key *Atom) Value {
			other := m.newCell(nil, Origin{})
			return m.deref(m.among(append(m.candidates(a.Cell, keyName(key.Payload())), other)), m.load)
		})
	})
}

// contextValue looks for key in a context that context.WithValue made.
func (m *Machine) contextValue(site *Site, ctx, key Value) Value {
	isConstant := func(key *Atom) bool { return key != nil && key.Kind == Box && key.Inner.IsConstant() }
	return m.Map(ctx, func(a *Atom) Value {
		have, want := m.Get(a, keyPart).Only(), key.Only()
		switch {
		case !isConstant(have) || !isConstant(want):
			return nil
		case have.Type.ID == want.Type.ID && have.Inner == want.Inner:
			return m.Get(a, valuePart)
		}
		return Nth(m.Invoke(site, m.Get(a, parentPart), "Value", []Value{key}), 0)
	})
}

// doOnce is sync.Once.Do. The first call in a run runs body: if one before the run did, that left the same state.
// A later one may run it too, because a run does not see a Once being replaced.
// A Watcher must see that a second Read or Write skips what the first did.
func (m *Machine) doOnce(site *Site, once *Atom, body Value) {
	m.Each(m.Get(once, donePart), func(was *Atom) {
		isDone := was.Kind == Integer
		mayBeDone := isDone
		if m.Strict {
			hasEscaped := once.Kind == Pointer && once.Cell.escape != ir.Private
			mayBeDone = was.Kind != Zero || hasEscaped
		}
		if m.Watcher == nil && mayBeDone {
			m.Path = m.Conds.And(m.Path, m.Conds.Fresh())
		} else if isDone {
			return
		}
		m.Each(body, func(a *Atom) {
			if fn, _ := m.Body(a); fn != nil {
				m.callAtom(site, a.Payload(), nil)
			}
		})
	})
	m.Set(once, donePart, m.Integer(1).Value())
}
