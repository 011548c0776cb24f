package wrapper

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A strict run must keep every stack of wrappers that might lose a copy, but need not say whose
// wrapper is at fault. So one stack can stand for all those that dispatch cannot tell apart.

// distinct returns the first stack of each behaviour.
func distinct(all []Description) []Description {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(one Description) bool {
		key := Behaviour(one.Stream)
		again := seen[key]
		seen[key] = true
		return again
	})
}

// Behaviour encodes all that dispatch may ask of a stream, so that two with the same result get the same verdict.
func Behaviour(s *stream.Stream) string {
	var parts []string
	for ; s != nil; s = s.Inner {
		part := fmt.Sprintf("%d %d %d %d ", s.Kind, s.Kinds, s.Length, s.Access) +
			fmt.Sprint(s.Open, s.Given, s.Dynamic, s.Masked, s.Small, s.CutShort, s.Store, s.Own)
		switch l := s.Layer; {
		case l != nil:
			part += fmt.Sprint(l.Closer, l.Reply, methodBehaviour(l.Transfer), methodBehaviour(l.SyscallConn), methodBehaviour(l.OptIn))
		case s.Kind == stream.Wrapped:
			part += fmt.Sprint(s.Height)
		case s.Kind == stream.Memory:
			part += s.Type
		}
		isRepeat := len(parts) > 0 && parts[len(parts)-1] == part
		if !isRepeat || !isIdempotent(s) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ";")
}

func methodBehaviour(m *stream.Method) string {
	if m == nil {
		return "-"
	}
	text := fmt.Sprint(m.IfInner, m.Optional, m.Unclear != "")
	for _, b := range m.Branches {
		for _, test := range b.When {
			text += fmt.Sprint(Behaviour(test.Hole), test.Method, test.Type, test.Holds)
		}
		text += fmt.Sprintf("(%d %s,%s)", b.Op, Behaviour(b.Dst), Behaviour(b.Src))
	}
	return text
}

// isIdempotent reports whether two such layers do to a copy what one does. One that adds
// a limit is not: a ReadFrom sees through one limit, but not through two.
func isIdempotent(s *stream.Stream) bool {
	if s.Layer == nil {
		return false
	}
	addsLimit := func(b stream.Branch) bool {
		return b.Src.Find(func(s *stream.Stream) bool { return s.Kind == stream.Limit }) != nil
	}
	return s.Layer.Transfer == nil || !slices.ContainsFunc(s.Layer.Transfer.Branches, addsLimit)
}

// thin shortens a long list of stacks: to a witness for each wrapper, or in a strict run to one for each behaviour.
func (s *Summaries) thin(all []Description) []Description {
	if s.world.Strict && len(all) > bound.PlainStacks {
		return distinct(all)
	}
	return cover(all)
}

// A loose description takes each wrapper once, and not again for each path to it. So n
// optional wrappers take n² steps, not 2ⁿ, and any stack is taken to be possible on any path.
type loose struct {
	path cond.Cond // of the copy
	done map[looseKey][]Description
}

type looseKey struct {
	wrapper *interp.Atom
	side    stream.Side
}

func (d *Describer) describeLoosely(v interp.Value, side stream.Side) (all []Description, finished bool) {
	d.wrappers, d.probe, d.thinned = nil, nil, true
	d.loose = &loose{d.Path, map[looseKey][]Description{}}
	finished = d.Aside(bound.DescribeSteps, func() { all = d.describe(v, side) })
	d.loose = nil
	return all, finished
}

// declaredOnce is [Describer.declared] for a loose description.
func (d *Describer) declaredOnce(a *interp.Atom, side stream.Side) []Description {
	for p := d.probe; p != nil; p = p.outer {
		if p.holes != nil { // what it lies over may be one of them
			return d.declared(a, side)
		}
	}
	key, path := looseKey{a, side}, d.Path
	found, ok := d.loose.done[key]
	if !ok {
		d.Path = d.loose.path
		found = distinct(d.declared(a, side))
		d.loose.done[key], d.Path = found, path
	}
	found = slices.Clone(found)
	for i := range found {
		found[i].When = path
	}
	return found
}

// Wrappers that a table puts on in any order make stacks without end. What a copy does at one
// of them depends on that wrapper, on its neighbours and on the ends. So past its bounds, a strict
// run takes the outer layers as they are, and each deeper one as if it lay straight over an end.

// overEnds is the depth at which a wrapper is taken to lie straight over the ends beneath it.
const overEnds = blind - 1

// flattened is [Summaries.among] for a choice with too many stacks.
func (s *Summaries) flattened(c *choice) (all summary) {
	if s.flat == nil {
		s.flat = NewSummaries(s.world)
		s.flat.flattens = true
	}
	for depth := bound.OuterLayers; depth > 0; depth-- {
		all = s.flat.union(c.labels, c.side, depth)
		if !all.isCutShort() {
			break
		}
	}
	return summary{streams: all.streams}
}

func (s summary) isCutShort() bool {
	return slices.ContainsFunc(s.streams, func(one Description) bool { return one.End().CutShort })
}

// eachOverEnds returns each wrapper that is l or lies beneath it, over the ends beneath that.
func (s *Summaries) eachOverEnds(l *graph.Label, side stream.Side) (all []Description) {
	for _, w := range s.world.Graph.Stack(l) {
		if !w.IsWrapper() || !fits(w, side) {
			continue
		}
		for _, one := range s.at(summaryKey{w, side, overEnds}).streams {
			if one.Inner != nil && !isIdempotent(one.Stream) {
				one.Stream = tooDeep
			}
			all = append(all, Description{Stream: one.Stream, label: l})
		}
	}
	return distinct(all)
}

// endsBeneath returns the ends that the wrapper l may lie over.
func (s *Summaries) endsBeneath(l *graph.Label, side stream.Side) (all []Description) {
	for _, end := range s.world.Graph.Stack(l) {
		if end.IsWrapper() || !fits(end, side) {
			continue
		}
		for _, one := range s.at(summaryKey{end, side, overEnds}).streams {
			all = append(all, Description{Stream: one.Stream, label: l})
		}
	}
	if len(all) == 0 { // it holds its stream in a way that only a run shows
		return []Description{{Stream: tooDeep, label: l}}
	}
	return all
}
