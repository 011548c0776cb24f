package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/wrapper"
)

// What the ends of a copy can be, and which of those meet.

// The ends that stand for what a run cannot tell.
var (
	manyCopies = &stream.Stream{
		Name: bound.Reached("the copies of its function take more than %d steps", bound.SliceSteps), CutShort: true,
	}
	keptEnd = &stream.Stream{
		Name: "a dependency keeps it in a package variable, where calls that zcvet does not follow may wrap it",
	}
	overwrittenEnd = &stream.Stream{Name: "the program overwrites a value of its type through a pointer"}
)

// ends are the operands of a copy, and the streams that they can be.
type ends struct {
	src, dst              interp.Value
	sources, destinations []wrapper.Description
}

// A pair is a source and a destination, and the paths on which they meet.
type pair struct {
	from, to wrapper.Description
	when     cond.Cond
}

// eachPair visits the streams that meet on some path. Where those are many, an ordinary
// run passes over a pair if each of the two has met the plainest few at the other end.
func (r *run) eachPair(e *ends, visit func(pair)) {
	many := len(e.sources)*len(e.destinations) > bound.Pairs && !r.Strict
	if many {
		wrapper.SortPlainestFirst(e.sources)
		wrapper.SortPlainestFirst(e.destinations)
	}
	partners := make([]int, len(e.destinations))
	for _, from := range e.sources {
		met := 0
		for j, to := range e.destinations {
			when := r.m.Conds.And(from.When, to.When)
			bothAreListed := many && met >= bound.Partners && partners[j] >= bound.Partners
			if when == cond.Never || bothAreListed {
				continue
			}
			met, partners[j] = met+1, partners[j]+1
			visit(pair{from, to, when})
		}
	}
}

// describe returns what one end of a copy can be. A run that is far past its limit
// admits no call, but may be in a function with thousands of copies.
func (r *run) describe(v interp.Value, side stream.Side) []wrapper.Description {
	if r.m.Steps > r.limit+bound.SliceSteps {
		r.doubtful = true
		return []wrapper.Description{{Stream: manyCopies, When: r.m.Path}}
	}
	all := r.describer.Describe(v, side)
	if !r.Strict {
		return all
	}
	for _, one := range all {
		if one.Find(func(s *stream.Stream) bool { return r.kept[s.Made] }) != nil {
			return append(all, wrapper.Description{Stream: keptEnd, When: r.m.Path})
		}
		if one.Find(r.isOverwritten) != nil {
			return append(all, wrapper.Description{Stream: overwrittenEnd, When: r.m.Path})
		}
	}
	return all
}

// isOverwritten reports whether s is a standard layer or an end that may no longer be what it was made as.
func (r *run) isOverwritten(s *stream.Stream) bool {
	if s.Inner != nil {
		return r.Graph.IsOverwritten(s.Type)
	}
	kinds := s.Kinds
	if s.Kind != stream.Open {
		kinds = []stream.Kind{s.Kind}
	}
	return slices.ContainsFunc(kinds, func(kind stream.Kind) bool {
		return kind > stream.Memory && r.Graph.IsOverwritten(known.TypeOf(kind))
	})
}

// withLengths returns s once for each state that the length of its message can be in.
func (r *run) withLengths(s *stream.Stream, when cond.Cond) (all []*stream.Stream) {
	if s.HTTP() == nil {
		return []*stream.Stream{s}
	}
	lengths := r.http.Lengths(when)
	if r.http.MayUnframeAside(s) {
		lengths = []stream.Length{stream.LengthUnknown}
	}
	for _, length := range lengths {
		all = append(all, s.Rebuild(func(was, now *stream.Stream) *stream.Stream {
			if was == s.HTTP() {
				now.Length = length
			}
			return now
		}))
	}
	return all
}

// isDoubtful reports whether a pair that a run has seen is still not sure enough for a finding.
func (r *run) isDoubtful(s *stream.Sighting, e *ends, p pair) bool {
	switch {
	case isGuess(e.src, p.from), isGuess(e.dst, p.to):
	case standsInForEmbedded(p.from, e.sources):
	case mayBeScreenedOut(s.Op, p.from, p.to):
	case p.to.Kind == stream.Wrapper && r.http.Undecided(p.when): // the middleware may be for other routes only
	case p.to.Kind == stream.Request && s.Module != "" && p.from.Supplied: // an SDK sends all its requests from one place
	default:
		return false
	}
	return true
}

// isGuess reports whether one, which v may be, is too doubtful for a finding. The graph merges
// the instances of a wrapper, and so cannot tell what is left when the program takes one off.
func isGuess(v interp.Value, one wrapper.Description) bool {
	isUnwrapped := func(a *interp.Atom) bool { return a.Unwrapped }
	isSuppliedWrapper := one.Supplied && one.Inner != nil
	return one.Unusual || isSuppliedWrapper && v.Any(isUnwrapped)
}

// mayBeScreenedOut reports whether a copy is the last step of the program's own dispatch, which the run has not followed:
//
//	if isSocket(src) { return dst.ReadFrom(src) }
//	return loop(dst, src)
//
// Past a bound, a run loses what isSocket has said. It then shows nothing of which wrappers get to ReadFrom.
func mayBeScreenedOut(op stream.Op, from, to wrapper.Description) bool {
	switch op {
	case stream.ReadFrom:
		return from.Unscreened
	case stream.WriteTo:
		return to.Unscreened
	}
	return false
}

// standsInForEmbedded reports whether a source is a file on disk where the same copy may also get one that is compiled in.
// A release sends that one, and the disk is for whoever edits the pages.
func standsInForEmbedded(source wrapper.Description, all []wrapper.Description) bool {
	isEmbedded := func(one wrapper.Description) bool { return !one.Supplied && one.End().Type == known.MemoryFile }
	return source.End().Kind == stream.File && slices.ContainsFunc(all, isEmbedded)
}
