package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A library that wants to keep a stream's optional methods has one type for each set of them:
//
//	if _, ok := w.(io.ReaderFrom); ok { return &full{basic{w}} }
//	return &basic{w}
//
// The graph brings every variant to every copy, and would have the library blamed for the one
// that it never puts on such a stream. So of a dependency's family, those with the method stand for all.

// dropLesserVariants drops the wrappers of a dependency that have a sibling with a WriteTo or ReadFrom.
// It makes a family on one Read or Write, and picks from a table by what the inner stream can do.
func dropLesserVariants(all []Description, own func(pkg string) bool) []Description {
	type family struct{ pkg, basis string }
	of := func(one Description) (family, bool) {
		if one.Layer == nil || one.Layer.Std || own(one.Made.Package) {
			return family{}, false
		}
		return family{one.Made.Package, one.Layer.Basis}, one.Layer.Basis != "" || one.Layer.TypeName == ""
	}
	complete := map[family]bool{}
	for _, one := range all {
		if key, ok := of(one); ok && one.Layer.Transfer != nil {
			complete[key] = true
		}
	}
	return slices.DeleteFunc(all, func(one Description) bool {
		key, ok := of(one)
		return ok && one.Layer.Transfer == nil && complete[key]
	})
}

// withoutLesser is dropLesserVariants for those labels of a that have passed its type
// assertions. The sibling that failed them still shows that the graph has merged a family.
func (d *Describer) withoutLesser(labels []*graph.Label, a *interp.Atom, side stream.Side) []*graph.Label {
	if !slices.ContainsFunc(labels, d.summaries.isForeignWrapper) {
		return labels
	}
	complete := map[*ir.Func]bool{}
	for _, n := range a.Nodes {
		for _, l := range d.Graph.Labels(n) {
			if d.summaries.isForeignWrapper(l) && l.HasTransfer(side) && !slices.Contains(labels, l) {
				complete[l.At.Func] = true
			}
		}
	}
	return slices.DeleteFunc(labels, func(l *graph.Label) bool {
		return d.summaries.isForeignWrapper(l) && complete[l.At.Func] && !l.HasTransfer(side)
	})
}

// withoutTables lets the fullest variant stand for all, where one function of a dependency has
// a type for each set of methods. It picks by a mask, which is more than a run can follow.
func (s *Summaries) withoutTables(labels []*graph.Label, side stream.Side) []*graph.Label {
	count, fullest := map[*ir.Func]int{}, map[*ir.Func]*graph.Label{}
	for _, l := range labels {
		if fn := l.At.Func; s.isForeignWrapper(l) {
			count[fn]++
			if best := fullest[fn]; l.HasTransfer(side) && (best == nil || len(l.Type.Methods) > len(best.Type.Methods)) {
				fullest[fn] = l
			}
		}
	}
	if len(fullest) == 0 {
		return labels
	}
	return slices.DeleteFunc(slices.Clone(labels), func(l *graph.Label) bool {
		best := fullest[l.At.Func]
		return count[l.At.Func] > bound.Options && best != nil && l != best
	})
}

// isForeignWrapper reports whether l is a wrapper that a function of a dependency makes.
func (s *Summaries) isForeignWrapper(l *graph.Label) bool {
	isMadeInFunction := l.Kind == graph.Box && l.At.Func != nil
	if !isMadeInFunction || !l.IsWrapper() {
		return false
	}
	return l.At.Unit() != s.world.Own && s.world.ForeignModule(l.At.Unit().Path) != ""
}
