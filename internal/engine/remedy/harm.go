package remedy

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// harms returns what a change may do to the copies that one of its remedies touches.
func (p *Planner) harms(c change, r *Remedy) (all Risk, _ *Refusal) {
	for _, s := range p.touchedBy(r) {
		risks, no := p.harm(c, s)
		if no != nil {
			return 0, no
		}
		all |= risks
	}
	return all, nil
}

// harm returns how a change may alter what one copy does, and not just how it does that.
func (p *Planner) harm(c change, s *stream.Sighting) (risks Risk, _ *Refusal) {
	after := p.apply(c, s)
	was, now := p.version.Simulate(withPlainSource(s.Copy)), p.version.Simulate(withPlainSource(after))
	if was.Outcome == dispatch.Kernel && now.Outcome != dispatch.Kernel {
		return 0, NoGain.Refuse()
	}
	own := c[p.span(s.At)]
	if own != nil && own.Length == p.span(s.At) && (MindsSizes(s.Dst) || s.Src.Find(changesLength) != nil) {
		return 0, UnknownLength.Refuse() // something on the way may compress
	}
	replaced := after.Op != s.Op
	rerouted, cuts := [2]bool{replaced, replaced}, replaced && own.Sliced
	for _, skip := range now.Skips {
		switch m := skip.Method; {
		case m == exposing:
			rerouted[skip.Side] = true
		case m == forwarding[skip.Side] || m == slicing[skip.Side]:
			added := p.effect(c, s, skip.Side, skip.Wrapper).method
			rerouted[skip.Side], cuts = true, cuts || added.Sliced || added.Head || len(added.While) > 0
		case slices.ContainsFunc(was.Skips, func(old dispatch.Skip) bool { return isSameSkip(old, skip) }):
		case check.LeavesUndone(skip):
			return 0, Bypasses.Of(skip.Wrapper.Name)
		case !isHarmless(skip):
			risks |= GoesRound
		}
	}
	for _, side := range sides {
		adaptive := false
		for layer := s.On(side); layer.Inner != nil; layer = layer.Inner {
			e := p.effect(c, s, side, layer)
			if adaptive && e != (effect{}) {
				risks |= Asserted // a constructor would pick another wrapper, which zcvet has not seen
			}
			if e.gone && mayBeChunked(layer) {
				risks |= Framing
			}
			adaptive, rerouted[side] = adaptive || layer.Layer != nil && layer.Layer.Adaptive, rerouted[side] || e.gone
		}
	}
	switch {
	case rerouted == [2]bool{}:
		return risks, nil
	case cuts && IsPacketSocket(s.Src.End()), IsPacketSocket(s.Dst.End()) && (cuts || s.OwnBuffer || rerouted[stream.Source] && setsSizes(s.Src)):
		return 0, KeepsSizes.Of(s.At.String())
	case s.OwnBuffer && now.Outcome != dispatch.Kernel, // it would stay in user space, with a buffer of another size
		rerouted[stream.Source] && setsSizes(s.Src) && MindsSizes(s.Dst):
		risks |= Sizes
	}
	if replaced && mayBeChunked(s.Dst) {
		risks |= Framing
	}
	around, no := p.source.Surroundings(s)
	if !rerouted[stream.Destination] {
		around &^= Unbuffered
	}
	return risks | around, no
}

// withPlainSource takes an unknown source for one with only a Read, so that dispatch goes on to the destination.
func withPlainSource(c stream.Copy) stream.Copy {
	c.Src = c.Src.Rebuild(func(_, now *stream.Stream) *stream.Stream {
		if now.Kind == stream.Unknown {
			return &stream.Stream{Kind: stream.Memory, Name: now.Name, Masked: true}
		}
		return now
	})
	return c
}

func changesLength(s *stream.Stream) bool {
	return s.Layer != nil && (s.Layer.Bounded || s.Layer.Use >= stream.Prefixes)
}

// setsSizes reports whether a source may have a WriteTo whose Write calls are not of io.Copy's size.
func setsSizes(s *stream.Stream) bool {
	return s.Find(func(s *stream.Stream) bool {
		return s.Kind == stream.Memory && !s.Masked || s.Layer != nil && s.Layer.Use == stream.Prefixes
	}) != nil
}

// MindsSizes reports whether it may matter how a stream's bytes are cut into calls,
// as it does to packets, to a writer that frames each call, and to a rate limit.
func MindsSizes(s *stream.Stream) bool {
	return IsPacketSocket(s.End()) || s.Find(func(s *stream.Stream) bool { return s.Layer != nil && !s.Layer.Std && s.Layer.Use.Needed() }) != nil
}

// IsPacketSocket reports whether an end makes a packet of each Write, and cuts one short for a small Read.
func IsPacketSocket(end *stream.Stream) bool {
	return end.Kind == stream.Memory && (end.Name == stream.PacketSocket || strings.Contains(end.Name, "net."))
}

// mayBeChunked reports whether s leads to a reply of no certain length. net/http
// works out the length of a short one that it gets by Write, but not by ReadFrom.
func mayBeChunked(s *stream.Stream) bool {
	message := s.HTTP()
	return message != nil && message.Kind == stream.Response && message.Length != stream.LengthSet
}

func isSameSkip(a, b dispatch.Skip) bool {
	return a.Side == b.Side && a.Name == b.Name && a.Wrapper.Name == b.Wrapper.Name && a.Wrapper.Made == b.Wrapper.Made
}

// isHarmless reports whether a copy may start to go round a Read or Write, if nothing is seen to be left undone.
func isHarmless(skip dispatch.Skip) bool {
	layer := skip.Wrapper.Layer
	return layer.Std || layer.Use <= stream.Counts && !layer.Bounded &&
		!layer.Effects.Notifies && !skip.Method.Effects.Notifies
}
