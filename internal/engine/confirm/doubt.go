package confirm

import (
	"iter"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// What the runs of a slice may have missed is listed too, so that a part never passes for the whole.

// A sighted is a wrapper at a copy.
type sighted struct {
	copy, made stream.Site
	layer      string
}

// layersOf yields the layers on both ends of a copy.
func layersOf(one *stream.Sighting) iter.Seq[*stream.Stream] {
	return func(yield func(*stream.Stream) bool) {
		for _, part := range []*stream.Stream{one.Src, one.Dst} {
			for ; part.Inner != nil; part = part.Inner {
				if !yield(part) {
					return
				}
			}
		}
	}
}

func wrappersOf(one *stream.Sighting) (all []sighted) {
	for part := range layersOf(one) {
		if part.Kind == stream.Wrapper {
			all = append(all, sighted{one.At, part.Made, part.Type})
		}
	}
	return all
}

// addUndecided adds what the graph proposes for the slice's copies, if it has a wrapper that the runs neither show nor refute.
func (s *slice) addUndecided() {
	unrefuted := s.Candidates
	if !s.doubtful { // the runs have seen every way there, but not every store
		unrefuted = s.Strays(s.entered)
	}
	if len(unrefuted) == 0 {
		return
	}
	isRefuted := func(w sighted) bool {
		return !s.doubtful && !slices.ContainsFunc(unrefuted, func(l *graph.Label) bool { return l.Type.ID == w.layer })
	}
	seen := map[sighted]bool{}
	for _, one := range s.Sightings[s.first:] {
		for _, w := range wrappersOf(one) {
			seen[w] = true
		}
	}
	decided := len(s.Sightings)
	s.replay()
	proposed := slices.DeleteFunc(s.Sightings[decided:], func(one *stream.Sighting) bool {
		unseen := slices.DeleteFunc(wrappersOf(one), func(w sighted) bool { return seen[w] })
		return len(unseen) == 0 || slices.ContainsFunc(unseen, isRefuted)
	})
	s.Sightings = s.Sightings[:decided+len(proposed)]
}

// replay runs each copy by itself, with the graph's answer for each end.
func (s *slice) replay() {
	s.abandoned = s.abandoned || len(s.copies) > bound.Copiers
	for _, c := range s.copies[:min(len(s.copies), bound.Copiers)] {
		r := s.newRun()
		r.undecided = !s.Strict
		r.http.NewRequest(false)
		r.m.Replay(new(interp.Site), s.fn, c.Instr)
		r.finish()
	}
}

var tooManyPaths = &stream.Stream{Name: bound.Reached("a function on the way to it has more paths than can be followed"), CutShort: true}

// bothEnds returns a copy of which nothing is known, for the reason that an unknown end gives.
func bothEnds(unknown *stream.Stream) stream.Copy { return stream.Copy{Dst: unknown, Src: unknown} }

// addUnreached lists the package's own copies that no run got to, and those that some run may have missed.
func (s *slice) addUnreached() {
	for _, c := range s.copies {
		at, name := c.At.Site(), copyName(c.Instr)
		sighted := slices.ContainsFunc(s.Sightings[s.first:], func(one *stream.Sighting) bool { return one.At == at && !one.Trial })
		isSettled := sighted && !s.abandoned
		if s.fn.Unit() != s.Own || name == "" || isSettled {
			continue
		}
		end := &stream.Stream{Name: "no path that zcvet follows brings streams here"}
		if s.abandoned {
			end = tooManyPaths
		}
		added := &stream.Sighting{Copy: bothEnds(end), Call: name, At: at, Local: at, Home: at}
		if s.fn.Require != 0 {
			added.Required = append(added.Required, stream.Requirement{Directive: ir.Place{Func: s.fn, Span: s.fn.Require}.Site()})
		}
		if c.Instr.Flags&ir.Required != 0 {
			added.Required = append(added.Required, stream.Requirement{Directive: ir.Place{Func: s.fn, Span: c.Instr.Type}.Site()})
		}
		s.Sightings = append(s.Sightings, added)
	}
}

// copyName returns the name of the copy that an instruction makes for certain, if any.
func copyName(in *ir.Instr) string {
	if in.Op == ir.Pump {
		return interp.LoopName
	}
	if f, _ := known.Lookup(in.Ref.Pkg, in.Ref.Name); in.Op == ir.Call && f.Model.IsCopy() {
		return in.Ref.Short()
	}
	return ""
}
