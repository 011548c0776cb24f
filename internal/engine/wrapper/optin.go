package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// optIn runs the ZeroCopySource or ZeroCopyDestination of a wrapper, and then the function that
// it returns for the count. The result has one branch, with the stream beneath, unless the
// method never gives one. It is nil if package zerocopy would not heed the method.
func (d *Describer) optIn(wrapper Description, side stream.Side) *stream.Method {
	a := wrapper.atoms[len(wrapper.atoms)-1]
	if declared := a.Type.Method(side.OptIn()); declared == nil || len(declared.Path) > 0 {
		return nil
	}
	m, p := new(stream.Method), &probe{side: side}
	p.holes = holesBeneath(wrapper)
	d.watch(p, func() {
		path, site := d.Path, &interp.Site{Origin: interp.Origin{Via: a.Via}}
		results := d.Method(site, a, side.OptIn(), nil)
		self, beneath, moved := interp.Nth(results, 0), interp.Nth(results, 1), interp.Nth(results, 2)
		d.Path = path
		if len(self) == 0 || self.Any(func(other *interp.Atom) bool { return other.Kind != interp.Zero && !isOfType(other, a.Type) }) {
			m.Unclear = "does not evidently return its receiver"
		}
		m.Declines = beneath.Any(func(other *interp.Atom) bool { return other.Kind == interp.Zero })
		setBeneath(m, side, d.describe(beneath, side))
		d.Each(moved, func(f *interp.Atom) {
			if f.Kind != interp.Zero {
				d.Call(site, f.Value(), []interp.Value{nil})
			}
		})
		d.Path = path
		m.Effects = p.effectsHere()
	})
	if fn := d.methodBody(a, side.OptIn()); fn != nil {
		m.Site = ir.Place{Func: fn, Span: fn.Span}.Site()
	}
	return m
}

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
