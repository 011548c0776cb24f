package confirm

import (
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/wrapper"
)

// The graph knows no numbers, so what it supplies may be built with any setting. In
//
//	func newDir(fs http.FileSystem, rate int) http.FileSystem {
//		if rate <= 0 { return fs }
//		return &dir{fs, rate}
//	}
//
//	func (d *dir) Open(name string) (http.File, error) { ...; return &file{f, pace(f, d.rate)}, nil }
//
// it offers a file that pace has left alone, and that would be a needless wrapper. A run that follows the same
// stream through the same wrapper to the same copy sees that it is always paced. The run's word then counts.

// A passage is the way of one end through one wrapper to a copy.
type passage struct {
	sighted
	side stream.Side
	end  stream.Site // where it is made
}

// passages calls visit for each wrapper of a stream, outermost first, and says whether no layer from there down needs the bytes.
func passages(at stream.Site, side stream.Side, s *stream.Stream, visit func(p passage, isNeedless bool)) {
	isNeeded := func(part *stream.Stream) bool { return part.Layer != nil && part.Layer.Use.Needed() }
	end := s.End().Made
	for ; s.Inner != nil && end.IsValid(); s = s.Inner {
		if s.Kind == stream.Wrapper {
			visit(passage{sighted{at, s.Made, s.Type}, side, end}, s.Find(isNeeded) == nil)
		}
	}
}

// noteFollowed records the passages of those streams at a copy that the graph had no part in.
func (s *slice) noteFollowed(at stream.Site, side stream.Side, all []wrapper.Description) {
	for _, one := range all {
		if !one.Supplied && !s.Strict {
			passages(at, side, one.Stream, func(p passage, isNeedless bool) { s.followed[p] = s.followed[p] || isNeedless })
		}
	}
}

// overrule makes those sightings undecided that the runs contradict.
func (s *slice) overrule() {
	for _, one := range s.Sightings[s.first:] {
		if s.isOverruled(one, stream.Source) || s.isOverruled(one, stream.Destination) {
			one.Undecided = true
		}
	}
}

// isOverruled reports whether one side of a sighting has a needless wrapper that runs have followed, and found needed each time.
func (s *slice) isOverruled(one *stream.Sighting, side stream.Side) (overruled bool) {
	passages(one.At, side, one.On(side), func(p passage, isNeedless bool) {
		wasNeedless, isFollowed := s.followed[p]
		switch {
		case !isFollowed: // so the runs have seen the wrappers above this one over something else
			overruled = false
		case isNeedless && !wasNeedless:
			overruled = true
		}
	})
	return overruled
}
