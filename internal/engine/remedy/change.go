package remedy

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// What remedies mean to the simulator, and which copies they touch.

func (p *Planner) span(at stream.Site) Span {
	s, _ := p.source.Locate(at)
	return s
}

// slot returns the method that would give a layer its WriteTo or ReadFrom.
func (p *Planner) slot(side stream.Side, s *stream.Stream) (Slot, bool) {
	if s.Layer == nil {
		return Slot{}, false
	}
	pkg, name, ok := p.source.Owner(side, s.Layer)
	return Slot{Package: pkg, Type: name, Side: side}, ok
}

// maker returns the expression in sight that makes a layer, or calls the function that does.
func (p *Planner) maker(s *stream.Stream) stream.Site {
	if p.span(s.Made).Pos.IsValid() {
		return s.Made
	}
	return s.PutOn
}

// sightings finds the copies that a remedy would change, whether or not they have a finding.
type sightings struct {
	byType map[Slot][]Passage
	byMade map[Span][]Passage
	byCopy map[Span][]*stream.Sighting
	// inTransfer holds the layers that some WriteTo or ReadFrom puts on, by Slot and by Span.
	inTransfer map[any]bool
}

var sides = [...]stream.Side{stream.Source, stream.Destination}

func (p *Planner) index(copies []*stream.Sighting) sightings {
	all := sightings{map[Slot][]Passage{}, map[Span][]Passage{}, map[Span][]*stream.Sighting{}, map[any]bool{}}
	for _, s := range copies {
		if at := p.span(s.At); at.Pos.IsValid() {
			all.byCopy[at] = append(all.byCopy[at], s)
		}
		for _, side := range sides {
			for layer := s.On(side); layer.Inner != nil; layer = layer.Inner {
				if slot, ok := p.slot(side, layer); ok {
					all.byType[slot] = append(all.byType[slot], Passage{s, side, layer})
				}
				for _, made := range slices.Compact([]Span{p.span(layer.Made), p.span(layer.PutOn)}) {
					if made.Pos.IsValid() {
						all.byMade[made] = append(all.byMade[made], Passage{s, side, layer})
					}
				}
				if layer.Layer != nil && layer.Layer.Transfer != nil {
					p.noteMasks(all.inTransfer, layer.Layer.Transfer)
				}
			}
		}
	}
	return all
}

func (p *Planner) noteMasks(masks map[any]bool, m *stream.Method) {
	for _, b := range m.Branches {
		for _, side := range sides {
			for s := b.On(side); s != nil; s = s.Inner {
				if made := p.span(p.maker(s)); made.Pos.IsValid() {
					masks[made] = true
				}
				if slot, ok := p.slot(side, s); ok {
					masks[slot] = true
				}
			}
		}
	}
}

// passages returns the copies that would find a new method. A SyscallConn is found from either side.
func (p *Planner) passages(slot Slot) []Passage {
	if !slot.Descriptor {
		return p.sightings.byType[slot]
	}
	return slices.Concat(p.sightings.byType[Slot{slot.Package, slot.Type, stream.Source, false}],
		p.sightings.byType[Slot{slot.Package, slot.Type, stream.Destination, false}])
}

func (p *Planner) touchedBy(r *Remedy) []*stream.Sighting {
	passages := p.sightings.byMade[r.Exposes]
	if r.Method != nil {
		passages = p.passages(r.Method.Slot)
	}
	for _, made := range r.Removes {
		passages = slices.Concat(passages, p.sightings.byMade[made])
	}
	all := slices.Concat(p.sightings.byCopy[r.Loop], p.sightings.byCopy[r.Length])
	for _, through := range passages {
		all = append(all, through.Sighting)
	}
	return all
}

// A change is some remedies, by the Slot or Span that each is for.
type change map[any]*Remedy

func changeOf(remedies ...*Remedy) change {
	c := change{}
	for _, r := range remedies {
		for _, at := range append([]Span{r.Exposes, r.Loop, r.Length}, r.Removes...) {
			c[at] = r
		}
		if m := r.Method; m != nil && m.Descriptor {
			c[Slot{m.Package, m.Type, stream.Source, true}], c[Slot{m.Package, m.Type, stream.Destination, true}] = r, r
		} else if m != nil {
			c[m.Slot] = r
		}
	}
	delete(c, Span{})
	return c
}

// An effect is what a change does to one layer.
type effect struct {
	gone, exposed bool
	method        *Method // a new WriteTo or ReadFrom
}

func (p *Planner) effect(c change, s *stream.Sighting, side stream.Side, layer *stream.Stream) (e effect) {
	if layer.Inner == nil {
		return e
	}
	made := p.span(p.maker(layer))
	if call := p.span(layer.PutOn); c[made] == nil && c[call] != nil && c[call].Unwraps {
		made = call
	}
	if !made.Pos.IsValid() && layer.Layer != nil && layer.Layer.Std && layer.Layer.Package == "net/http" {
		made = p.span(s.At)
	}
	if r := c[made]; r != nil && (layer.Layer != nil || !layer.Implicit) && layer.Kind != stream.Response && layer.Kind != stream.Request {
		e.gone, e.exposed = slices.Contains(r.Removes, made), r.Exposes == made
	}
	if slot, ok := p.slot(side, layer); ok {
		if r := c[slot]; r != nil {
			e.method = r.Method
		}
		slot.Descriptor = true
		e.exposed = e.exposed || c[slot] != nil
	}
	return e
}

// The bodies of the new methods, for the simulator.
var (
	wrapped, arg = &stream.Stream{Kind: stream.Wrapped}, &stream.Stream{Kind: stream.Arg}

	forwarding = [...]*stream.Method{stream.Forwarding(stream.Source), stream.Forwarding(stream.Destination)}
	slicing    = [...]*stream.Method{
		{Branches: []stream.Branch{{Copy: stream.Copy{Dst: arg, Src: stream.Limited(wrapped)}}}},
		{Branches: []stream.Branch{
			{When: isLimit(true), Copy: stream.Copy{Dst: wrapped, Src: stream.Limited(&stream.Stream{Kind: stream.ArgInner})}},
			{When: isLimit(false), Copy: stream.Copy{Dst: wrapped, Src: stream.Limited(arg)}},
		}},
	}
	exposing = &stream.Method{Branches: []stream.Branch{{Copy: stream.Copy{Src: wrapped}}}}
)

func isLimit(holds bool) []stream.Test {
	return []stream.Test{{Hole: arg, Type: "*io.LimitedReader", Holds: holds}}
}

// apply returns a copy as it would be after a change.
func (p *Planner) apply(c change, s *stream.Sighting) stream.Copy {
	at := p.span(s.At)
	own := c[at]
	rebuild := func(side stream.Side) *stream.Stream {
		return s.On(side).Rebuild(func(_, now *stream.Stream) *stream.Stream {
			e := p.effect(c, s, side, now)
			switch {
			case e.gone:
				return now.Inner
			case now.HTTP() == now && own != nil && own.Length == at:
				now.Length = stream.LengthSet
			case e != effect{}:
				layer := *now.Layer
				if now.Layer = &layer; e.exposed {
					layer.SyscallConn = exposing
				}
				if e.method != nil && e.method.Sliced {
					layer.Transfer = slicing[side]
				} else if e.method != nil {
					layer.Transfer = forwarding[side]
				}
			}
			return now
		})
	}
	after := stream.Copy{Op: s.Op, Dst: rebuild(stream.Destination), Src: rebuild(stream.Source)}
	if s.Op == stream.Loop && own != nil && own.Loop == at {
		if after.Op = stream.IOCopy; own.Sliced {
			after.Src = stream.Limited(after.Src)
		}
	}
	return after
}
