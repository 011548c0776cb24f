package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// cover thins out a long list. n optional wrappers make 2ⁿ stacks, but each wrapper
// needs only one witness over each kind of end: the stack that has least else in the way.
// Of file, a(file), b(file) and a(b(file)), the last shows nothing new.
func cover(all []Description) []Description {
	if len(all) <= bound.PlainStacks {
		return all
	}
	type witness struct {
		layer string // its type, or "" for the end
		made  int
		use   stream.Use
		end   stream.Kind
		top   bool // nothing lies over it
	}
	SortPlainestFirst(all)
	seen := map[witness]bool{}
	see := func(w witness) bool {
		isNew := !seen[w]
		seen[w] = true
		return isNew
	}
	return slices.DeleteFunc(all, func(one Description) bool {
		// Where the kernel path is gone for good, neither the kind of end nor what lies beneath the outermost layer tells anything.
		end, lost := one.End().Kind, cost(one.Stream) >= hopeless
		if lost {
			end = min(end, stream.File)
		}
		isNew := see(witness{end: end, top: one.Inner == nil})
		for s := one.Stream; s.Inner != nil && (s == one.Stream || !lost); s = s.Inner {
			w := witness{layer: s.Type, made: s.Made.Offset, end: end, top: s == one.Stream}
			if s.Layer != nil {
				w.use = s.Layer.Use
			}
			isNew = see(w) || isNew
		}
		return !isNew
	})
}

// hopeless is the cost from which no mending would give a stream a kernel path.
const hopeless = 100

// cost says how far a stream is from a bare file or socket.
func cost(s *stream.Stream) (n int) {
	for ; s.Inner != nil; s = s.Inner {
		n += 2 // more than an open end
		if s.Layer != nil && s.Layer.Use.Needed() {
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
// copy can stand for each other, so a few will do of the stacks that differ in nothing else. Without
// this, each copy after many lines like the following would be judged for dozens of stacks that all say the same:
//
//	if x[0] { r = forwarding{r} }
func dropAlike(all []Description) []Description {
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
		return alike >= bound.Partners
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
	isDeclared := m != nil && !m.Promoted
	if !isDeclared || m.Unclear != "" || len(m.Branches) != 1 {
		return false
	}
	b := m.Branches[0]
	addsNothing := b.Src.Inner == nil && b.Dst.Inner == nil
	return b.Op == stream.IOCopy && len(b.When) == 0 && addsNothing
}
