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
	a := wrapper.atoms[len(wrapper.atoms)-1]
	if declared := a.Type.Method(side.OptIn()); declared == nil || len(declared.Path) > 0 {
		return nil
	}
	m, p := &stream.Method{Follows: d.follows(a, side, anyInner)}, &probe{side: side}
	d.watch(p, func() {
		path, site := d.Path, &interp.Site{Origin: interp.Origin{Via: a.Via}}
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
		ask()
		assumed := d.AssumeSuccess
		d.AssumeSuccess = true
		d.rehearse(p, site, a)
		d.AssumeSuccess = assumed
		p.holes = holesBeneath(wrapper)
		beneath, moved := ask()
		setBeneath(m, side, d.describe(beneath, side))
		d.Each(moved, func(f *interp.Atom) {
			if !isNil(f) {
				d.Call(site, f.Value(), []interp.Value{nil})
			}
		})
		d.Path = path
		m.Effects = p.effectsHere()
		m.Waits = p.uses[stream.Controls].when != cond.Never || p.uses[stream.Rarely].when != cond.Never || len(p.steered) > 0
		if beneath.Any(isNil) {
			m.Optional = !declinesInPassing(wrapper, m, d.rehearse(p, site, a))
		}
	})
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
		site := &interp.Site{Origin: interp.Origin{Via: a.Via}}
		d.Path = paths
		given := interp.Nth(d.Method(site, a, side.OptIn(), nil), 1)
		d.Path = paths
		given = d.Map(given, func(s *interp.Atom) interp.Value {
			if s.Kind == interp.Box && s.Type.ID == known.LimitedReader && s.Made.Func == d.methodBody(a, side.OptIn()) {
				return d.Get(s, known.Inner)
			}
			return s.Value()
		})
		d.Path = paths
		d.Method(site, a, side.Basic(), []interp.Value{(&interp.Atom{Kind: interp.Bytes}).Value()})
		isStray := func(f forward) bool {
			return !given.Any(func(s *interp.Atom) bool { return s.Payload() == f.Payload() })
		}
		usesBytes := p.uses[stream.Prefixes].when != cond.Never || p.uses[stream.Needs].when != cond.Never
		all = !usesBytes && !slices.ContainsFunc(p.forwards, isStray)
		d.Path = path
	})
	return all
}

// rehearse makes a Read or Write that p takes no note of, and reports whether it passed the bytes on, on all paths.
func (d *Describer) rehearse(p *probe, site *interp.Site, a *interp.Atom) (alwaysForwards bool) {
	before, path := *p, d.Path
	d.Method(site, a, p.side.Basic(), []interp.Value{(&interp.Atom{Kind: interp.Bytes}).Value()})
	forwards := cond.Never
	for _, f := range p.forwards {
		forwards = d.Conds.Or(forwards, f.When)
	}
	*p, d.Path = before, path
	return d.Conds.Implies(path, forwards)
}

// declinesInPassing reports whether a wrapper has a reason to decline that does not last for a whole copy:
// a prefix, a latch, or a state in which its Read or Write fails. Any other reason may be a setting.
func declinesInPassing(wrapper Description, m *stream.Method, alwaysForwards bool) bool {
	layer, inner := wrapper.Layer, wrapper.Inner
	use := layer.UseUnder(m)
	lastsForACopy := use >= stream.Rarely && layer.Unless != stream.AfterFirstCall && !layer.Trims
	if lastsForACopy {
		return false
	}
	holdsPrefix := use == stream.Prefixes || inner.Layer != nil && inner.Layer.Use == stream.Prefixes
	return holdsPrefix || layer.Cancels || len(layer.Effects.Latches) > 0 || !alwaysForwards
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
