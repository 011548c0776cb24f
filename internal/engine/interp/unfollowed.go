package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A call is not run for one of three reasons, and the less is known of the callee, the more it may do:
//
//	opaque      it has no summary, so it may use a stream, but neither stores nor wraps one
//	passOver    it has one, and the graph answers for its results and its stores
//	unresolved  it is not known, and may replace the streams behind its arguments

// opaque is a call of a function that has no summary, and so does nothing with streams but use them.
func (m *Machine) opaque(site *Site, ref ir.Ref, args []Value) {
	if m.Watcher != nil {
		m.Watcher.Opaque(site, ref, args)
	} else {
		m.escapeOpaque(ref, args)
		m.lend(site, args)
	}
	if known.IsOnce(ref) && len(args) == 2 {
		m.Each(args[0], func(once *Atom) { m.doOnce(site, once, args[1]) })
	} else {
		m.handOver(site, args)
	}
}

// lend tells the host of a call of a function that has no summary.
func (m *Machine) lend(site *Site, args []Value) {
	call := *site
	call.NoSummary = true
	m.Host.Opaque(&call, args)
}

// passOver stands in for a call of code in sight that is not run.
func (m *Machine) passOver(site *Site, args []Value) {
	m.escapeToSummary(args)
	m.havocAll(args, false)
	m.Yield()
	m.Host.Opaque(site, args)
	for _, o := range slices.Concat(args...) {
		if o.Payload().isDeclaredFunc() { // a closure has been left for later where it was made
			m.leaveForLater(o.Payload())
		}
	}
}

// unresolved is a call whose callee is not known, and so may do anything.
func (m *Machine) unresolved(site *Site, callee *Atom, method string, args []Value) []Value {
	if m.Watcher != nil {
		m.Watcher.Unresolved(site, method, args)
		return nil
	}
	m.escapeToSummary(args)
	m.Escape(callee.Value(), ir.Shared)
	if !callee.final { // the graph may know callees
		m.Host.Skipped(site, nil)
	}
	m.havocAll(args, true)
	m.Host.Opaque(site, args)
	m.handOver(site, args)
	if m.Strict && !callee.Payload().Given { // so no importer will show what it returns
		return slices.Repeat([]Value{NewUnknown("it comes from a call that zcvet cannot follow").Value()}, site.results())
	}
	if method == "" {
		return nil
	}
	why := "it comes from a call of " + method + " on a value whose type is out of sight"
	return []Value{unknown(Provenance{Dynamic: true, Why: why})}
}
