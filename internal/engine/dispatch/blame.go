package dispatch

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Loss is a kernel path that a copy would have without its blockers.
type Loss struct {
	Syscalls []string  // what is lost; more than one if an end is open
	Blockers []Blocker // all of them, since mending one of two gains nothing
	Chunked  bool      // a missing Content-Length blocks it too
	Needed   bool      // some layer needs the bytes, or controls each call
}

// A Blocker is a layer that costs a copy its kernel path.
type Blocker struct {
	Side  stream.Side
	Layer *stream.Stream
}

// Blame returns what a copy loses and to whom, or nil if it loses nothing.
// With an open end, the path must be lost for every kind that would have had one.
func (v Version) Blame(c stream.Copy) *Loss {
	layers := removable(c)
	loss := &Loss{Needed: slices.ContainsFunc(layers, func(b Blocker) bool { return Needed(b.Side, b.Layer) })}
	if message := c.Dst.HTTP(); message != nil {
		loss.Chunked = message.Length == stream.LengthMissing
	}
	for _, kinds := range pairings(c) {
		with := func(kept []Blocker) Verdict { return v.simulate(only(c, layers, kept), kinds, false) }
		bare := with(nil)
		if bare.Outcome != Kernel {
			continue
		}
		if v.simulate(c, kinds, false).Outcome != UserSpace {
			return nil
		}
		if len(loss.Syscalls) == 0 {
			var kept []Blocker
			for _, b := range layers {
				if l := b.Layer.Layer; l != nil && (l.Adaptive || l.Positional) {
					continue // it is there only because of its neighbour
				}
				switch with(append(kept, b)).Outcome {
				case Kernel:
					kept = append(kept, b)
				case UserSpace:
					loss.Blockers = append(loss.Blockers, b)
				}
			}
		}
		if !slices.Contains(loss.Syscalls, bare.Syscall) {
			loss.Syscalls = append(loss.Syscalls, bare.Syscall)
		}
	}
	if len(loss.Blockers) == 0 && (!loss.Chunked || len(loss.Syscalls) == 0) {
		return nil
	}
	return loss
}

// Needed reports whether a kernel copy would defeat a layer's purpose.
func Needed(side stream.Side, s *stream.Stream) bool {
	l := s.Layer
	if l == nil {
		return false
	}
	if l.OptIn != nil {
		return false // its author has said when it can do without them
	}
	hasOwnReadFrom := side == stream.Destination && l.Transfer != nil && !l.Transfer.Promoted
	if l.Use == stream.Controls && hasOwnReadFrom {
		// A ReadFrom that forwards shows that the author can do without each Write.
		return !slices.ContainsFunc(l.Transfer.Branches, func(b stream.Branch) bool {
			return b.Op != stream.Loop && b.Dst.End().Kind == stream.Wrapped
		})
	}
	return l.Use.Needed()
}

// removable lists the layers that the program could do without, in the order
// in which to put them back. The first limit is not one: something has to stop
// the copy.
func removable(c stream.Copy) []Blocker {
	var layers []Blocker
	limited := c.Dst.Kind == stream.Request // the transport adds the limit
	for _, side := range sides {
		for s := c.On(side); s.Inner != nil; s = s.Inner {
			if s.Kind == stream.Limit && !limited {
				limited = true
			} else if s.Kind == stream.Limit || s.Kind == stream.Wrapper && !startsZeroCopy(s) {
				layers = append(layers, Blocker{side, s})
			}
		}
	}
	if UsesZeroCopy(c) {
		// A wrapper that has opted in is not to blame for one that has not.
		rank := func(b Blocker) int {
			if isOptedIn(b.Layer) || isNopCloser(b.Layer) {
				return 0
			}
			return 1
		}
		slices.SortStableFunc(layers, func(a, b Blocker) int { return rank(a) - rank(b) })
	}
	return layers
}

// only returns c with a Content-Length, and without those layers that are not kept.
func only(c stream.Copy, layers, kept []Blocker) stream.Copy {
	has := func(list []Blocker, s *stream.Stream) bool {
		return slices.ContainsFunc(list, func(b Blocker) bool { return b.Layer == s })
	}
	limited := c.Dst.Kind == stream.Request ||
		c.Src.Find(func(s *stream.Stream) bool { return s.Kind == stream.Limit }) != nil
	return c.Rebuild(func(was, now *stream.Stream) *stream.Stream {
		switch {
		case now.Kind == stream.Response || now.Kind == stream.Request:
			now.Length = stream.LengthSet
		case !has(layers, was) || has(kept, was):
		case was.Layer != nil && was.Layer.Bounded && !limited:
			limited = true
			return stream.Limited(now.Inner)
		default:
			return now.Inner
		}
		return now
	})
}
