package graph

import (
	"slices"

	"golang.org/x/tools/container/intsets"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A call with no stream in its type is not followed, though its callee may store one:
//
//	func (s *server) Start() { s.l = counted(s.l) }
//	for _, service := range services { service.Start() }
//
// Such a store is stray. The graph has it, but nothing says when it happens.

// A settledLoad is one that sees only the stores of its own function.
type settledLoad struct{ address, dst *Node }

// addStrays lets a settled load see the stray stores too.
func (g *Graph) addStrays(load settledLoad) {
	for _, store := range g.StoresAt(load.address) {
		if g.procs[store.Func].isCalledUnseen(map[*ir.Func]bool{load.dst.proc.Func: true}, map[*Proc]bool{}) {
			g.flow(store.Value, load.dst)
		}
	}
}

// Strays returns the candidates that a stray store may bring, in a function that has not been run.
func (s *Slice) Strays(ran map[*ir.Func]bool) []*Label {
	var held intsets.Sparse
	for p := range s.supplies {
		if p != nil && p.stores && p.isCalledUnseen(ran, map[*Proc]bool{}) {
			p.addLabels(&held)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Candidates), func(l *Label) bool { return !held.Has(l.id) })
}

// isCalledUnseen reports whether a call that is not followed may lead to p, other than through the functions in except.
func (p *Proc) isCalledUnseen(except map[*ir.Func]bool, seen map[*Proc]bool) bool {
	fn := p.Func
	if fn == nil || except[fn] || seen[p] {
		return false
	}
	seen[p] = true
	isEntry := fn.Exported || fn.IsInit() || fn.Name == "main"
	isValue := len(p.makers) > 0 || len(p.callers) == 0 && !isEntry // with no caller in sight, an interface must lead to it
	if isValue && fn.Plain {
		return true
	}
	return slices.ContainsFunc(p.callers, func(c *Call) bool { return c.in.isCalledUnseen(except, seen) })
}
