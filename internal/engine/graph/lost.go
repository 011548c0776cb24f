package graph

import (
	"slices"

	"golang.org/x/tools/container/intsets"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// The graph loses track of what goes through code that it has no model of, and has Top for what comes out:
//
//	pool.Put(&r)
//	*pool.Get().(*io.Reader) = counted(f)
//
// A store through Top is blind, and may change any variable that has escaped. A call of Top is blind too,
// and may go to any function that has. Both count only in the user's code: each dependency has some.

// losses is what the graph notes to find those.
type losses struct {
	handedOut   []*Node // the arguments of calls that are not followed
	untyped     []*Node // the functions and handlers that are made values of type any
	indirect    []indirectStore
	dynamic     []*Node         // the callees of the calls of a function value or a handler that pass something
	overwritten map[string]bool // by type: see [Graph.IsOverwritten]
	blindStores []*Node         // the values of those stores that are blind
}

type indirectStore struct{ address, value *Node }

// IsExposed reports whether fn is given to code that is not followed, such as a list or
// package reflect. Nothing says what it is then called with, and no importer will show that.
func (g *Graph) IsExposed(fn *ir.Func) bool {
	p := g.procs[fn]
	if p == nil {
		return false
	}
	return p.exposed || p.Open && fn.LoopBody // an iterator out of sight calls a loop's body
}

// IsOverwritten reports whether some code may store to the target of a standard pointer type, which has the ID id.
// The models take a file or a buffer to stay what it was made as, and after this it need not be:
//
//	*out = *appendOnlyLog
func (g *Graph) IsOverwritten(id string) bool { return g.overwritten[id] }

func (g *Graph) noteOverwritten(pointer *Label) {
	if pointer.Type != nil {
		g.overwritten[pointer.Type.ID] = true
	}
}

// losesTrack reports whether a call that is not followed exposes its arguments. A router's are left to its model.
// Outside a command's own code, a callee that is not standard is most likely an importer's, and is judged there.
func (g *Graph) losesTrack(c *Call, isUnknown bool) bool {
	if c.at.Func == nil || known.RouterOf(c.at.Unit().Path) != nil {
		return false
	}
	return !isUnknown || g.isCommand() && g.isUsers(c.at.Func)
}

// settleLosses finds the blind stores and the exposed functions of a solved graph.
func (g *Graph) settleLosses() {
	isBlind := func(n *Node) bool { return n != nil && n.labels.Has(topID) }
	for _, store := range g.indirect {
		if isBlind(store.address) && !store.value.IsBlank() {
			g.blindStores = append(g.blindStores, store.value)
		}
	}
	// With no blind call, nothing takes a function out of a container that the graph has lost.
	if slices.ContainsFunc(g.dynamic, isBlind) {
		g.markExposed(slices.Concat(g.handedOut, g.untyped), true)
	} else {
		g.markExposed(g.handedOut, false)
	}
}

// markExposed marks the functions and handlers in some nodes, and with elements set those in their containers too.
func (g *Graph) markExposed(work []*Node, elements bool) {
	mark := func(ref ir.Ref) {
		if p := g.procs[ir.Lookup(g.program, ref)]; p != nil {
			p.exposed = true
		}
	}
	var seen intsets.Sparse
	for ; len(work) > 0; work = work[1:] {
		for _, l := range g.Labels(work[0]) {
			switch {
			case !seen.Insert(l.id): // it has been marked
			case l.Kind == Func:
				mark(l.Ref)
			case l.Kind == Box && !l.Type.Std && l.Type.Method(known.ServeHTTP) != nil:
				mark(l.Type.Method(known.ServeHTTP).Ref())
			case l.Kind == Box && l.Type.Class == ir.Signature, l.Kind == Cell && elements:
				work = append(work, l.inside)
			default: // a ServeMux, if it has routes
				work = append(work, l.Part(routesPart))
			}
		}
	}
}
