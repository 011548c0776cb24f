package graph

import (
	"slices"

	"golang.org/x/tools/container/intsets"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// What any code of the program may do to a variable, for a run that does not follow all of it.

// Unseen is what may be stored in a variable once it has been made.
type Unseen struct {
	Values  []*Node
	Nil     bool
	Unknown bool // a function that the graph has not reached may store there
}

// UnseenStores returns what may be stored in a field or, if that is nil or a standard one, at an
// address. If the variable may be moved, as a sort moves an element, that is all it is ever given.
func (g *Graph) UnseenStores(f *ir.Field, address *Node, moved bool) (all Unseen) {
	cells := g.targets(address)
	if f != nil && (!f.Std || f.IsVariable()) {
		cells = []*Label{g.fields[fieldKey{f.Owner, f.Name}]}
		moved = moved || f.Mutability == ir.Replaced
		all.Unknown = g.hasUnreachedSetter(f)
	}
	for _, cell := range cells {
		if cell == nil || cell.Kind != Cell {
			continue
		}
		all.Nil = all.Nil || cell.cleared || moved
		if moved {
			all.Values = append(all.Values, cell.inside)
		}
		for _, store := range cell.stores {
			all.Values = append(all.Values, store.Value)
		}
	}
	return all
}

// IsAssigned reports whether any function may change a field that carries a stream, once its struct is made.
func (g *Graph) IsAssigned(f *ir.Field) bool {
	cell := g.fields[fieldKey{f.Owner, f.Name}]
	return cell == nil || cell.cleared || len(cell.stores) > 0 || g.hasUnreachedSetter(f)
}

// hasUnreachedSetter reports whether a field is assigned by a function that the graph lacks, and that
// may be called all the same, as a Close is: the graph follows no call without a stream in its type.
func (g *Graph) hasUnreachedSetter(f *ir.Field) bool {
	unit := g.program.Unit(f.Owner.Pkg)
	if unit == nil || unit == g.own {
		return false
	}
	i := slices.IndexFunc(unit.Fields, func(declared *ir.Field) bool { return declared.Owner == f.Owner && declared.Name == f.Name })
	return i >= 0 && slices.ContainsFunc(unit.Fields[i].StoredBy, func(index int32) bool {
		if int(index) >= len(unit.Funcs) {
			return false
		}
		fn := unit.Funcs[index]
		return g.procs[fn] == nil && fn.Plain
	})
}

// AnyStray reports whether match holds of a function that a call which is not followed may lead to.
func (g *Graph) AnyStray(match func(*ir.Func) bool) bool {
	return slices.ContainsFunc(g.order, func(p *Proc) bool { return match(p.Func) && p.isCalledUnseen(nil, map[*Proc]bool{}) })
}

// IsExposed reports whether fn is given to code that is not followed, such as a list or
// package reflect. Nothing says what it is then called with, and no importer will show that.
func (g *Graph) IsExposed(fn *ir.Func) bool {
	p := g.procs[fn]
	return p != nil && (p.exposed || p.Open && fn.LoopBody)
}

// losesTrack reports whether a call that is not followed exposes its arguments. A router's are left to its model.
// Outside a command's own code, a callee that is not standard is most likely an importer's, and is judged there.
func (g *Graph) losesTrack(c *Call, isUnknown bool) bool {
	if c.at.Func == nil || known.RouterOf(c.at.Unit().Path) != nil {
		return false
	}
	return !isUnknown || g.own.Name == "main" && g.program.Header(c.at.Unit().Path).IsNear(g.header)
}

func (g *Graph) markExposed() {
	mark := func(ref ir.Ref) {
		if p := g.procs[ir.Lookup(g.program, ref)]; p != nil {
			p.exposed = true
		}
	}
	var seen intsets.Sparse
	for work := g.handedOut; len(work) > 0; work = work[1:] {
		for _, l := range g.Labels(work[0]) {
			switch {
			case !seen.Insert(l.id):
			case l.Kind == Func:
				mark(l.Ref)
			case l.Kind == Box && !l.Type.Std && l.Type.Method(known.ServeHTTP) != nil:
				mark(l.Type.Method(known.ServeHTTP).Ref())
			case l.Kind == Box && l.Type.Class == ir.Signature:
				work = append(work, l.inside)
			default:
				work = append(work, l.Part(routesPart))
			}
		}
	}
}
