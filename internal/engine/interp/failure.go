package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// An ordinary run takes errors and panics not to happen. A strict run follows them, since
//
//	if err := probe(); err != nil { r = buffered(r) }
//
// loses the kernel copy on the day that probe fails.

// failures are the paths on which a frame knows an error not to be nil.
type failures struct {
	failed     cond.Cond // it returns one
	callFailed cond.Cond // the call that the present block tests has returned one
}

func (m *Machine) followsFailures() bool { return m.Strict && m.Watcher == nil }

// noteFailure tells the running frame on which paths its call at site returns an error.
func (m *Machine) noteFailure(site *Site, paths cond.Cond) {
	f := m.top
	isOwnCall := f != nil && f.fn == site.Made.Func && site.Model == 0 // a model's callees fail for the model
	if paths == cond.Never || !isOwnCall {
		return
	}
	switch {
	case site.Flags&ir.Tested != 0:
		f.callFailed = m.Conds.Or(f.callFailed, paths)
	case site.Flags&ir.Forwarded != 0:
		f.failed = m.Conds.Or(f.failed, paths)
	}
}

// alongEdge returns those of some paths that can take an edge, and notes those that go on to fail.
func (m *Machine) alongEdge(f *frame, edge *ir.Edge, paths cond.Cond) cond.Cond {
	if !m.followsFailures() {
		return paths
	}
	if edge.Succeeded {
		paths = m.Conds.AndNot(paths, f.callFailed)
	}
	if edge.Failing && f.caller != nil {
		f.failed = m.Conds.Or(f.failed, paths)
	}
	return paths
}

// orFailure returns the result of a model that opens something, or nil where the call at site fails.
func (m *Machine) orFailure(site *Site, opened Value) Value {
	if !m.followsFailures() || site.Flags&ir.Fallible == 0 {
		return opened
	}
	fails := m.Conds.Fresh()
	m.noteFailure(site, m.Conds.And(m.Path, fails))
	return m.Choose(fails, m.Zero.Value(), opened)
}

// runRecovering runs a function that may return from any point at which it panics. Each variable
// of its callers may then hold any value that it has had since the call, and its results are unknown.
func (m *Machine) runRecovering(f *frame) {
	path := m.Path
	writes := m.recording(func() { m.blocks(f, 0, int32(len(f.fn.Blocks))) })
	panicked := m.Conds.And(path, m.Conds.Fresh())
	m.Path = panicked
	m.runDefers(f)
	for _, w := range writes {
		m.store(w.cell, m.Choose(m.Conds.Fresh(), w.was, m.load(w.cell)))
	}
	for i, sum := range f.results {
		returned := m.Add(nil, m.Conds.Not(panicked), m.settle(sum))
		f.results[i] = m.Add(returned, panicked, NewUnknown("a function that recovers from a panic returns it").Value())
	}
	f.returns, f.failed = m.Conds.Or(f.returns, panicked), m.Conds.AndNot(f.failed, panicked)
}
