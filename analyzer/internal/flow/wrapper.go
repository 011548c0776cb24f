package flow

import (
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A wrapper outside the standard library is judged by running its methods.

// nowhere names the end beneath a reader or writer that wraps no stream.
const nowhere = "its own memory"

func (r *run) describeWrapper(a *atom, side stream.Side) []description {
	basic := side.Basic()
	if !a.has(basic) {
		basic += "At"
	}
	p := &probe{side: side}
	var all []description
	r.watch(p, func() {
		site := &callSite{origin: origin{via: a.via}}
		if m := a.typ.Method("WriteHeader"); m != nil && side == stream.Destination {
			r.prime(site, a)
		}
		// Another goroutine may set the flag that makes it wait, so no path is ruled out.
		if why := r.waitIn(r.methodBody(a, basic)); why != "" {
			p.note(r, stream.Controls, why)
		}
		r.method(site, a, basic, []value{(&atom{kind: bytes}).value(), nil})
	}, func() { all = r.layers(p, a, side) })

	path := r.path
	for _, d := range all {
		r.path = d.when
		d.Layer.Transfer = r.summarize(d, side, side.Transfer())
		d.Layer.SyscallConn = r.summarize(d, side, "SyscallConn")
	}
	r.path = path
	return all
}

// methodBody returns the summary of a method of a, or nil.
func (r *run) methodBody(a *atom, name string) *ir.Func {
	if m := a.typ.Method(name); m != nil {
		return r.lookup(ir.Ref{Pkg: m.Owner.Pkg, Name: m.Owner.Name + "." + name})
	}
	return nil
}

// prime lets a ResponseWriter see its header, as it may choose there how to treat the body.
func (r *run) prime(site *callSite, a *atom) {
	p, path := r.probe, r.path
	before := *p
	r.path = r.conds.And(path, r.conds.Fresh())
	r.method(site, a, "WriteHeader", nil)
	*p, r.path = before, path
}

// A passage is one stream that a wrapper's Read or Write passes the bytes to.
type passage struct {
	forward
	streams []description
}

// layers returns the wrapper a over each stream that its probe shows it to wrap.
func (r *run) layers(p *probe, a *atom, side stream.Side) []description {
	path := r.path
	defer func() { r.path = path }()
	var passages []passage
	var sinks []forward
	for _, f := range p.forwards {
		i := slices.IndexFunc(passages, func(have passage) bool { return have.atom == f.atom })
		switch {
		case f.kind == zero:
		case f.side != side:
			sinks = append(sinks, f)
		case i >= 0:
			passages[i].when, passages[i].trimmed = r.conds.Or(passages[i].when, f.when), passages[i].trimmed || f.trimmed
		default:
			passages = append(passages, passage{forward: f})
		}
	}
	for i := range passages {
		r.path = passages[i].when
		passages[i].streams = r.descriptions(passages[i].value(), side)
	}
	isStream := func(d description) bool { return d.End().Kind != stream.Memory }
	wraps := slices.ContainsFunc(passages, func(p passage) bool { return slices.ContainsFunc(p.streams, isStream) })

	var all []description
	for _, through := range passages {
		if wraps && !slices.ContainsFunc(through.streams, isStream) {
			continue
		}
		for _, inner := range through.streams {
			r.path = inner.when
			layer := r.newLayer(p, a, side, inner)
			if layer.Bounded = through.trimmed && side == stream.Source; through.trimmed && !layer.Bounded {
				raise(layer, stream.Controls, "bounds each call")
			}
			for _, sink := range sinks {
				r.alongside(p, layer, sink.option, side.Other())
			}
			for _, other := range passages {
				if other.atom != through.atom {
					r.besides(p, layer, other, side)
				}
			}
			all = append(all, r.finishLayer(a, layer, inner))
		}
	}
	if len(passages) > 0 {
		return all
	}

	// It passes on other bytes than it is given, or none.
	r.path = path
	if slices.ContainsFunc(p.uses[:], func(u use) bool { return u.when != cond.Never }) {
		for _, touched := range p.touched {
			r.path = touched.when
			if all = slices.DeleteFunc(r.descriptions(touched.value(), side), func(d description) bool {
				return !isStream(d) || d.Kind == stream.Unknown || p.uses[stream.Needs].when == cond.Never && side == stream.Destination
			}); len(all) > 0 {
				break
			}
		}
	}
	if len(all) == 0 {
		end := &stream.Stream{Kind: stream.Memory, Name: nowhere, Masked: true}
		if p.uses[stream.Unclear].when != cond.Never {
			end = &stream.Stream{Name: r.typeName(a.typ) + " " + p.uses[stream.Unclear].why}
		}
		all = []description{{end, path, []*atom{r.anything}}}
	}
	for i, inner := range all {
		r.path = path
		layer := r.newLayer(p, a, side, inner)
		if side == stream.Source || inner.Name != nowhere || len(sinks) > 0 {
			layer.Use, layer.Why = max(layer.Use, stream.Needs), firstOf(p.uses[stream.Needs].why, "passes on other bytes than it gets")
		}
		all[i] = r.finishLayer(a, layer, inner)
	}
	return all
}

func firstOf(a, b string) string {
	if a != "" {
		return a
	}
	return b
}

// newLayer returns what the probe saw on the present paths, on which a wraps inner.
func (r *run) newLayer(p *probe, a *atom, side stream.Side, inner description) *stream.Layer {
	t := a.typ
	layer := &stream.Layer{
		Package: t.Decl.Pkg, TypeName: t.Decl.Name, Std: t.Std, Module: r.foreignModule(t.Decl.Pkg),
		Effects: p.effectsHere(r), Closer: a.has("Close"),
	}
	if m := t.Method(side.Basic()); m != nil {
		layer.Basis = m.Owner.Name
	}
	if u := r.program.Unit(t.Decl.Pkg); u != nil {
		layer.Ignored = slices.Contains(u.Ignored, t.Decl.Name)
	}
	if e := layer.Effects; e.Notifies || len(e.Counts)+len(e.Latches) > 0 {
		layer.Use = stream.Counts
	}
	for what, u := range p.uses {
		switch use := stream.Use(what); {
		case u.when == cond.Never:
		case r.conds.Meet(r.path, u.when):
			raise(layer, use, u.why)
		case !r.conds.DependsOnLater(u.when, p.mark): // only another instance does that
		case use == stream.Needs:
			raise(layer, stream.Sometimes, u.why+" on some branches")
		default:
			raise(layer, use, u.why)
		}
	}
	if layer.Use == stream.Prefixes && side == stream.Destination {
		raise(layer, stream.Needs, "changes the bytes")
	}
	isInner := func(o option) bool {
		return r.resolve(o.value()).any(func(b *atom) bool {
			return slices.ContainsFunc(inner.atoms, func(c *atom) bool { return c.payload() == b.payload() && !c.payload().shared() })
		})
	}
	if slices.ContainsFunc(p.steered, func(o option) bool {
		return isInner(o) || slices.ContainsFunc(p.forwards, func(f forward) bool { return f.payload() == o.payload() && !o.payload().shared() })
	}) {
		raise(layer, stream.Controls, steers)
	}
	if slices.ContainsFunc(p.touched, isInner) {
		raise(layer, stream.Needs, "also reads or writes bytes of its own")
	}
	if top := inner.atoms[len(inner.atoms)-1]; top.refused != "" && a.made.isValid() && !a.has(side.Transfer()) {
		layer.Adaptive = top.refused == a.made.unit.Path
	}
	layer.Positional = !a.has(side.Basic())
	return layer
}

func raise(layer *stream.Layer, use stream.Use, why string) {
	if use > layer.Use {
		layer.Use, layer.Why = use, why
	}
}

// alongside notes in layer that the bytes also go to sink.
func (r *run) alongside(p *probe, layer *stream.Layer, sink option, side stream.Side) {
	path := r.path
	if r.path = r.conds.And(path, sink.when); r.path == cond.Never {
		if r.conds.DependsOnLater(sink.when, p.mark) {
			raise(layer, stream.Sometimes, "sends the bytes elsewhere on some branches")
		}
	} else if side == stream.Source {
		raise(layer, stream.Needs, "changes the bytes")
	} else {
		addSinks(layer, r.descriptions(sink.value(), stream.Destination))
	}
	r.path = path
}

// besides notes in layer what it means that the wrapper has another passage too.
func (r *run) besides(p *probe, layer *stream.Layer, other passage, side stream.Side) {
	together := r.conds.Meet(r.path, other.when)
	if together && side == stream.Destination {
		r.alongside(p, layer, other.option, side)
		return
	}
	if !together && !r.conds.DependsOnLater(other.when, p.mark) {
		return
	}
	for _, d := range other.streams {
		needed := d.Find(func(s *stream.Stream) bool {
			return s.Layer != nil && s.Layer.Use.Needed() && s.End().Kind != stream.Memory
		})
		switch {
		case needed != nil:
			raise(layer, stream.Sometimes, "passes the bytes through "+needed.Name+" on some branches")
		case d.End().Kind == stream.Memory && side == stream.Source:
			raise(layer, stream.Prefixes, "")
		case d.End().Kind == stream.Memory || d.End().Kind == stream.Unknown:
			raise(layer, stream.Sometimes, "sends the bytes elsewhere on some branches")
		default:
			raise(layer, stream.Prefixes, "")
		}
	}
}

func (r *run) finishLayer(a *atom, layer *stream.Layer, inner description) description {
	layer.Mask = layer.Use == stream.Forwards && a.typ.Lone && !layer.Bounded
	return r.over(inner, a, &stream.Stream{Kind: stream.Wrapper, Name: r.typeName(a.typ), Layer: layer})
}

// summarize runs the WriteTo, ReadFrom or SyscallConn of the wrapper d, with
// holes for its argument and for the streams beneath it.
func (r *run) summarize(d description, side stream.Side, name string) *stream.Method {
	a := d.atoms[len(d.atoms)-1]
	declared := a.typ.Method(name)
	if declared == nil {
		return nil
	}
	arg := &atom{kind: sealed}
	p := &probe{side: side, syscall: name == "SyscallConn", holes: map[*atom]*stream.Stream{arg: {Kind: stream.Arg}}}
	for height, part := range d.atoms {
		if !part.shared() {
			p.holes[part] = &stream.Stream{Kind: stream.Wrapped, Height: height + 1}
		}
	}
	p.holes[a] = &stream.Stream{Kind: stream.Self}

	var m *stream.Method
	r.watch(p, func() {
		r.method(&callSite{origin: origin{via: a.via}}, a, name, []value{arg.value()})
	}, func() { m = p.method(r) })
	basic := a.typ.Method(side.Basic())
	m.Promoted = len(declared.Path) > 0 && (basic == nil || !slices.Equal(basic.Path, declared.Path))
	if fn := r.methodBody(a, name); fn != nil {
		m.Site = place{fn.Unit(), fn.Span}.site()
	}
	return m
}
