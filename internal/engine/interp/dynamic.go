package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// The calls whose callee the graph supplies.

// callLazy calls a value that the graph supplies, or its method. It follows the few callees
// that lead to a copy, or that a Watcher must see. The graph answers for the results.
func (m *Machine) callLazy(site *Site, a *Atom, method string, args []Value) []Value {
	if m.isRepeatedPromotion(a, method) {
		return nil
	}
	call := func(a *Atom) []Value {
		if method == "" || a.Kind == Function {
			return m.callAtom(site, a.Payload(), args)
		}
		return m.Method(site, a, method, args)
	}
	returnsStream := site.Flags&ir.Opens != 0
	if m.Watcher != nil {
		if returnsStream { // as when a file is opened on first use
			m.Watcher.Unresolved(site, "", args)
			return nil
		}
		callees := m.expand(a, func(*graph.Label) bool { return true })
		if callees == nil || m.top == nil || m.top.depth >= bound.CallDepth {
			return m.unresolved(site, a, method, args)
		}
		return m.Branch(callees, call)
	}
	if method == "" && returnsStream && !m.Strict {
		if variant := m.fullestVariant(a); variant != nil {
			return m.Call(site, variant, args)
		}
	}
	if suppliers := m.suppliers(site, a, method); suppliers != nil {
		m.Yield() // an earlier call here may have gone to one of the others
		return m.Branch(suppliers, func(a *Atom) []Value {
			results := call(a)
			if a.final { // the graph's answer would only bring back what the other callees return to other calls
				return slices.Repeat([]Value{a.Value()}, int(site.Instr.N))
			}
			return results
		})
	}

	callees, complete := m.leadingCallees(a, method)
	if !complete {
		m.Host.Skipped(site, nil)
	}
	if len(callees) > 0 {
		m.Yield() // likewise
		m.Isolated(func() { m.Branch(callees, call) })
	}
	m.passOver(site, args) // for the callees that were not run, and the stores that were undone
	return nil
}

// isRepeatedPromotion reports whether the running frame has made this call on an embedded field already.
// Wrappers that the graph supplies may embed each other in any order, which one call of each stands for.
func (m *Machine) isRepeatedPromotion(a *Atom, method string) bool {
	if m.promotions == 0 {
		clear(m.promoted)
		return false
	}
	key := promotion{a.Nodes[0], method, m.top}
	isRepeated := m.promoted[key]
	m.promoted[key] = true
	return isRepeated
}

// leadingCallees returns the callees of a call on a lazy value that lead to a copy, and whether that is all of them.
// A literal is left to its maker, who knows what it has captured.
func (m *Machine) leadingCallees(a *Atom, method string) (callees Value, complete bool) {
	complete = true
	callees = m.expand(a, func(l *graph.Label) bool {
		if f, _ := known.Lookup(l.Ref.Pkg, l.Ref.Name); f.Model.IsCopy() {
			return true // io.Copy in a variable, or a file server
		}
		fn, direct := m.calleeOf(l, method)
		leads := fn != nil && m.Host.Leads(fn)
		if !direct || leads && fn.Literal {
			complete = false
		}
		return leads && !fn.Literal
	})
	return callees, complete && callees != nil
}

// suppliers returns the callees of a call on a lazy value, if they are few and all return a stream, or something
// that holds one. The graph gives all calls of a function one result, so in
//
//	io.Copy(out, meter.Watch(body))
//	io.Copy(hash, meter.Watch(file))
//
// only a run of Watch shows that the file never gets to out.
func (m *Machine) suppliers(site *Site, a *Atom, method string) Value {
	if site.Instr == nil || site.Instr.N == 0 || site.Model != 0 {
		return nil
	}
	all := true
	callees := m.expand(a, func(l *graph.Label) bool {
		fn, _ := m.calleeOf(l, method)
		isDeclared := fn != nil && !fn.Literal
		supplies := isDeclared && fn.Streams && !m.Host.Leads(fn)
		all = all && (supplies || l.Kind == graph.Top)
		return all
	})
	if !all || len(callees) > bound.Suppliers {
		return nil
	}
	return callees
}

// A promotion is a call, in one frame, that a lazy value gets as the embedded field of another.
type promotion struct {
	field  *graph.Node
	method string
	in     *frame
}

// calleeOf returns the function that a call on a label runs, and whether it leads to no other.
func (m *Machine) calleeOf(l *graph.Label, method string) (fn *ir.Func, direct bool) {
	ref := l.Ref
	switch {
	case l.Kind == graph.Top:
		return nil, true
	case l.Kind == graph.Box && l.Type.Method(method) != nil && !l.Type.Std:
		ref = l.Type.Method(method).Ref()
	case l.Kind != graph.Func:
		return nil, false
	}
	if _, modelled := known.Lookup(ref.Pkg, ref.Name); modelled {
		return nil, false
	}
	fn = ir.Lookup(m.Program, ref)
	return fn, fn != nil || m.Program.Header(ref.Pkg) != nil
}
