package engine

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// allCopies returns every copy of the package, findings or not, in source order.
func (s *source) allCopies(version dispatch.Version, seen observation) []Copy {
	all := s.copies(version, check.Cases(version, seen.Sightings, seen.Possible))
	for _, c := range seen.syntax.Calls() {
		all = append(all, explicitCopy(c))
	}
	all = append(all, s.proxies()...)
	slices.SortStableFunc(all, func(a, b Copy) int { return s.order(a.Pos, b.Pos) })
	return all
}

// copies gathers the sightings by their place in the package.
func (s *source) copies(version dispatch.Version, sightings []*stream.Sighting) []Copy {
	var all []Copy
	index := map[stream.Site]int{}
	for _, sighting := range sightings {
		if sighting.Trial {
			continue
		}
		i, ok := index[sighting.Local]
		if !ok {
			i, index[sighting.Local] = len(all), len(all)
			pos, end := s.span(sighting.Local)
			all = append(all, Copy{Pos: pos, End: end, Call: sighting.Call})
		}
		next := newCase(version, sighting)
		next.Call, next.At, next.Package = sighting.Call, position(sighting.At), s.path()
		all[i].add(next)
	}
	return all
}

// doubts has each Doubt after those that it overrides.
var doubts = []Doubt{Mixed, OutOfSight, Undecided, CutShort}

// add gives c another case, unless it has that one, and brings its verdict up to date.
func (c *Copy) add(next Case) {
	if slices.ContainsFunc(c.Cases[max(0, len(c.Cases)-bound.Pairs):], next.equal) { // a copy with thousands of callers stays linear
		return
	}
	if len(c.Cases) == 0 {
		c.Verdict = next.Verdict
	} else if c.Verdict != next.Verdict {
		c.Verdict, c.Doubt = Unknown, cmp.Or(c.Doubt, Mixed)
	}
	if slices.Index(doubts, next.Doubt) > slices.Index(doubts, c.Doubt) {
		c.Doubt = next.Doubt
	}
	c.Cases = append(c.Cases, next)
}

// equal compares the ends first, since that is quick and most often decides.
func (c *Case) equal(other Case) bool {
	return slices.Equal(c.Source, other.Source) && slices.Equal(c.Destination, other.Destination) && reflect.DeepEqual(*c, other)
}

// newCase simulates a sighting.
func newCase(version dispatch.Version, s *stream.Sighting) Case {
	c, got := s.Copy, check.Judge(version, s, true)
	out := Case{
		Source: parts(c.Src), Destination: parts(c.Dst), Assumption: check.Assumption(c), Small: c.Small(),
		Steps: got.Steps, Syscall: got.Syscall, Reason: got.Reason,
		Verdict: [...]Verdict{dispatch.Unknown: Unknown, dispatch.UserSpace: UserSpace, dispatch.Kernel: Kernel}[got.Outcome],
	}
	switch {
	case s.Undecided:
		out.Doubt = Undecided
	case s.Strict && version.Simulate(c).Outcome == dispatch.UserSpace:
		out.Doubt = Undecided // a strict run sees what is only possible
	case got.CutShort:
		out.Doubt = CutShort
	case got.Outcome == dispatch.Unknown:
		out.Doubt = OutOfSight
	}
	if got.Outcome == dispatch.UserSpace {
		var obstacles []check.Obstacle
		obstacles, out.Lost = check.Obstacles(version, s)
		for _, o := range obstacles {
			obstacle := newObstacle(o)
			out.Obstacles, out.Blockers = append(out.Obstacles, obstacle), append(out.Blockers, obstacle.String())
		}
	}
	return out
}

func newObstacle(o check.Obstacle) Obstacle {
	out := Obstacle{Check: string(o.Check), Position: position(o.At), Owner: o.Owner, Problem: o.Problem, Advice: o.Advice}
	switch layer := o.Blocker.Layer; {
	case o.Check == check.Chunked:
		out.Stage = StageLength
	case layer == nil:
		out.Stage = StageLoop
	case o.Blocker.Side == stream.Source:
		out.Stage, out.Wrapper = StageSource, typeName(layer)
	default:
		out.Stage, out.Wrapper = StageDestination, typeName(layer)
		out.OverReply = layer.HTTP() != nil && layer.HTTP().Kind == stream.Response
	}
	return out
}
