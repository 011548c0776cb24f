package confirm

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/wrapper"
)

// A finding needs one path that loses the kernel copy, so an ordinary run takes code that it does not
// follow to do nothing. The verdict "kernel" needs every path to keep it, so that run cannot give it.
// A slice that seems to have a kernel copy is therefore run once more, strictly: see [interp.World].
// What the strict run sees is only possible. It may forbid the verdict, and has no part in any other finding.

// Proofs says which copies get a strict run. The others are never called kernel.
type Proofs bool

// The choices.
const (
	PinsOnly  Proofs = false // those under a //zcvet:require, which is all that findings need
	AllProofs Proofs = true
)

// newProver returns the confirmer for the strict runs, which shares the graph of c.
func (c *confirmer) newProver() *confirmer {
	world := *c.World
	world.Strict = true
	return &confirmer{
		World: &world, Result: Result{Through: map[string]bool{}},
		summaries: wrapper.NewSummaries(&world), seen: map[sightingKey]bool{}, ways: c.ways, framing: c.framing,
	}
}

// mostPaths is a release that has every kernel path of any other.
const mostPaths = dispatch.Version(26)

// claimsOf returns the sightings that a pin, or the verdict "kernel" on a copy, may rest on.
func claimsOf(sightings []*stream.Sighting) []*stream.Sighting {
	refuted := map[stream.Site]bool{} // by Local
	for _, s := range sightings {
		if !s.Trial && !refuted[s.Local] && !isKernel(s) {
			refuted[s.Local] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(sightings), func(s *stream.Sighting) bool { return !isPinned(s) && refuted[s.Local] })
}

// isKernel reports whether a sighting is confirmed, and would have a kernel path in some release of Go.
func isKernel(s *stream.Sighting) bool {
	hasEnds := s.Src.End().Kind > stream.Memory && s.Dst.End().Kind > stream.Memory
	return hasEnds && !s.Undecided && mostPaths.Simulate(s.Copy).Outcome == dispatch.Kernel
}

func isPinned(s *stream.Sighting) bool   { return len(s.Required) > 0 }
func isCutShort(s *stream.Sighting) bool { return s.Src.End().CutShort || s.Dst.End().CutShort }

// prove runs a slice strictly, if its ordinary runs call for that.
func (s *slice) prove() {
	claims := claimsOf(s.Sightings[s.first:])
	if len(claims) == 0 {
		return
	}
	if s.prover == nil {
		s.prover = s.newProver()
	}
	strict := s.prover.newSlice(s.fn, s.copies, s.Slice)
	steps := bound.PinSteps
	if !slices.ContainsFunc(claims, isPinned) {
		if s.proofs == PinsOnly {
			strict.addUnproven(claims, unproven)
			return
		}
		steps = bound.VerdictSteps
	}
	if !strict.runStrictly(claims, steps) {
		return
	}

	// A strict run need not tell harmless wrappers apart, so it may get through where the other has met a bound.
	if !slices.ContainsFunc(strict.Sightings[strict.first:], isCutShort) {
		for _, one := range claims {
			one.Superseded = isCutShort(one)
		}
	}
}

// runStrictly adds all that may happen on the ways of some claims, and reports whether it got to the end.
func (s *slice) runStrictly(claims []*stream.Sighting, steps int) (finished bool) {
	defer func() {
		end := unproven
		if !finished { // be it for a fault
			s.Sightings, s.summaries, end = s.Sightings[:s.first], wrapper.NewSummaries(s.World), tooLongToProve
			clear(s.seen)
		}
		s.addUnproven(claims, end)
	}()
	return s.Limit(steps, func() {
		s.runAll()
		s.runExposed()
		if s.doubtful {
			s.addMissed(claims)
		}
	})
}

const unknownCaller = "it is passed by code that zcvet does not follow"

// runExposed runs each function that code out of sight has been given, with unknown streams for its arguments.
func (s *slice) runExposed() {
	for _, fn := range s.Funcs() {
		if !s.Graph.IsExposed(fn) || s.isRouting(fn) {
			continue
		}
		args := make([]interp.Value, len(fn.Params))
		for i, t := range fn.Params {
			if fn.Unit().Types[t].Streams && (i > 0 || !fn.IsMethod()) {
				args[i] = interp.NewUnknown(unknownCaller).Value()
			}
		}
		if slices.ContainsFunc(args, func(v interp.Value) bool { return v != nil }) {
			s.newRun().run(root{fn, new(interp.Site)}, args)
		}
	}
	s.drain()
}

// A way is how a copy is reached, as far as that matters to who is told of its verdict.
type way struct {
	at, local stream.Site
	required  string
	trial     bool
}

func wayOf(s *stream.Sighting) way { return way{s.At, s.Local, fmt.Sprint(s.Required), s.Trial} }

// withEnds returns a strict sighting of other ends, on the way of s.
func withEnds(s *stream.Sighting, ends stream.Copy) *stream.Sighting {
	other := *s
	other.Copy, other.Strict, other.Open, other.Undecided, other.Superseded = ends, true, false, false, false
	return &other
}

// addMissed is for strict runs that may have missed a path. The graph answers for both ends, on the way of each claim.
func (s *slice) addMissed(claims []*stream.Sighting) {
	first := len(s.Sightings)
	clear(s.seen)
	s.replay()
	proposed := slices.Clone(s.Sightings[first:])
	s.Sightings = s.Sightings[:first]
	done := map[way]bool{}
	for _, claim := range claims {
		if done[wayOf(claim)] {
			continue
		}
		done[wayOf(claim)] = true
		answered := false
		for _, one := range proposed {
			if one.At == claim.At {
				s.Sightings, answered = append(s.Sightings, withEnds(claim, one.Copy)), true
			}
		}
		if !answered {
			s.Sightings = append(s.Sightings, withEnds(claim, bothEnds(tooManyPaths)))
		}
	}
}

var (
	unproven       = &stream.Stream{Name: "zcvet cannot follow every step on the way to it"}
	tooLongToProve = &stream.Stream{Name: bound.Reached("to follow every path to it takes too many steps"), CutShort: true}
)

// addUnproven makes each claim unknown that no strict run has got to, so that silence is never taken for a proof.
func (s *slice) addUnproven(claims []*stream.Sighting, end *stream.Stream) {
	reached := map[way]bool{}
	for _, one := range s.Sightings[s.first:] {
		reached[wayOf(one)] = true
	}
	for _, claim := range claims {
		if !reached[wayOf(claim)] {
			reached[wayOf(claim)] = true
			s.Sightings = append(s.Sightings, withEnds(claim, bothEnds(end)))
		}
	}
}

// passOn notes that the reply may have lost its length by the time of a call that is not followed.
// The callee is run by itself, with no record of what has happened to the reply.
func (r *run) passOn(site *interp.Site) {
	if !r.Strict || !r.http.MayBeUnframed() {
		return
	}
	if site.Instr == nil || len(r.Targets(nil, site.Instr, map[*graph.Call]bool{})) > 0 {
		r.unframed, r.http.Unframed = true, true
	}
}
