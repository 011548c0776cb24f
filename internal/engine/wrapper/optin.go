package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// optIn runs the ZeroCopySource or ZeroCopyDestination of a wrapper, and then the function that
// it returns for the count. The result has one branch, with the stream beneath, unless the
// method never gives one. It is nil if package zerocopy would not heed the method.
// anyInner is the paths on which the wrapper lies over this stream or another.
//
// As in the package, a Read or Write runs first. So this gives the stream beneath:
//
//	if !w.wroteHeader {
//		return w, nil, nil
//	}
//	return w, w.ResponseWriter, nil
func (d *Describer) optIn(wrapper Description, side stream.Side, anyInner cond.Cond) *stream.Method {
	a := wrapper.top()
	if declared := a.Type.Method(side.OptIn()); declared == nil || len(declared.Path) > 0 {
		return nil
	}
	m, p := &stream.Method{Follows: d.follows(a, side, anyInner)}, &probe{side: side}
	declines := false
	d.watch(p, func() {
		path, site := d.Path, siteOn(a)
		ask := func() (beneath, moved interp.Value) {
			results := d.Method(site, a, side.OptIn(), nil)
			d.Path = path
			self := interp.Nth(results, 0)
			if len(self) == 0 || self.Any(func(other *interp.Atom) bool { return !isOfType(other, a.Type) }) {
				m.Unclear = "does not evidently return its receiver"
			}
			m.Declines = m.Declines || interp.Nth(results, 1).Any(isNil)
			return interp.Nth(results, 1), interp.Nth(results, 2)
		}
		ask() // only to see whether it declines at first
		d.rehearse(p, site, a)
		p.holes = holesBeneath(wrapper)
		beneath, moved := ask()
		given := d.describe(beneath, side)
		setBeneath(m, side, given)
		if d.Strict && movesLittle(wrapper.Layer, side, given) {
			m.Unclear = "may leave too little to move at a time"
		}
		d.Each(moved, func(f *interp.Atom) {
			if !isNil(f) {
				d.Call(site, f.Value(), []interp.Value{nil})
			}
		})
		d.Path = path
		m.Effects = p.effectsHere()
		m.Waits = p.saw(stream.Controls) || p.saw(stream.Rarely) || len(p.steered) > 0
		declines = beneath.Any(isNil)
	})
	m.Optional = declines && (alwaysUsesBytes(wrapper.Layer, m) || d.declinesPlainCall(a, side))
	if fn := d.methodBody(a, side.OptIn()); fn != nil {
		m.Site = ir.Place{Func: fn, Span: fn.Span}.Site()
	}
	return m
}

// follows reports whether an opt-in method gives each stream that the Read or Write of a may use on the
// given paths, and that has no other use for the bytes.
func (d *Describer) follows(a *interp.Atom, side stream.Side, paths cond.Cond) (all bool) {
	p, path := &probe{side: side}, d.Path
	d.watch(p, func() {
		site := siteOn(a)
		d.Path = paths
		given := interp.Nth(d.Method(site, a, side.OptIn(), nil), 1)
		d.Path = paths
		given = d.Map(given, func(s *interp.Atom) interp.Value {
			isLimit := s.Kind == interp.Box && s.Type.ID == known.LimitedReader
			if isLimit && s.Made.Func == d.methodBody(a, side.OptIn()) { // the method's own, for a quota
				return d.Get(s, known.Inner)
			}
			return s.Value()
		})
		d.Path = paths
		d.Method(site, a, side.Basic(), []interp.Value{newBytes()})
		isStray := func(f forward) bool {
			return !given.Any(func(s *interp.Atom) bool { return s.Payload() == f.Payload() })
		}
		usesBytes := p.saw(stream.Prefixes) || p.saw(stream.Needs)
		all = !usesBytes && !slices.ContainsFunc(p.forwards, isStray)
		d.Path = path
	})
	return all
}

// rehearse makes a Read or Write that succeeds, and that p takes no note of.
func (d *Describer) rehearse(p *probe, site *interp.Site, a *interp.Atom) {
	before, path, assumed := *p, d.Path, d.AssumeSuccess
	d.AssumeSuccess = true
	d.Method(site, a, p.side.Basic(), []interp.Value{newBytes()})
	*p, d.Path, d.AssumeSuccess = before, path, assumed
}

// movesLittle reports whether an opt-in method gives a small limit, or none though Read cuts its slice short.
// Package zerocopy tries the kernel only after a Read that has filled its buffer, which this never does:
//
//	func (s *sipping) Read(p []byte) (int, error) { return s.Conn.Read(p[:min(len(p), 512)]) }
func movesLittle(layer *stream.Layer, side stream.Side, given []Description) bool {
	return slices.ContainsFunc(given, func(one Description) bool {
		if one.Kind == stream.Limit {
			return one.Small
		}
		return layer.Bounded && side == stream.Source
	})
}

// alwaysUsesBytes reports whether the Read or Write of a layer may need the bytes, or hold them up, for a whole copy.
func alwaysUsesBytes(layer *stream.Layer, optIn *stream.Method) bool {
	return layer.UseUnder(optIn) >= stream.Rarely && layer.Unless != stream.AfterFirstCall && !layer.Trims
}

// declinesPlainCall reports whether, after the first Read or Write, an opt-in method may decline in a
// state in which the next one just passes the bytes on. Nothing shows that such a state ends:
//
//	if p.off || len(p.head) > 0 { return p, nil, nil }
//
// Without p.off it declines only where Read serves the prefix, or fails, and the bulk is the kernel's.
func (d *Describer) declinesPlainCall(a *interp.Atom, side stream.Side) (declines bool) {
	p, path := &probe{side: side}, d.Path
	site := siteOn(a)
	askThenCall := func() {
		beneath := interp.Nth(d.Method(site, a, side.OptIn(), nil), 1)
		d.Path = path
		declined := d.Conds.And(path, d.Where(beneath, func(s *interp.Atom) cond.Cond { return cond.Certain(isNil(s)) }))
		d.Method(site, a, side.Basic(), []interp.Value{newBytes()})
		declined = d.Conds.AndNot(declined, p.uses[stream.Prefixes].when)
		declines = slices.ContainsFunc(p.forwards, func(f forward) bool {
			readsPrefix := side == stream.Source && f.Kind == interp.Box && known.IsBuffer(f.Type)
			return !readsPrefix && d.Conds.Meet(declined, f.When)
		})
	}
	d.watch(p, func() {
		d.Undisturbed(func() {
			d.rehearse(p, site, a)
			d.AtOneMoment(askThenCall)
		})
	})
	return declines
}

func isNil(a *interp.Atom) bool { return a.Kind == interp.Zero }

func isOfType(a *interp.Atom, t *ir.Type) bool { return a.Kind == interp.Box && a.Type.Decl == t.Decl }

// setBeneath records the one stream that an opt-in method gives.
func setBeneath(m *stream.Method, side stream.Side, given []Description) {
	if len(given) == 0 {
		return
	}
	first := given[0].Stream
	differs := func(other Description) bool {
		return other.End().Kind != stream.Wrapped || other.End().Height != first.End().Height
	}
	if slices.ContainsFunc(given, differs) {
		m.Unclear = "may give another stream than the one that it wraps"
		return
	}
	m.Branches = []stream.Branch{{Copy: stream.Between(side, first, argHole)}}
}
