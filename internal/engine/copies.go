package engine

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/misuse"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// allCopies returns every copy of the package, findings or not, in source order.
func (s *source) allCopies(version dispatch.Version, seen observation, calls []misuse.Call) []Copy {
	all := s.copies(version, check.Cases(version, seen.Sightings, seen.Possible))
	for _, c := range calls {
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
			all = append(all, Copy{Call: sighting.Call})
			all[i].Pos, all[i].End = s.span(sighting.Local)
		}
		const lookBack = 64 // keeps a copy with thousands of callers linear
		c, next := &all[i], newCase(version, sighting)
		next.Call, next.At, next.Package = sighting.Call, position(sighting.At), s.path()
		if slices.ContainsFunc(c.Cases[max(0, len(c.Cases)-lookBack):], next.equal) {
			continue
		}
		if c.Cases = append(c.Cases, next); len(c.Cases) == 1 {
			c.Verdict = next.Verdict
		} else if c.Verdict != next.Verdict {
			c.Verdict, c.Doubt = Unknown, cmp.Or(c.Doubt, Mixed)
		}
		if order := []Doubt{Mixed, OutOfSight, Undecided, CutShort}; slices.Index(order, next.Doubt) > slices.Index(order, c.Doubt) {
			c.Doubt = next.Doubt
		}
	}
	return all
}

func (c *Case) equal(other Case) bool {
	return slices.Equal(c.Source, other.Source) && slices.Equal(c.Destination, other.Destination) && reflect.DeepEqual(*c, other)
}

func newCase(version dispatch.Version, s *stream.Sighting) Case {
	c, got := s.Copy, check.Judge(version, s, true)
	out := Case{
		Source: parts(c.Src), Destination: parts(c.Dst), Assumption: check.Assumption(c), Small: c.Small(),
		Steps: got.Steps, Syscall: got.Syscall, Reason: got.Reason,
		Verdict: [...]Verdict{dispatch.Unknown: Unknown, dispatch.UserSpace: UserSpace, dispatch.Kernel: Kernel}[got.Outcome],
	}
	switch {
	case s.Undecided, s.Strict && version.Simulate(c).Outcome == dispatch.UserSpace:
		out.Doubt = Undecided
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

func parts(s *stream.Stream) []Part {
	var all []Part
	for ; s != nil; s = s.Inner {
		all = append(all, newPart(s))
	}
	return all
}

func describe(s *stream.Stream) string {
	what := ""
	switch s.Kind {
	case stream.Unknown:
		return "unknown: " + s.Name
	case stream.Memory:
		what = "which is no file or socket"
	case stream.File:
		what = "a file"
	case stream.AppendFile:
		what = "a file opened with O_APPEND"
	case stream.Pipe:
		what = "a pipe"
	case stream.TCP:
		what = "a TCP connection"
	case stream.Unix:
		what = "a Unix socket"
	case stream.Open:
		what = "whose kind is not in sight"
	case stream.Limit:
		if what = "a limit"; s.Implicit {
			what = "a limit that the copy adds"
		}
	case stream.Response, stream.Request:
		what = [...]string{
			stream.LengthUnknown: "whose length may be set out of sight",
			stream.LengthSet:     "with its length set",
			stream.LengthMissing: "with no length set",
		}[s.Length]
	case stream.Wrapper:
		what = "which " + cmp.Or(s.Layer.Why, [...]string{
			stream.Forwards: "only passes each call on",
			stream.Counts:   "counts or records calls, but does not need the bytes",
			stream.Prefixes: "holds some bytes, then passes calls on",
			stream.Unclear:  "",
		}[s.Layer.Use])
	}
	return s.Name + ", " + what
}
