package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// newLayer returns what the probe saw on the present paths, on which a wraps inner.
func (d *Describer) newLayer(p *probe, a *interp.Atom, side stream.Side, inner Description) *stream.Layer {
	t := a.Type
	layer := &stream.Layer{
		Package: t.Decl.Pkg, TypeName: t.Decl.Name, Std: t.Std, Module: d.ForeignModule(t.Decl.Pkg), Meter: known.IsMeter(t.Decl),
		Closer: a.Has("Close"), Positional: !a.Has(side.Basic()), Reply: a.Has("WriteHeader"),
		Effects: p.effectsHere(), Cancels: p.cancels, Renews: p.saw(stream.Renews),
		Adaptive: isAdaptive(a, side, inner),
	}
	if t.Decl.Name == "" && a.Made.IsValid() { // a struct literal's type belongs to its maker
		layer.Module = d.ForeignModule(a.Made.Unit().Path)
	}
	if m := t.Method(side.Basic()); m != nil {
		layer.Basis = m.Owner.Name
	}
	p.addUses(layer)
	p.addOwnCalls(layer, inner)
	return layer
}

// isAdaptive reports whether a has no WriteTo or ReadFrom only because its maker has found none on inner:
//
//	if from, ok := w.(io.ReaderFrom); ok { return full{w, from} }
//	return basic{w}
func isAdaptive(a *interp.Atom, side stream.Side, inner Description) bool {
	if !a.Made.IsValid() || a.Has(side.Transfer()) {
		return false
	}
	refusedBy := inner.top().Refused
	makerHasAsked := refusedBy != "" && refusedBy == a.Made.Unit().Path
	return makerHasAsked && inner.Layer != nil && inner.Layer.Transfer == nil
}

// addUses raises layer to the greatest use that the method has for the bytes.
func (p *probe) addUses(layer *stream.Layer) {
	conds, here := p.d.Conds, p.d.Path
	if hasEffects := !new(stream.Effects).Has(layer.Effects); hasEffects {
		layer.Use = stream.Counts
	}
	for what, u := range p.uses {
		switch use := stream.Use(what); {
		case u.when == cond.Never:
		case use == stream.Rarely && conds.Implies(here, u.when): // the setting is on
			raise(layer, stream.Controls, u.why)
		case conds.Meet(here, u.when):
			raise(layer, use, u.why)
		case !p.isOnOtherBranch(u.when): // that is another instance's
		case use == stream.Needs:
			raise(layer, stream.Sometimes, u.why+" on some branches")
		default:
			raise(layer, use, u.why)
		}
	}
	if layer.Use == stream.Rarely {
		layer.Unless, layer.Setting = stream.WhileUnset, p.guard
	}
	// To fill the caller's slice is to serve a prefix in a Read, but to alter the data in a Write.
	if p.side == stream.Destination && conds.Meet(here, p.uses[stream.Prefixes].when) {
		raise(layer, stream.Needs, "changes the bytes")
	}
}

// addOwnCalls raises layer for what the method does to inner other than pass the bytes on.
func (p *probe) addOwnCalls(layer *stream.Layer, inner Description) {
	// A shared atom stands for many values, so to meet it twice shows nothing.
	isSame := func(a, b *interp.Atom) bool { return a.Payload() == b.Payload() && !a.Payload().IsShared() }
	isInner := func(a *interp.Atom) bool {
		return slices.ContainsFunc(inner.atoms, func(part *interp.Atom) bool { return isSame(a, part) })
	}
	getsBytes := func(a *interp.Atom) bool {
		return slices.ContainsFunc(p.forwards, func(f forward) bool { return isSame(a, f.Atom) })
	}
	if p.steered.Any(isInner) || p.steered.Any(getsBytes) {
		raise(layer, stream.Controls, steersWhy)
	}
	if p.touched.Any(isInner) {
		raise(layer, stream.Needs, "also reads or writes bytes of its own")
	}
}

// raise gives layer a use, unless it has as great a one.
func raise(layer *stream.Layer, use stream.Use, why string) (isRaised bool) {
	if use <= layer.Use {
		return false
	}
	layer.Use, layer.Why, layer.Trims = use, why, false
	return true
}

// alongside notes in layer that the bytes also go to sink. side is Source if the method reads from that.
func (d *Describer) alongside(p *probe, layer *stream.Layer, sink interp.Option, side stream.Side) {
	path := d.Path
	d.Path = d.Conds.And(path, sink.When)
	switch {
	case d.Path == cond.Never:
		if p.isOnOtherBranch(sink.When) {
			raise(layer, stream.Sometimes, divertsWhy)
		}
	case side == stream.Source:
		raise(layer, stream.Needs, "changes the bytes")
	default:
		addSinks(layer, orUnknown(d.describe(sink.Value(), stream.Destination)))
	}
	d.Path = path
}

// besides notes in layer what it means that the wrapper has another passage too.
func (d *Describer) besides(p *probe, layer *stream.Layer, other passage, side stream.Side) {
	together := d.Conds.Meet(d.Path, other.When)
	if together && side == stream.Destination {
		d.alongside(p, layer, other.Option, side)
		return
	}
	if !together && !p.isOnOtherBranch(other.When) {
		return
	}
	// Of the streams that the graph supplies for a passage, the plainest speaks for it.
	streams := other.streams
	if slices.ContainsFunc(streams, func(one Description) bool { return one.Supplied }) {
		streams = slices.Clone(streams)
		SortPlainestFirst(streams)
		streams = streams[:1]
	}
	for _, one := range streams {
		needed := one.Find(func(s *stream.Stream) bool {
			return s.Layer != nil && s.Layer.Use.Needed() && s.End().Kind != stream.Memory
		})
		switch end := one.End().Kind; {
		case needed != nil:
			raise(layer, stream.Sometimes, "passes the bytes through "+needed.Name+" on some branches")
		case end == stream.Unknown, end == stream.Memory && side == stream.Destination:
			raise(layer, stream.Sometimes, divertsWhy)
		default: // it reads a buffer first, or uses one stream after another
			raise(layer, stream.Prefixes, "")
		}
	}
}

// finishLayer returns the description of a, whose use is now known, over inner.
func (d *Describer) finishLayer(a *interp.Atom, layer *stream.Layer, inner Description) Description {
	// Middleware decides for each reply. Any other writer over a reply was put there to do its work.
	if layer.Use == stream.Sometimes && inner.HTTP() != nil && a.Has("WriteHeader") {
		layer.Use, layer.Unless = stream.Rarely, stream.ForSomeReplies
	}
	layer.Mask = layer.Use == stream.Forwards && a.Type.Lone && !layer.Bounded
	// A run that begins inside a dependency shows no more than the graph does of whether the program gets there.
	internal := layer.Module != "" && a.Via == nil && !d.Graph.IsTypeHeld(a.Type)
	return d.over(inner, a, &stream.Stream{Kind: stream.Wrapper, Name: d.typeName(a.Type), Layer: layer, Internal: internal})
}
