package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A package's graph has the copies of all that it imports, and most copies never meet a file
// and a socket. This file decides how much of a run each is worth, by the cheapest test first.

// slice returns the slice of the copies in fn, or nil if this package has nothing to say of them.
func (c *confirmer) slice(fn *ir.Func, copies []*graph.Copy) *graph.Slice {
	mayPass := fn.Unit() != c.Own && !c.requires // another package's copy need not be shown, unless a pin may cover it
	scope, isWorthRun := c.scope(fn, copies, mayPass)
	if !isWorthRun {
		return nil
	}
	s := c.Graph.Slice(copies, scope)
	if fn.Unit() == c.Own && !c.requires && c.isTangled(s) {
		s = c.Graph.Slice(copies, graph.Itself)
	}
	switch units := s.Units(); {
	case c.isDoneBelow(units):
		return nil
	case !units[c.Own] && !c.local(fn).IsValid(): // there is no place to report it at
		return nil
	case !mayPass:
		return s
	case len(units) > bound.Packages && !s.PassesThrough(c.Own):
		c.addTooWide(fn, copies)
		return nil
	case !c.haveEnds(copies, c.Graph.Labels):
		return nil
	}
	return s
}

// scope returns how many of the functions that lead to the copies in fn their slice should have, and whether they need one.
func (c *confirmer) scope(fn *ir.Func, copies []*graph.Copy, mayPass bool) (_ graph.Scope, isWorthRun bool) {
	switch {
	case c.requires:
		return graph.Whole, true
	case mayPass && fn.Transfer: // it is judged with each copy that calls it
		return 0, false
	case c.haveEnds(copies, c.Graph.Innermost):
		return graph.Handling, true
	case mayPass, c.proofs == PinsOnly && !slices.ContainsFunc(copies, c.mayHaveFindings):
		return 0, false
	case fn.Transfer && !c.Graph.HasCaller(fn):
		return graph.Alone, true
	}
	return graph.Nearby, true
}

var tooWide = &stream.Stream{Name: bound.Reached("more than %d packages have a part in it", bound.Packages), CutShort: true}

// addTooWide lists copies as unknown, so that no narrower view of them passes for the whole.
func (c *confirmer) addTooWide(fn *ir.Func, copies []*graph.Copy) {
	local, home := c.local(fn).Site(), c.Graph.Nearest(fn, c.IsNear).Site()
	for _, one := range copies {
		s := &stream.Sighting{Copy: bothEnds(tooWide), Call: copyName(one.Instr), At: one.At.Site(), Local: local, Home: home}
		s.Module = c.ForeignModule(s.At.Package)
		if s.Module == "" {
			s.Home = s.At
		}
		if s.Call != "" && local.IsValid() {
			c.Sightings = append(c.Sightings, s)
		}
	}
}

// local returns the place in this package that leads to fn, if it has one.
func (c *confirmer) local(fn *ir.Func) ir.Place {
	if at := c.Graph.Nearest(fn, func(u *ir.Unit) bool { return u == c.Own }); at.IsValid() {
		return at
	}
	return c.wholePackage()
}

// wholePackage returns the place that stands for a command which leads to a copy only by what it imports.
func (c *confirmer) wholePackage() ir.Place {
	if main := c.Own.Func("main"); main != nil && c.Own.Name == "main" {
		return ir.Place{Func: main, Span: main.Span}
	}
	return ir.Place{}
}

// haveEnds reports whether, on each side of one of the copies, one of the chosen labels may be a file or a socket, or lie over one.
func (c *confirmer) haveEnds(copies []*graph.Copy, choose func(*graph.Node) []*graph.Label) bool {
	hasEnd := func(n *graph.Node, side stream.Side) bool {
		labels := slices.DeleteFunc(choose(n), func(l *graph.Label) bool { return l.Type == nil || !l.Type.IsStream() })
		isEnd := func(l *graph.Label) bool {
			return slices.ContainsFunc(c.summaries.Of(l, side), func(s *stream.Stream) bool { return s.End().Kind > stream.Memory })
		}
		// A bare end spares the work of looking into the wrappers.
		isBareEnd := func(l *graph.Label) bool { return !l.IsWrapper() && isEnd(l) }
		return slices.ContainsFunc(labels, isBareEnd) || slices.ContainsFunc(labels, isEnd)
	}
	return slices.ContainsFunc(copies, func(one *graph.Copy) bool {
		return (one.Dst == nil || hasEnd(one.Dst, stream.Destination)) && hasEnd(one.Src, stream.Source)
	})
}

// isDoneBelow reports whether one package of the module that this one imports sees all the units of a slice.
func (c *confirmer) isDoneBelow(units map[*ir.Unit]bool) bool {
	if units[c.Own] {
		return false
	}
next:
	for below := range units {
		if below.Module != c.Own.Module {
			continue
		}
		if c.imports[below] == nil {
			c.imports[below] = map[string]bool{}
			c.addImports(c.imports[below], below.Path)
		}
		for u := range units {
			if !c.imports[below][u.Path] {
				continue next
			}
		}
		return true
	}
	return false
}

func (c *confirmer) addImports(set map[string]bool, path string) {
	if header := c.Program.Header(path); header != nil && !set[path] {
		set[path] = true
		for _, imported := range header.Imports.List() {
			c.addImports(set, imported)
		}
	}
}

// isTangled reports whether so many of the package's functions that copy are in one slice, that to run it for each would be quadratic.
func (c *confirmer) isTangled(s *graph.Slice) bool {
	n := 0
	for _, fn := range c.copiers {
		if fn.Unit() == c.Own && s.Has(fn) {
			n++
		}
	}
	return n > bound.Copiers
}

// dropRepeats thins out the sightings of a tangled slice, to whose copies the graph brings all wrappers alike.
// Each copy keeps its first few, and each wrapper one.
func (s *slice) dropRepeats() {
	count := map[stream.Site]int{}
	kept := slices.DeleteFunc(s.Sightings[s.first:], func(one *stream.Sighting) bool {
		count[one.At]++
		isNew := count[one.At] <= bound.Partners
		for layer := range layersOf(one) {
			isNew = isNew || !s.tangled[layer.Made]
			s.tangled[layer.Made] = true
		}
		return !isNew
	})
	s.Sightings = s.Sightings[:s.first+len(kept)]
}
