package wrapper

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

var ownMemoryEnd = &stream.Stream{Kind: stream.Memory, Name: "its own memory", Own: true, Masked: true}

// declared describes a wrapper outside the standard library, by running its methods.
func (d *Describer) declared(a *interp.Atom, side stream.Side) []Description {
	all := d.afterFirstCall(a, side, d.probeCalls(a, side, 1))
	path := d.Path
	for i, one := range all {
		// Where only what the graph supplies differs, the methods are the same.
		isTwin := func(other Description) bool { return other.When == one.When && slices.Equal(other.atoms, one.atoms) }
		if j := slices.IndexFunc(all[:i], isTwin); j >= 0 {
			same := all[j].Layer
			one.Layer.Transfer, one.Layer.SyscallConn, one.Layer.OptIn = same.Transfer, same.SyscallConn, same.OptIn
			continue
		}
		d.Path = one.When
		one.Layer.Transfer = d.summarize(one, side, side.Transfer())
		one.Layer.SyscallConn = d.summarize(one, side, stream.SyscallConn)
		one.Layer.OptIn = d.optIn(one, side, path)
	}
	d.Path = path
	return all
}

// afterFirstCall returns what a second call shows, if the wrapper needs the bytes only in its first:
//
//	if !w.greeted { w.greeted = true; w.conn.Write(hello) }
//	return w.conn.Write(p)
//
// Otherwise it returns first, which is what the first call has shown.
func (d *Describer) afterFirstCall(a *interp.Atom, side stream.Side, first []Description) []Description {
	i := slices.IndexFunc(first, needsBytes)
	onlyPassesOn := func(one Description) bool { return !needsBytes(one) && isStream(one) }
	if i < 0 || slices.ContainsFunc(first, onlyPassesOn) {
		return first
	}
	later := d.probeCalls(a, side, 2)
	if len(later) == 0 || slices.ContainsFunc(later, needsBytes) {
		return first
	}
	atFirst := first[i].Layer
	for _, one := range later {
		one.Layer.Effects.Add(atFirst.Effects)
		one.Layer.Use, one.Layer.Unless, one.Layer.Mask = stream.Rarely, stream.AfterFirstCall, false
		one.Layer.Why, one.Layer.Trims = atFirst.Why, atFirst.Trims
	}
	return later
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
		site, path := siteOn(a), d.Path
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
		bytes := newBytes()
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

// layers returns the wrapper a over each stream that its probe shows it to wrap. A Write such as
//
//	w.hash.Write(p)
//	if w.spilled { return w.file.Write(p) }
//	return w.conn.Write(p)
//
// has three passages. It is a layer over the file and one over the connection, and each
// is told of the other two passages. The hash is in memory, and so gives no layer of its own.
func (d *Describer) layers(p *probe, a *interp.Atom, side stream.Side) (all []Description) {
	path := d.Path
	defer func() { d.Path = path }()
	passages, sinks := p.passages()
	if len(passages) == 0 {
		return d.opaqueLayers(p, a, side, len(sinks) > 0)
	}
	for i := range passages {
		d.Path = passages[i].When
		passages[i].streams = d.describe(passages[i].Value(), side)
	}
	wrapsStream := slices.ContainsFunc(passages, passage.leadsToStream)
	for _, through := range passages {
		if wrapsStream && !through.leadsToStream() {
			continue
		}
		for _, inner := range through.streams {
			if side == stream.Source && d.isOnlyDrained(p, inner, passages) {
				continue
			}
			d.Path = inner.When
			layer := d.newLayer(p, a, side, inner)
			if through.trimmed && side == stream.Source {
				layer.Bounded = true
			} else if through.trimmed {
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

func (p passage) leadsToStream() bool { return slices.ContainsFunc(p.streams, isStream) }

// passages merges the calls that pass the bytes on, by their receivers. The sinks
// are the calls in the other direction, such as the Write in the Read of a tee.
func (p *probe) passages() (all []passage, sinks []forward) {
	conds := p.d.Conds
	for _, f := range p.forwards {
		if isNil(f.Atom) {
			// A Write of nil on every path would crash, so the run has missed what is stored there.
			if f.side == stream.Destination && conds.Implies(p.d.Path, f.When) {
				sinks = append(sinks, f)
			}
			continue
		}
		if f.side != p.side {
			sinks = append(sinks, f)
			continue
		}
		if i := slices.IndexFunc(all, func(have passage) bool { return have.Atom == f.Atom }); i >= 0 {
			all[i].When, all[i].trimmed = conds.Or(all[i].When, f.When), all[i].trimmed || f.trimmed
		} else {
			all = append(all, passage{forward: f})
		}
	}
	return all, sinks
}

// isOnlyDrained reports whether s is a standard buffer that the wrapper also reads past, as a protocol
// sniffer does once the buffer is empty. Then it only holds a prefix, and is no layer on the way:
//
//	if c.buf.Buffered() > 0 { return c.buf.Read(p) }
//	return c.Conn.Read(p)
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

// opaqueLayers is layers for a wrapper that passes on other bytes than it is given, as a codec does, or none.
func (d *Describer) opaqueLayers(p *probe, a *interp.Atom, side stream.Side, hasSinks bool) []Description {
	all := d.touchedStreams(p, side)
	if len(all) == 0 {
		end := new(*ownMemoryEnd)
		end.Store = !p.handsOn && !p.saw(stream.Controls) // one that waits is a pipe to somewhere
		if p.saw(stream.Unclear) {
			end = &stream.Stream{Name: d.typeName(a.Type) + " " + p.uses[stream.Unclear].why}
		}
		all = []Description{{Stream: end, When: d.Path, atoms: []*interp.Atom{d.Anything}}}
	}
	for i, inner := range all {
		layer := d.newLayer(p, a, side, inner)
		// A writer that sends the bytes nowhere may only be counting them, as a progress bar is.
		mayBeMeter := side == stream.Destination && inner.Own && !hasSinks
		if !mayBeMeter {
			layer.Use, layer.Why = max(layer.Use, stream.Needs), cmp.Or(p.uses[stream.Needs].why, recodesWhy)
		}
		all[i] = d.finishLayer(a, layer, inner)
	}
	return all
}

// touchedStreams returns the first file or socket that a method reads or writes with bytes of its own, as the one that it wraps.
func (d *Describer) touchedStreams(p *probe, side stream.Side) []Description {
	if !slices.ContainsFunc(p.uses[:], func(u use) bool { return u.when != cond.Never }) {
		return nil
	}
	// What a writer writes without having looked at the bytes is not made of them: a bar draws itself on os.Stderr.
	isUnrelated := side == stream.Destination && !p.saw(stream.Needs)
	path := d.Path
	defer func() { d.Path = path }()
	for _, touched := range p.touched {
		d.Path = touched.When
		all := slices.DeleteFunc(d.describe(touched.Value(), side), func(one Description) bool {
			return !isStream(one) || one.Kind == stream.Unknown || isUnrelated
		})
		if len(all) > 0 {
			return all
		}
	}
	return nil
}
