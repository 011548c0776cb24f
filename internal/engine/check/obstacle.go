package check

import (
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// An Obstacle is one thing that stands between a copy and a kernel path, whether or not it is reported.
type Obstacle struct {
	Check   Name             // the one that is about it: Hidden, Needed, Loop or Chunked
	Blocker dispatch.Blocker // zero for a loop or a missing length
	At      stream.Site      // where that check would report it
	Owner   string           // the dependency whose code it is, if any
	Problem string
	Advice  string
}

// Obstacles returns all that keeps a copy in user space, from its source to
// its destination, and the system calls that it could use without them.
func Obstacles(v dispatch.Version, s *stream.Sighting) (all []Obstacle, lost []string) {
	loss := blame(v, s.Copy)
	if loss == nil {
		return nil, nil
	}
	c := s.Copy
	if c.Op == stream.Loop {
		c.Op = stream.IOCopy // its wrappers are blamed for what they would do to that
		all = append(all, loopObstacle(s))
	}
	for _, b := range loss.Blockers {
		_, at := locate(s, b)
		o := Obstacle{Check: Needed, Blocker: b, At: at, Owner: ownerOf(b.Layer), Problem: briefly.blocker(c, b)}
		if !dispatch.Needed(b.Side, b.Layer) {
			o.Check, o.Advice = Hidden, adviceAt(s, b)
		}
		all = append(all, o)
	}
	if loss.Chunked {
		all = append(all, Obstacle{Check: Chunked, At: s.Home, Owner: s.Module, Problem: noLength, Advice: lengthAdvice(s)})
	}
	return all, loss.Syscalls
}

func loopObstacle(s *stream.Sighting) Obstacle {
	o := Obstacle{Check: Loop, At: s.Home, Owner: s.Module, Problem: "a loop stands in for io.Copy"}
	if s.Pump.Use.Needed() {
		o.Check, o.Problem = Needed, "the loop "+s.Pump.Why
	}
	return o
}

// ownerOf returns the dependency that declares a layer, or that puts on one of the standard library's.
func ownerOf(s *stream.Stream) string {
	switch {
	case s.Layer != nil && !s.Layer.Std:
		return s.Layer.Module
	case s.Made.IsValid() && s.Made != s.Home:
		return s.Made.Package
	}
	return ""
}
