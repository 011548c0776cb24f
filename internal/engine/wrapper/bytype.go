package wrapper

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

type typeKey struct {
	id   string
	side stream.Side
}

// byType returns what every value of a type is, if its Read or Write is too much work to run for each. That
// is one which never passes on the caller's bytes, as in a multiplexer or a network stack, or one which waits
// and is more than a probe can follow. Otherwise it returns nil.
//
//	func (z *decoder) Read(p []byte) (int, error) { z.fill(); ...hundreds of steps...; return z.out.Read(p) }
//
// Every decoder is then a layer over memory, whichever stream it fills itself from.
func (s *Summaries) byType(t *ir.Type, side stream.Side) *stream.Stream {
	basic := t.Method(side.Basic())
	declaresIt := basic != nil && len(basic.Path) == 0
	if t.Decl.Name == "" || !declaresIt {
		return nil
	}
	key := typeKey{t.ID, side}
	if _, ok := s.types[key]; !ok {
		s.types[key] = s.probeType(t, side)
	}
	return s.types[key]
}

// probeType runs the Read or Write of a value of which nothing is known but its type.
func (s *Summaries) probeType(t *ir.Type, side stream.Side) *stream.Stream {
	d, p := s.describer(s.machine(new(maker)), 0), &probe{side: side}
	a, work := d.BoxAtom(new(interp.Atom), t, interp.Origin{}), 0
	finished := d.Aside(bound.DescribeSteps, func() {
		d.watch(p, func() {
			d.Method(new(interp.Site), a, side.Basic(), []interp.Value{newBytes()})
			work = d.Watched()
		})
	})
	if !finished {
		return tooLong
	}
	over := func(end *stream.Stream, use stream.Use, why string) *stream.Stream {
		layer := &stream.Layer{Package: t.Decl.Pkg, TypeName: t.Decl.Name, Use: use, Why: why}
		return &stream.Stream{Kind: stream.Wrapper, Name: d.typeName(t), Type: t.ID, Layer: layer, Inner: end, Height: 1}
	}
	usesBytes := side == stream.Source || p.saw(stream.Needs) || p.saw(stream.Unclear) // a progress bar does not
	mayReachStream := func(f forward) bool { return f.IsUnknown() || !known.IsBuffer(cmp.Or(f.Type, t)) }
	if work >= bound.HeavyMethod && usesBytes && !slices.ContainsFunc(p.forwards, mayReachStream) {
		return over(ownMemoryEnd, stream.Needs, recodesWhy)
	}
	hasWayRound := t.Method(side.Transfer()) != nil || t.Method(stream.SyscallConn) != nil
	if work >= bound.ProbeSteps && p.saw(stream.Controls) && !hasWayRound {
		return over(tooLong, stream.Controls, p.uses[stream.Controls].why)
	}
	return nil
}
