package wrapper

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// std describes a wrapper of the standard library.
func (d *Describer) std(a *interp.Atom, k *known.Type, side stream.Side) (all []Description) {
	add := func(inner, sinks []Description, small bool) {
		for _, beneath := range inner {
			s := &stream.Stream{Kind: stream.Limit, Name: k.Name, Small: small}
			if k.Layer == nil {
				s.Implicit = !a.Made.IsValid() // no line of the program makes the limit of io.CopyN
			} else {
				layer := *k.Layer
				layer.Std, layer.Closer, layer.Package, layer.TypeName = true, a.Has("Close"), a.Type.Decl.Pkg, a.Type.Decl.Name
				addSinks(&layer, sinks)
				s.Kind, s.Layer = stream.Wrapper, &layer
			}
			all = append(all, d.over(beneath, a, s))
		}
	}
	switch a.Type.ID {
	case known.MultiReader, known.MultiWriter:
		d.Each(d.Get(a, interp.PartsPart), func(slice *interp.Atom) { d.joined(slice, side, add) })
	case known.TeeReader:
		add(d.describe(d.Get(a, known.Inner), side), orUnknown(d.describe(d.Get(a, interp.SidePart), stream.Destination)), false)
	default:
		inner := d.describe(d.Get(a, known.Inner), side)
		if len(inner) == 0 && a.Type.ID == known.TLSConn {
			inner = d.describe(d.InMemory("a connection that package tls keeps to itself", interp.Origin{}), side)
		}
		hasLimit := k.Layer == nil || k.Layer.Bounded
		add(inner, nil, hasLimit && d.isSmall(d.Get(a, known.LimitField)))
	}
	return all
}

// isSmall reports whether a length is below [stream.SmallSize] on all the present paths.
func (d *Describer) isSmall(length interp.Value) bool {
	small := true
	d.Each(length, func(n *interp.Atom) { small = small && n.IsSmall() })
	return small
}

// joined passes each part of a MultiReader or MultiWriter that is not in memory to add, or else one that is.
func (d *Describer) joined(slice *interp.Atom, side stream.Side, add func(inner, sinks []Description, small bool)) {
	parts, exact := d.Elements(slice)
	described := make([][]Description, len(parts))
	for i, part := range parts {
		described[i] = d.describe(part, side)
	}
	var memory []Description
	streams := false
	for i, inner := range described {
		if !slices.ContainsFunc(inner, isStream) {
			memory = inner
			continue
		}
		var others []Description
		if side == stream.Destination {
			for _, other := range slices.Concat(described[:i], described[i+1:]) {
				others = append(others, orUnknown(other)...)
			}
			if !exact {
				others = append(others, orUnknown(nil)...)
			}
		}
		// A source that another stream follows is a prefix: the bulk comes after it.
		add(inner, others, side == stream.Source && slices.ContainsFunc(parts[i+1:], mayBeBulk))
		streams = true
	}
	if !streams {
		add(memory, nil, false)
	}
}

// orUnknown stands in for a second writer that is nil as far as the run has seen. The program would
// crash on that, so something else must be there by the time of a copy.
func orUnknown(sinks []Description) []Description {
	if len(sinks) == 0 {
		return []Description{{Stream: new(stream.Stream)}}
	}
	return sinks
}

// isStream reports whether a file or socket may lie beneath one.
func isStream(one Description) bool { return one.End().Kind != stream.Memory }

// mayBeBulk reports whether a reader may be anything but a buffer in memory.
func mayBeBulk(v interp.Value) bool {
	return len(v) == 0 || v.Any(func(a *interp.Atom) bool {
		return a.Kind != interp.Zero && (a.Kind != interp.Box || !known.IsBuffer(a.Type))
	})
}

// addSinks notes in layer that it also writes the bytes to sinks. One that only counts them asks nothing more.
func addSinks(layer *stream.Layer, sinks []Description) {
	for _, sink := range sinks {
		asks := stream.Layer{Use: stream.Needs}
		switch {
		case sink.Kind == stream.Unknown:
			asks = stream.Layer{Use: stream.Unclear, Why: "copies the bytes to a writer that is out of sight"}
		case sink.Type == known.Discard:
			asks.Use = stream.Forwards
		case sink.Kind == stream.Wrapper && sink.End().Own: // they go no further
			asks, layer.Effects.Notifies = neediest(sink.Stream), true
			if asks.Use == stream.Needs {
				asks.Why = "" // the sink's name says more
			}
		}
		if raise(layer, asks.Use, cmp.Or(asks.Why, "copies the bytes to "+sink.Name)) {
			layer.Unless, layer.Setting, layer.Trims = asks.Unless, asks.Setting, asks.Trims
		}
	}
}

// neediest returns the layer of s that asks most, since a meter may lie under an adapter.
func neediest(s *stream.Stream) (most stream.Layer) {
	for ; s.Layer != nil; s = s.Inner {
		if s.Layer.Use > most.Use {
			most = *s.Layer
		}
	}
	return most
}
