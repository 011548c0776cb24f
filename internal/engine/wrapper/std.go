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
			s := &stream.Stream{Kind: stream.Limit, Name: k.Name, Small: small, Implicit: k.Layer == nil && !a.Made.IsValid()}
			if k.Layer != nil {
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
		small := k.Layer == nil || k.Layer.Bounded
		if small {
			d.Each(d.Get(a, known.LimitField), func(n *interp.Atom) { small = small && n.IsSmall() })
		}
		add(inner, nil, small)
	}
	return all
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
		use, why, most := stream.Needs, "", new(stream.Layer)
		switch {
		case sink.Kind == stream.Unknown:
			use, why = stream.Unclear, "copies the bytes to a writer that is out of sight"
		case sink.Type == known.Discard:
			use = stream.Forwards
		case sink.Kind == stream.Wrapper && sink.End().Type == stream.OwnMemory:
			for part := sink.Stream; part.Layer != nil; part = part.Inner { // a meter may lie under an adapter
				if part.Layer.Use > most.Use {
					most = part.Layer
				}
			}
			if use = most.Use; use != stream.Needs {
				why = most.Why
			}
			layer.Effects.Notifies = true
		}
		if raise(layer, use, cmp.Or(why, "copies the bytes to "+sink.Name)) {
			layer.Unless, layer.Setting, layer.Trims = most.Unless, most.Setting, most.Trims
		}
	}
}
