package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// cover thins out a long list. n optional wrappers make 2ⁿ stacks, but each wrapper
// needs only one witness over each kind of end: the stack that has least else in the way.
func cover(all []Description) []Description {
	if len(all) <= bound.PlainStacks {
		return all
	}
	type witness struct {
		layer string
		made  int
		use   stream.Use
		end   stream.Kind
		top   bool
	}
	SortPlainestFirst(all)
	seen := map[witness]bool{}
	see := func(w witness) bool {
		isNew := !seen[w]
		seen[w] = true
		return isNew
	}
	return slices.DeleteFunc(all, func(one Description) bool {
		end, lost := one.End().Kind, cost(one.Stream) >= hopeless
		if lost {
			end = min(end, stream.File)
		}
		isNew := see(witness{end: end, top: one.Inner == nil})
		// Where the kernel path is gone for good, what lies beneath the outermost layer tells nothing.
		for s := one.Stream; s.Inner != nil && (s == one.Stream || !lost); s = s.Inner {
			w := witness{s.Type, s.Made.Offset, 0, end, s == one.Stream}
			if s.Layer != nil {
				w.use = s.Layer.Use
			}
			isNew = see(w) || isNew
		}
		return !isNew
	})
}

const hopeless = 100

// cost says how far a stream is from a bare file or socket.
func cost(s *stream.Stream) (n int) {
	for ; s.Inner != nil; s = s.Inner {
		if n += 2; s.Layer != nil && s.Layer.Use.Needed() {
			n += hopeless
		}
	}
	switch s.Kind {
	case stream.Unknown, stream.Memory:
		n += 10 * hopeless
	case stream.Open:
		n++
	}
	return n
}

// SortPlainestFirst puts the streams first that are nearest to a bare file or socket.
func SortPlainestFirst(all []Description) {
	slices.SortStableFunc(all, func(a, b Description) int { return cost(a.Stream) - cost(b.Stream) })
}

// dropAlike thins out a list that is cut short anyway. Wrappers that only hand on each call and each
// copy can stand for each other, so a few will do of the stacks that differ in nothing else.
func dropAlike(all []Description) []Description {
	const few = 3
	var kept [][]*stream.Stream
	return slices.DeleteFunc(all, func(one Description) bool {
		var rest []*stream.Stream
		for s := one.Stream; s != nil; s = s.Inner {
			if !isTransparent(s) {
				rest = append(rest, s)
			}
		}
		alike := 0
		for _, other := range kept {
			if slices.EqualFunc(rest, other, isSamePart) {
				alike++
			}
		}
		kept = append(kept, rest)
		return alike >= few
	})
}

func isSamePart(a, b *stream.Stream) bool {
	return a.Kind == b.Kind && a.Name == b.Name && a.Made == b.Made
}

// isTransparent reports whether a layer does nothing, and declares a WriteTo or ReadFrom that is one plain copy.
func isTransparent(s *stream.Stream) bool {
	if s.Layer == nil || s.Layer.Use != stream.Forwards || s.Layer.Bounded {
		return false
	}
	m := s.Layer.Transfer
	if m == nil || m.Promoted || m.Unclear != "" || len(m.Branches) != 1 {
		return false
	}
	b := m.Branches[0]
	return b.Op == stream.IOCopy && len(b.When) == 0 && b.Src.Inner == nil && b.Dst.Inner == nil
}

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
	return isMadeInFunction && l.IsWrapper() && l.At.Unit() != s.world.Own && s.world.ForeignModule(l.At.Unit().Path) != ""
}
