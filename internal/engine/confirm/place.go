package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// placeGuesses corrects where a dependency's wrapper is brought in, for those that the graph has supplied. In
//
//	mux.Handle("/status", lib.Measure(status))
//	mux.Handle("/dl", lib.Measure(download))
//
// the graph has one wrapper for both lines. The line that a run has seen bring it to the copy is the right one.
// Failing that, it is the one whose handler leads there.
func (s *slice) placeGuesses() {
	sightings := s.Sightings[s.first:]
	if !slices.ContainsFunc(sightings, func(one *stream.Sighting) bool { return hasGuess(one.Src) || hasGuess(one.Dst) }) {
		return
	}
	homes := map[sighted][]stream.Site{}
	for _, one := range sightings {
		for part := range layersOf(one) {
			if key := (sighted{one.At, part.Made, part.Type}); !part.Guessed && !slices.Contains(homes[key], part.Home) {
				homes[key] = append(homes[key], part.Home)
			}
		}
	}
	for _, one := range sightings {
		place := func(was, now *stream.Stream) *stream.Stream {
			if !was.Guessed {
				return now
			}
			key := sighted{one.At, was.Made, was.Type}
			if _, ok := homes[key]; !ok {
				homes[key] = s.covering(was.Made)
			}
			if right := homes[key]; len(right) > 0 && !slices.Contains(right, was.Home) {
				now = new(*now)
				now.Home, now.PutOn = right[0], stream.Site{}
			}
			return now
		}
		for _, end := range []**stream.Stream{&one.Src, &one.Dst} {
			if hasGuess(*end) {
				*end = (*end).Rebuild(place)
			}
		}
	}
}

func hasGuess(s *stream.Stream) bool {
	return s.Find(func(part *stream.Stream) bool { return part.Guessed }) != nil
}

// covering is [graph.Slice.Covering] for the wrapper that is made at a site.
func (s *slice) covering(made stream.Site) (all []stream.Site) {
	for _, l := range s.Candidates {
		if l.At.IsValid() && l.At.Func.Decl == made.Func && l.At.Unit().Path == made.Package {
			for _, at := range s.Covering(l.At.Func, s.IsNear) {
				all = append(all, at.Site())
			}
			break
		}
	}
	return all
}
