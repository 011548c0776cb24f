package wrapper

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Summaries holds the streams that each label of the value graph can be.
//
// Wrappers may wrap each other in a cycle. So a summary is asked for to a depth,
// and asks for those beneath it to one less: no answer depends on the order of the questions.
type Summaries struct {
	world         *interp.World
	done          map[summaryKey]summary
	constructions map[*ir.Func][]*construction // those that are not in use
	homes         map[*ir.Func]ir.Place
	ends          map[endKey]*stream.Stream
	unions        map[unionKey]summary
	nodes         map[nodeKey]*choice

	flat     *Summaries // see [Summaries.flattened]; nil until that needs it
	flattens bool       // these are such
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
		ends: map[endKey]*stream.Stream{}, unions: map[unionKey]summary{}, nodes: map[nodeKey]*choice{},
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
		least := depth
		if len(c.labels) > bound.Stacks {
			least = min(1, depth)
		}
		// Only the plainest stacks are kept. Once there are enough of those, a greater depth adds none.
		for ; least <= depth; least++ {
			if all = s.union(c.labels, c.side, least); !all.bounded {
				break
			}
		}
		if s.world.Strict && !s.flattens && depth == bound.SuppliedDepth && all.isCutShort() {
			all = s.flattened(c)
		}
		s.unions[key] = all
	}
	if c.omitted != nil {
		all.streams = append(slices.Clip(all.streams), Description{Stream: tooMany, label: c.omitted})
	}
	return all
}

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
	return l.Type != nil && (!l.Type.Listed || l.Type.Method(side.Basic()) != nil || l.Type.Method(side.Basic()+"At") != nil)
}

type unionKey struct {
	choiceKey
	depth int
}

var (
	tooDeep = &stream.Stream{Name: suppliedWhy, CutShort: true}
	tooLong = &stream.Stream{Name: stepsWhy, CutShort: true}
	tooMany = &stream.Stream{Name: stacksWhy, CutShort: true}
)

func (s *Summaries) of(l *graph.Label, side stream.Side, depth int) summary {
	// The least depth that shows everything serves for all the others.
	var found summary
	for least := 0; least <= depth; least++ {
		found = s.at(summaryKey{l, side, least})
		if !found.bounded || isSettled(found.streams) {
			return summary{streams: found.streams}
		}
	}
	return found
}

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

func (s *Summaries) work(key summaryKey) summary {
	var d *Describer
	var made []interp.Value
	if l := key.label; l.Kind == graph.Box && l.Instr != nil && l.IsWrapper() {
		b := s.takeConstruction(l.At.Func)
		defer func() { s.constructions[l.At.Func] = append(s.constructions[l.At.Func], b) }()
		if d, made = s.describer(b.Machine, key.depth), b.boxed[l.Instr]; made == nil && b.whole {
			return summary{} // no path leads there
		}
	}
	if made == nil {
		d = s.describer(s.machine(new(maker)), key.depth)
		made = []interp.Value{d.Materialize(key.label)}
	}
	var all []Description
	for _, v := range made {
		for _, o := range v {
			d.Age(o.Atom)
			d.Path = o.When
			all = append(all, d.Describe(o.Value(), key.side)...)
		}
	}
	found := summary{bounded: d.bounded}
	for _, one := range s.thin(all) {
		if !repeats(one.Stream) || s.world.Strict && !isIdempotent(one.Stream) {
			if one.Inner != nil && !s.world.Graph.IsHeld(key.label) {
				one.Stream = new(*one.Stream)
				one.Internal = true
			}
			found.streams = append(found.streams, Description{Stream: one.Stream, Unusual: one.Unusual, label: key.label})
		}
	}
	return found
}

type endKey struct {
	id   string
	side stream.Side
}

// ownEnd returns what every value of a type is, if its Read or Write is too much work to run for each. That
// is one which never passes on the caller's bytes, as in a multiplexer or a network stack, or one which waits
// and is more than a probe can follow. Otherwise it returns nil.
func (s *Summaries) ownEnd(t *ir.Type, side stream.Side) *stream.Stream {
	const muchWork = 600
	key := endKey{t.ID, side}
	end, ok := s.ends[key]
	if ok || t.Decl.Name == "" || t.Method(side.Basic()) == nil || len(t.Method(side.Basic()).Path) > 0 {
		return end
	}
	d, p := s.describer(s.machine(new(maker)), 0), &probe{side: side}
	a, work := d.BoxAtom(new(interp.Atom), t, interp.Origin{}), 0
	finished := d.Aside(bound.DescribeSteps, func() {
		d.watch(p, func() {
			d.Method(new(interp.Site), a, side.Basic(), []interp.Value{(&interp.Atom{Kind: interp.Bytes}).Value()})
			work = d.Watched()
		})
	})
	does := func(use stream.Use) bool { return p.uses[use].when != cond.Never }
	looks := side == stream.Source || does(stream.Needs) || does(stream.Unclear) // a progress bar does not
	layer := &stream.Layer{Package: t.Decl.Pkg, TypeName: t.Decl.Name}
	wrapper := &stream.Stream{Kind: stream.Wrapper, Name: d.typeName(t), Type: t.ID, Layer: layer, Height: 1}
	switch {
	case !finished:
		end = tooLong
	case work >= muchWork && looks && !slices.ContainsFunc(p.forwards, func(f forward) bool { return f.IsUnknown() || !known.IsBuffer(cmp.Or(f.Type, t)) }):
		end, wrapper.Inner, layer.Use, layer.Why = wrapper, ownMemoryEnd, stream.Needs, "passes on other bytes than it gets"
	case work >= bound.ProbeSteps && does(stream.Controls) && t.Method(side.Transfer()) == nil && t.Method("SyscallConn") == nil:
		end, wrapper.Inner, layer.Use, layer.Why = wrapper, tooLong, stream.Controls, p.uses[stream.Controls].why
	}
	s.ends[key] = end
	return end
}

// repeats reports whether a wrapper lies over another from the same place, which the graph allows far more often than programs do.
func repeats(s *stream.Stream) bool {
	return s.Kind == stream.Wrapper && s.Inner.Find(func(inner *stream.Stream) bool { return inner.Made == s.Made && inner.Type == s.Type }) != nil
}

// A construction is a run of a function that makes wrappers. It shows what each one is put
// around, and under which tests: a constructor may pick a type by the methods of its argument.
type construction struct {
	*interp.Machine
	boxed map[*ir.Instr][]interp.Value // each with the path that makes it
	whole bool
}

// takeConstruction returns a construction that is not in use. A wrapper that may lie over itself needs one for each layer.
func (s *Summaries) takeConstruction(fn *ir.Func) *construction {
	if idle := s.constructions[fn]; len(idle) > 0 {
		s.constructions[fn] = idle[:len(idle)-1]
		return idle[len(idle)-1]
	}
	// A dependency's constructor is run from the calls that bring it in, with their settings.
	var roots, between []*ir.Func
	if !s.world.IsNear(fn.Unit()) {
		roots, between = s.world.Graph.StaticCallers(fn, s.world.IsNear)
	}
	if len(roots) == 0 {
		roots = []*ir.Func{fn}
	}
	host := &maker{funcs: slices.Concat(roots, between)}
	b := &construction{Machine: s.machine(host), boxed: map[*ir.Instr][]interp.Value{}}
	b.OnBox = func(at *ir.Func, in *ir.Instr, v interp.Value) {
		if at == fn {
			b.boxed[in] = append(b.boxed[in], b.Add(nil, b.Path, v))
			b.WeakClears = true // the function may use the wrapper, and then empty it for a pool
		}
	}
	for _, root := range roots {
		b.Path, b.WeakClears = cond.Always, false
		b.Run(new(interp.Site), root, nil)
	}
	b.OnBox, b.whole = nil, !host.abandoned
	b.Yield()
	return b
}

func (s *Summaries) machine(host *maker) *interp.Machine {
	m := interp.New(s.world)
	m.Host = host
	return m
}

// A maker is the host of a construction.
type maker struct {
	interp.Bystander
	funcs     []*ir.Func
	calls     int
	abandoned bool
}

func (h *maker) Follows(fn *ir.Func) bool { return slices.Contains(h.funcs, fn) }

func (h *maker) Admits(*ir.Func) bool {
	h.calls++
	return h.calls <= bound.MakerCalls
}

func (h *maker) Skipped(site *interp.Site, fn *ir.Func) { h.Abandoned(site, fn) }

func (h *maker) Abandoned(_ *interp.Site, fn *ir.Func) { h.abandoned = h.abandoned || h.Follows(fn) }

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
