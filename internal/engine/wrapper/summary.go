package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Summaries holds the streams that each label of the value graph can be.
//
// Wrappers may wrap each other in a cycle. So a summary is asked for to a depth,
// and asks for those beneath it to one less: no answer depends on the order of the questions.
type Summaries struct {
	world         *interp.World
	done          map[summaryKey]summary       // of one label
	constructions map[*ir.Func][]*construction // those that are not in use
	homes         map[*ir.Func]ir.Place        // see [Summaries.home]
	types         map[typeKey]*stream.Stream   // see [Summaries.byType]
	unions        map[unionKey]summary         // of several labels
	nodes         map[nodeKey]*choice          // see [Describer.choiceOf]

	flat     *Summaries // see [Summaries.flattened]; nil until that needs it
	flattens bool       // these are the flat summaries of some others
}

type summaryKey struct {
	label *graph.Label
	side  stream.Side
	depth int
}

type summary struct {
	streams []Description
	bounded bool // a greater depth would show more
}

// NewSummaries returns an empty set of summaries.
func NewSummaries(w *interp.World) *Summaries {
	return &Summaries{
		world: w, done: map[summaryKey]summary{}, constructions: map[*ir.Func][]*construction{}, homes: map[*ir.Func]ir.Place{},
		types: map[typeKey]*stream.Stream{}, unions: map[unionKey]summary{}, nodes: map[nodeKey]*choice{},
	}
}

// Of returns the streams that a label can be on one side of a copy.
func (s *Summaries) Of(l *graph.Label, side stream.Side) (all []*stream.Stream) {
	for _, one := range s.of(l, side, bound.SuppliedDepth).streams {
		all = append(all, one.Stream)
	}
	return all
}

// Outermost is like [Summaries.Of], but leaves out what lies beneath a wrapper that only passes each call on.
func (s *Summaries) Outermost(l *graph.Label, side stream.Side) []*stream.Stream {
	found := s.work(summaryKey{l, side, blind}).streams
	if len(found) == 0 || slices.ContainsFunc(found, func(one Description) bool { return !isTransparent(one.Stream) }) {
		return s.Of(l, side)
	}
	return []*stream.Stream{found[0].Stream}
}

// among returns the streams that any label of a choice can be.
func (s *Summaries) among(c *choice, depth int) summary {
	key := unionKey{c.choiceKey, depth}
	all, ok := s.unions[key]
	if !ok {
		all = s.deepen(c, depth)
		isOutermost := depth == bound.SuppliedDepth && !s.flattens
		if s.world.Strict && isOutermost && all.isCutShort() {
			all = s.flattened(c)
		}
		s.unions[key] = all
	}
	if c.omitted != nil {
		all.streams = append(slices.Clip(all.streams), Description{Stream: tooMany, label: c.omitted})
	}
	return all
}

// deepen is union, but for a large choice it starts shallow. Only the plainest
// stacks are kept, and once there are enough of those, a greater depth adds none.
func (s *Summaries) deepen(c *choice, depth int) (all summary) {
	least := depth
	if len(c.labels) > bound.Stacks {
		least = min(1, depth)
	}
	for ; least <= depth; least++ {
		all = s.union(c.labels, c.side, least)
		if !all.bounded {
			break
		}
	}
	return all
}

// union joins the summaries of labels, with at most depth wrappers that the graph supplies in each stack.
func (s *Summaries) union(labels []*graph.Label, side stream.Side, depth int) (all summary) {
	for _, l := range labels {
		switch {
		case !fits(l, side):
		case depth == overEnds && l.IsWrapper():
			all.streams = append(all.streams, s.endsBeneath(l, side)...)
		case depth == 0 && l.IsWrapper() && s.flattens:
			all.streams, all.bounded = append(all.streams, s.eachOverEnds(l, side)...), true
		case depth == 0 && l.IsWrapper():
			all.streams, all.bounded = append(all.streams, Description{Stream: tooDeep, label: l}), true
		default:
			found := s.of(l, side, max(0, depth-1))
			all.streams, all.bounded = append(all.streams, found.streams...), all.bounded || found.bounded
		}
	}
	all.streams = s.thin(dropLesserVariants(all.streams, func(pkg string) bool { return s.world.ForeignModule(pkg) == "" }))
	if len(all.streams) > bound.Stacks { // cover has put the plainest first
		first := all.streams[bound.Stacks]
		all.bounded = all.bounded && cost(first.Stream) >= hopeless
		all.streams = append(dropAlike(all.streams[:bound.Stacks]), Description{Stream: tooMany, label: first.label})
	}
	all.streams = slices.Clone(all.streams) // it is kept, and may have been far longer
	return all
}

// fits reports whether a label may be the stream on one side of a copy.
func fits(l *graph.Label, side stream.Side) bool {
	if l.Type == nil {
		return false
	}
	hasMethod := l.Type.Method(side.Basic()) != nil || l.Type.Method(side.Basic()+"At") != nil
	return hasMethod || !l.Type.Listed
}

type unionKey struct {
	choiceKey
	depth int
}

// The ends that stand for what lies past a bound.
var (
	tooDeep = &stream.Stream{Name: suppliedWhy, CutShort: true}
	tooLong = &stream.Stream{Name: stepsWhy, CutShort: true}
	tooMany = &stream.Stream{Name: stacksWhy, CutShort: true}
)

// of returns the summary of a label to a depth. The least depth that shows everything serves for all the others.
func (s *Summaries) of(l *graph.Label, side stream.Side, depth int) summary {
	var found summary
	for least := 0; least <= depth; least++ {
		found = s.at(summaryKey{l, side, least})
		if !found.bounded || isSettled(found.streams) {
			return summary{streams: found.streams}
		}
	}
	return found
}

// at is work, done once.
func (s *Summaries) at(key summaryKey) summary {
	found, ok := s.done[key]
	if !ok {
		s.done[key] = summary{} // a server's connection may come from its own writer
		found = s.work(key)
		s.done[key] = found
	}
	return found
}

// isSettled reports whether a wrapper is seen over a file or a socket, and lets no copy past in any case.
// What else may lie beneath it then makes no difference.
func isSettled(streams []Description) bool {
	isReal := func(one Description) bool { return one.End().Kind > stream.Memory }
	mayPass := func(one Description) bool {
		l := one.Layer
		if l == nil {
			return true
		}
		// If its use is unclear, that may be for a second writer which lies deeper.
		isNeeded := l.Use == stream.Controls || l.Use == stream.Needs
		return !isNeeded || l.Transfer != nil || l.SyscallConn != nil
	}
	return slices.ContainsFunc(streams, isReal) && !slices.ContainsFunc(streams, mayPass)
}

// work describes a label: as the run of its maker shows it, or else from what the graph has in its fields.
func (s *Summaries) work(key summaryKey) summary {
	l := key.label
	if l.Kind == graph.Box && l.Instr != nil && l.IsWrapper() {
		b := s.takeConstruction(l.At.Func)
		defer s.giveBack(l.At.Func, b)
		if made := b.boxed[l.Instr]; made != nil {
			return s.describeMade(s.describer(b.Machine, key.depth), key, made)
		}
		if b.whole {
			return summary{} // no path leads there
		}
	}
	d := s.describer(s.machine(new(maker)), key.depth)
	return s.describeMade(d, key, []interp.Value{d.Materialize(l)})
}

// describeMade returns the summary of a label whose instances are made.
func (s *Summaries) describeMade(d *Describer, key summaryKey, made []interp.Value) summary {
	var all []Description
	for _, v := range made {
		for _, o := range v {
			d.Age(o.Atom) // it may have been used before it gets to the copy
			d.Path = o.When
			all = append(all, d.Describe(o.Value(), key.side)...)
		}
	}
	found := summary{bounded: d.bounded}
	for _, one := range s.thin(all) {
		secondMayMatter := s.world.Strict && !isIdempotent(one.Stream)
		if repeats(one.Stream) && !secondMayMatter {
			continue
		}
		if one.Inner != nil && !s.world.Graph.IsHeld(key.label) {
			one.Stream = new(*one.Stream)
			one.Internal = true
		}
		found.streams = append(found.streams, Description{Stream: one.Stream, Unusual: one.Unusual, label: key.label})
	}
	return found
}

// repeats reports whether a wrapper lies over another from the same place, which the graph allows far more often than programs do.
func repeats(s *stream.Stream) bool {
	isTwin := func(inner *stream.Stream) bool { return inner.Made == s.Made && inner.Type == s.Type }
	return s.Kind == stream.Wrapper && s.Inner.Find(isTwin) != nil
}

// home is World.Home, which may have to search.
func (s *Summaries) home(o interp.Origin) ir.Place {
	if o.Via != nil || !o.Made.IsValid() || s.world.IsNear(o.Made.Unit()) {
		return s.world.Home(o)
	}
	at, ok := s.homes[o.Made.Func]
	if !ok {
		at = s.world.Home(o)
		s.homes[o.Made.Func] = at
	}
	return at
}
