package wrapper

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

var ownMemoryEnd = &stream.Stream{Kind: stream.Memory, Name: "its own memory", Type: stream.OwnMemory, Masked: true}

// declared describes a wrapper outside the standard library, by running its methods.
func (d *Describer) declared(a *interp.Atom, side stream.Side) []Description {
	all := d.probeCalls(a, side, 1)
	// What it does only at first, such as sending a greeting, is gone by the second call.
	if i := slices.IndexFunc(all, needsBytes); i >= 0 && !slices.ContainsFunc(all, func(one Description) bool { return !needsBytes(one) && isStream(one) }) {
		first := all[i].Layer
		if later := d.probeCalls(a, side, 2); len(later) > 0 && !slices.ContainsFunc(later, needsBytes) {
			for _, one := range later {
				one.Layer.Effects.Add(first.Effects)
				one.Layer.Use, one.Layer.Unless, one.Layer.Mask = stream.Rarely, stream.AfterFirstCall, false
				one.Layer.Why, one.Layer.Trims = first.Why, first.Trims
			}
			all = later
		}
	}

	path := d.Path
	for i, one := range all {
		if j := slices.IndexFunc(all[:i], func(other Description) bool { return other.When == one.When && slices.Equal(other.atoms, one.atoms) }); j >= 0 {
			same := all[j].Layer // only what the graph supplies differs
			one.Layer.Transfer, one.Layer.SyscallConn, one.Layer.OptIn = same.Transfer, same.SyscallConn, same.OptIn
			continue
		}
		d.Path = one.When
		one.Layer.Transfer, one.Layer.SyscallConn = d.summarize(one, side, side.Transfer()), d.summarize(one, side, "SyscallConn")
		one.Layer.OptIn = d.optIn(one, side, path)
	}
	d.Path = path
	return all
}

func needsBytes(one Description) bool { return one.Layer.Use.Needed() }

// probeCalls calls the Read or Write of a so many times, and returns what the last call shows.
func (d *Describer) probeCalls(a *interp.Atom, side stream.Side, calls int) (all []Description) {
	basic := side.Basic()
	if !a.Has(basic) {
		basic += "At"
	}
	p := &probe{side: side}
	d.watch(p, func() {
		site, path := &interp.Site{Origin: interp.Origin{Via: a.Via}}, d.Path
		// rehearse makes a call only for the state that it leaves.
		rehearse := func(method string, args ...interp.Value) {
			before := *p
			d.Method(site, a, method, args)
			*p, d.Path = before, path
		}
		if a.Has("WriteHeader") && side == stream.Destination { // it may choose there how to treat the body
			d.Path = d.Conds.And(path, d.Conds.Fresh())
			rehearse("WriteHeader")
		}
		bytes := (&interp.Atom{Kind: interp.Bytes}).Value()
		for range calls - 1 {
			d.AssumeSuccess = true
			rehearse(basic, bytes, nil)
			d.AssumeSuccess = false
		}
		// Another goroutine may set the flag that makes it wait, so no path is ruled out.
		if why := d.waitIn(d.methodBody(a, basic), map[*ir.Func]bool{}); why != "" {
			p.note(stream.Controls, why)
		}
		d.Method(site, a, basic, []interp.Value{bytes, nil})
		d.Path = path
		all = d.layers(p, a, side)
	})
	return all
}

// methodBody returns the summary of a method of a, or nil.
func (d *Describer) methodBody(a *interp.Atom, name string) *ir.Func {
	if m := a.Type.Method(name); m != nil {
		return ir.Lookup(d.Program, m.Ref())
	}
	return nil
}

// A passage is one stream that a wrapper's Read or Write passes the bytes to.
type passage struct {
	forward
	streams []Description
}

// layers returns the wrapper a over each stream that its probe shows it to wrap.
func (d *Describer) layers(p *probe, a *interp.Atom, side stream.Side) (all []Description) {
	path := d.Path
	defer func() { d.Path = path }()
	var passages []passage
	var sinks []forward
	for _, f := range p.forwards {
		i := slices.IndexFunc(passages, func(have passage) bool { return have.Atom == f.Atom })
		switch {
		case f.Kind == interp.Zero && (f.side == stream.Source || !d.Conds.Implies(path, f.When)):
		case f.Kind == interp.Zero || f.side != side:
			sinks = append(sinks, f)
		case i >= 0:
			passages[i].When, passages[i].trimmed = d.Conds.Or(passages[i].When, f.When), passages[i].trimmed || f.trimmed
		default:
			passages = append(passages, passage{forward: f})
		}
	}
	if len(passages) == 0 {
		return d.opaqueLayers(p, a, side, len(sinks) > 0)
	}
	for i := range passages {
		d.Path = passages[i].When
		passages[i].streams = d.describe(passages[i].Value(), side)
	}
	wraps := slices.ContainsFunc(passages, func(p passage) bool { return slices.ContainsFunc(p.streams, isStream) })
	for _, through := range passages {
		if wraps && !slices.ContainsFunc(through.streams, isStream) {
			continue
		}
		for _, inner := range through.streams {
			if side == stream.Source && d.isOnlyDrained(p, inner, passages) {
				continue
			}
			d.Path = inner.When
			layer := d.newLayer(p, a, side, inner)
			if layer.Bounded = through.trimmed && side == stream.Source; through.trimmed && !layer.Bounded {
				layer.Trims = raise(layer, stream.Controls, "bounds each call")
			}
			for _, sink := range sinks {
				d.alongside(p, layer, sink.Option, side.Other())
			}
			for _, other := range passages {
				if other.Atom != through.Atom {
					d.besides(p, layer, other, side)
				}
			}
			all = append(all, d.finishLayer(a, layer, inner))
		}
	}
	return all
}

// isOnlyDrained reports whether s is a standard buffer that the wrapper also reads past, as a protocol
// sniffer does once the buffer is empty. Then it only holds a prefix, and is no layer on the way.
func (d *Describer) isOnlyDrained(p *probe, s Description, passages []passage) bool {
	if s.Layer == nil || !s.Layer.Std || s.Layer.Use != stream.Prefixes {
		return false
	}
	return slices.ContainsFunc(passages, func(other passage) bool {
		return d.Conds.DependsOnLater(other.When, p.mark) && slices.ContainsFunc(other.streams, func(bare Description) bool {
			return isSamePart(bare.Stream, s.Inner) && bare.Height == s.Inner.Height
		})
	})
}

// opaqueLayers is layers for a wrapper that passes on other bytes than it is given, or none.
func (d *Describer) opaqueLayers(p *probe, a *interp.Atom, side stream.Side, hasSinks bool) (all []Description) {
	path := d.Path
	if slices.ContainsFunc(p.uses[:], func(u use) bool { return u.when != cond.Never }) {
		for _, touched := range p.touched {
			d.Path = touched.When
			if all = slices.DeleteFunc(d.describe(touched.Value(), side), func(one Description) bool {
				return !isStream(one) || one.Kind == stream.Unknown || p.uses[stream.Needs].when == cond.Never && side == stream.Destination
			}); len(all) > 0 {
				break
			}
		}
	}
	if d.Path = path; len(all) == 0 {
		end := new(*ownMemoryEnd)
		end.Store = !p.handsOn && p.uses[stream.Controls].when == cond.Never
		if p.uses[stream.Unclear].when != cond.Never {
			end = &stream.Stream{Name: d.typeName(a.Type) + " " + p.uses[stream.Unclear].why}
		}
		all = []Description{{Stream: end, When: path, atoms: []*interp.Atom{d.Anything}}}
	}
	for i, inner := range all {
		layer := d.newLayer(p, a, side, inner)
		if side == stream.Source || inner.Type != stream.OwnMemory || hasSinks {
			layer.Use, layer.Why = max(layer.Use, stream.Needs), cmp.Or(p.uses[stream.Needs].why, "passes on other bytes than it gets")
		}
		all[i] = d.finishLayer(a, layer, inner)
	}
	return all
}

// newLayer returns what the probe saw on the present paths, on which a wraps inner.
func (d *Describer) newLayer(p *probe, a *interp.Atom, side stream.Side, inner Description) *stream.Layer {
	t := a.Type
	layer := &stream.Layer{
		Package: t.Decl.Pkg, TypeName: t.Decl.Name, Std: t.Std, Module: d.ForeignModule(t.Decl.Pkg),
		Effects: p.effectsHere(), Cancels: p.cancels, Closer: a.Has("Close"), Positional: !a.Has(side.Basic()), Reply: a.Has("WriteHeader"),
	}
	if t.Decl.Name == "" && a.Made.IsValid() { // a struct literal's type belongs to its maker
		layer.Module = d.ForeignModule(a.Made.Unit().Path)
	}
	if m := t.Method(side.Basic()); m != nil {
		layer.Basis = m.Owner.Name
	}
	if !new(stream.Effects).Has(layer.Effects) {
		layer.Use = stream.Counts
	}
	for what, u := range p.uses {
		switch use := stream.Use(what); {
		case u.when == cond.Never:
		case use == stream.Rarely && d.Conds.Implies(d.Path, u.when): // the setting is on
			raise(layer, stream.Controls, u.why)
		case d.Conds.Meet(d.Path, u.when):
			raise(layer, use, u.why)
		case !p.isOnOtherBranch(u.when):
		case use == stream.Needs:
			raise(layer, stream.Sometimes, u.why+" on some branches")
		default:
			raise(layer, use, u.why)
		}
	}
	layer.Renews = p.uses[stream.Renews].when != cond.Never
	if layer.Use == stream.Rarely {
		layer.Unless, layer.Setting = stream.WhileUnset, p.guard
	}
	if side == stream.Destination && d.Conds.Meet(d.Path, p.uses[stream.Prefixes].when) {
		raise(layer, stream.Needs, "changes the bytes")
	}
	isInner := func(o interp.Option) bool {
		return !o.Payload().IsShared() && slices.ContainsFunc(inner.atoms, func(c *interp.Atom) bool { return c.Payload() == o.Payload() })
	}
	if slices.ContainsFunc(p.steered, func(o interp.Option) bool {
		return isInner(o) || slices.ContainsFunc(p.forwards, func(f forward) bool { return f.Payload() == o.Payload() && !o.Payload().IsShared() })
	}) {
		raise(layer, stream.Controls, steers)
	}
	if slices.ContainsFunc(p.touched, isInner) {
		raise(layer, stream.Needs, "also reads or writes bytes of its own")
	}
	if top := inner.atoms[len(inner.atoms)-1]; top.Refused != "" && a.Made.IsValid() && !a.Has(side.Transfer()) {
		layer.Adaptive = top.Refused == a.Made.Unit().Path && inner.Layer != nil && inner.Layer.Transfer == nil
	}
	return layer
}

func raise(layer *stream.Layer, use stream.Use, why string) (isRaised bool) {
	if use <= layer.Use {
		return false
	}
	layer.Use, layer.Why, layer.Trims = use, why, false
	return true
}

// alongside notes in layer that the bytes also go to sink.
func (d *Describer) alongside(p *probe, layer *stream.Layer, sink interp.Option, side stream.Side) {
	path := d.Path
	if d.Path = d.Conds.And(path, sink.When); d.Path == cond.Never {
		if p.isOnOtherBranch(sink.When) {
			raise(layer, stream.Sometimes, "sends the bytes elsewhere on some branches")
		}
	} else if side == stream.Source {
		raise(layer, stream.Needs, "changes the bytes")
	} else {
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
		case end == stream.Memory && side == stream.Destination || end == stream.Unknown:
			raise(layer, stream.Sometimes, "sends the bytes elsewhere on some branches")
		default:
			raise(layer, stream.Prefixes, "")
		}
	}
}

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
