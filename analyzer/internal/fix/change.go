package fix

import (
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/check"
	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A methodKey names the WriteTo or ReadFrom of one of the package's types.
type methodKey struct {
	typeName string
	side     stream.Side
}

// methodKey returns the method that would give a layer its WriteTo or ReadFrom. If
// the layer gets its Read or Write from an embedded type of this package, it is that type's.
func (p *planner) methodKey(side stream.Side, s *stream.Stream) (methodKey, bool) {
	if s.Layer == nil || s.Layer.Package != p.Types.Path() {
		return methodKey{}, false
	}
	key := methodKey{s.Layer.TypeName, side}
	if name, ok := p.Types.Scope().Lookup(key.typeName).(*types.TypeName); ok && !p.local[key.typeName] {
		_, fields := promotion(name.Type(), side.Basic())
		for _, field := range fields {
			if t := namedOf(field.Type()); t != nil && t.Obj().Pkg() == p.Types && !types.IsInterface(t) {
				key.typeName = t.Obj().Name()
			}
		}
	}
	return key, true
}

// maker returns the expression of this package that makes a layer, or calls the function that does.
func (p *planner) maker(s *stream.Stream) stream.Site {
	if s.Made.Package == p.Types.Path() {
		return s.Made
	}
	return s.PutOn
}

// A passage is a copy going through one layer.
type passage struct {
	*stream.Sighting
	side  stream.Side
	layer *stream.Stream
}

// sightings finds the copies that a remedy would change, whether or not they have a finding.
type sightings struct {
	byType map[methodKey][]passage
	byMade map[span][]passage
	byLoop map[span][]*stream.Sighting
	// inTransfer holds the layers that some WriteTo or ReadFrom puts on, by methodKey and by span.
	inTransfer map[any]bool
}

var sides = [...]stream.Side{stream.Source, stream.Destination}

func (p *planner) indexSightings() sightings {
	all := sightings{map[methodKey][]passage{}, map[span][]passage{}, map[span][]*stream.Sighting{}, map[any]bool{}}
	for _, s := range p.Sightings {
		if at := p.span(s.At); s.Op == stream.Loop {
			all.byLoop[at] = append(all.byLoop[at], s)
		}
		for _, side := range sides {
			for layer := s.On(side); layer.Inner != nil; layer = layer.Inner {
				if key, ok := p.methodKey(side, layer); ok {
					all.byType[key] = append(all.byType[key], passage{s, side, layer})
				}
				if made := p.span(p.maker(layer)); made.pos.IsValid() {
					all.byMade[made] = append(all.byMade[made], passage{s, side, layer})
				}
				if layer.Layer != nil && layer.Layer.Transfer != nil {
					p.noteMasks(all.inTransfer, layer.Layer.Transfer)
				}
			}
		}
	}
	return all
}

func (p *planner) noteMasks(masks map[any]bool, m *stream.Method) {
	for _, b := range m.Branches {
		for _, side := range sides {
			for s := b.On(side); s != nil; s = s.Inner {
				masks[p.span(p.maker(s))] = true
				if key, ok := p.methodKey(side, s); ok {
					masks[key] = true
				}
			}
		}
	}
}

func (p *planner) touchedBy(r *remedy) []*stream.Sighting {
	var passages []passage
	if r.method != nil {
		passages = p.sightings.byType[r.method.methodKey]
	}
	for _, made := range r.removes {
		passages = slices.Concat(passages, p.sightings.byMade[made])
	}
	var all []*stream.Sighting
	for _, through := range passages {
		all = append(all, through.Sighting)
	}
	if r.loop.pos.IsValid() {
		all = append(all, p.sightings.byLoop[r.loop]...)
	}
	return all
}

// A change is what some remedies mean to the simulator.
type change struct {
	methods map[methodKey]*stream.Method
	gone    map[span]bool // layers and loops
}

func changeOf(remedies ...*remedy) change {
	c := change{map[methodKey]*stream.Method{}, map[span]bool{}}
	for _, r := range remedies {
		if r.method != nil {
			c.methods[r.method.methodKey] = stream.Forwarding(r.method.side)
		}
		for _, made := range r.removes {
			c.gone[made] = true
		}
		if r.loop.pos.IsValid() {
			c.gone[r.loop] = true
		}
	}
	return c
}

// apply returns a copy as it would be after a change.
func (p *planner) apply(c change, s *stream.Sighting) stream.Copy {
	rebuild := func(side stream.Side) *stream.Stream {
		return s.On(side).Rebuild(func(_, now *stream.Stream) *stream.Stream {
			if now.Inner != nil && c.gone[p.span(p.maker(now))] {
				return now.Inner
			}
			if key, ok := p.methodKey(side, now); ok && c.methods[key] != nil {
				layer := *now.Layer
				layer.Transfer, now.Layer = c.methods[key], &layer
			}
			return now
		})
	}
	after := stream.Copy{Op: s.Op, Dst: rebuild(stream.Destination), Src: rebuild(stream.Source)}
	if s.Op == stream.Loop && c.gone[p.span(s.At)] {
		after.Op = stream.IOCopy
	}
	return after
}

// harm refuses a change that would alter what one copy does, and not just how.
func (p *planner) harm(c change, s *stream.Sighting) *refusal {
	after := p.apply(c, s)
	was, now := p.Go.Simulate(withPlainSource(s.Copy)), p.Go.Simulate(withPlainSource(after))
	var rerouted [2]bool // by side
	if after.Op != s.Op {
		rerouted = [2]bool{true, true}
	}
	for _, skip := range now.Skips {
		key, _ := p.methodKey(skip.Side, skip.Wrapper)
		switch {
		case skip.Method == c.methods[key]:
			rerouted[skip.Side] = true
		case slices.ContainsFunc(was.Skips, func(old dispatch.Skip) bool { return isSameSkip(old, skip) }):
		case check.LeavesUndone(skip):
			return &refusal{"first stop " + skip.Wrapper.Name + " from offering a " + skip.Name + " that goes round its " + skip.Side.Basic()}
		case !isHarmless(skip):
			return unsafe
		}
	}
	for _, side := range sides {
		adaptive := false
		for layer := s.On(side); layer.Inner != nil; layer = layer.Inner {
			key, _ := p.methodKey(side, layer)
			gone := c.gone[p.span(p.maker(layer))]
			if adaptive && (gone || c.methods[key] != nil) {
				return unsafe // a constructor would pick another wrapper, which zcvet has not seen
			}
			if gone && mayBeChunked(layer) {
				return unsafe
			}
			adaptive, rerouted[side] = adaptive || layer.Layer != nil && layer.Layer.Adaptive, rerouted[side] || gone
		}
	}
	switch at, ok := p.cursor(s.Local); {
	case rerouted == [2]bool{}:
	case after.Op != s.Op && mayBeChunked(s.Dst):
		return unsafe
	case s.OwnBuffer && now.Outcome != dispatch.Kernel:
		return keepsSizes(s) // it would stay in user space, but with a buffer of another size
	case rerouted[stream.Source] && setsSizes(s.Src) && mindsSizes(s.Dst):
		return keepsSizes(s)
	case rerouted[stream.Destination] && p.mayTakeBack(s.Dst):
		return &refusal{"go round it here only, since a bufio.Writer over it would stop holding back what " + s.At.String() + " copies"}
	case ok && p.isErrorCompared(at):
		return &refusal{"first test the copy's error with errors.Is alone, since a kernel path wraps it"}
	}
	return nil
}

// withPlainSource takes an unknown source for one with only a Read, so that dispatch goes on to the destination.
func withPlainSource(c stream.Copy) stream.Copy {
	c.Src = c.Src.Rebuild(func(_, now *stream.Stream) *stream.Stream {
		if now.Kind == stream.Unknown {
			return &stream.Stream{Kind: stream.Memory, Name: now.Name, Masked: true}
		}
		return now
	})
	return c
}

func keepsSizes(s *stream.Sighting) *refusal {
	return &refusal{"mend this copy alone, since the one at " + s.At.String() + " may depend on the size of each call"}
}

// mayTakeBack reports whether dst has a bufio.Writer, and the package may look into one or empty it.
// That writer buffers a copy only if the stream beneath has no ReadFrom.
func (p *planner) mayTakeBack(dst *stream.Stream) bool {
	if dst.Find(func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Package == "bufio" }) == nil {
		return false
	}
	for obj := range p.uses {
		if isStd(obj, "bufio", "Reset", "Buffered", "Available") {
			return true
		}
	}
	return false
}

// setsSizes reports whether a source may have a WriteTo whose Write calls are not of io.Copy's size.
func setsSizes(s *stream.Stream) bool {
	return s.Find(func(s *stream.Stream) bool {
		return s.Kind == stream.Memory && !s.Masked || s.Layer != nil && s.Layer.Use == stream.Prefixes
	}) != nil
}

// mindsSizes reports whether it may matter how a stream's bytes are cut into calls,
// as it does to packets, to a writer that frames each call, and to a rate limit.
func mindsSizes(s *stream.Stream) bool {
	return s.Find(func(s *stream.Stream) bool {
		if s.Layer != nil {
			return !s.Layer.Std && s.Layer.Use.Needed()
		}
		return s.Kind == stream.Memory && (s.Name == stream.PacketSocket || strings.Contains(s.Name, "net."))
	}) != nil
}

// mayBeChunked reports whether s leads to a reply of no certain length. net/http
// works out the length of a short one that it gets by Write, but not by ReadFrom.
func mayBeChunked(s *stream.Stream) bool {
	message := s.HTTP()
	return message != nil && message.Kind == stream.Response && message.Length != stream.LengthSet
}

func isSameSkip(a, b dispatch.Skip) bool {
	return a.Side == b.Side && a.Name == b.Name && a.Wrapper.Name == b.Wrapper.Name && a.Wrapper.Made == b.Wrapper.Made
}

// isHarmless reports whether a copy may start to go round a Read or Write, if nothing is seen to be left undone.
func isHarmless(skip dispatch.Skip) bool {
	layer := skip.Wrapper.Layer
	return layer.Std || layer.Use <= stream.Counts && !layer.Bounded &&
		!layer.Effects.Notifies && !skip.Method.Effects.Notifies
}

// isBare reports whether s is a file or socket with at most limits on it. Its
// Read never returns bytes along with an error, or neither.
func isBare(s *stream.Stream) bool {
	for s.Kind == stream.Limit {
		s = s.Inner
	}
	return s.Kind.IsFile() || s.Kind.IsSocket() || s.Kind == stream.Open && s.IsConn
}
