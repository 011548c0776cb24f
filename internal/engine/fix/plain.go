package fix

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// plainly returns the plan that mends a copy with the standard library alone.
func (p *planner) plainly(e check.Evidence) (pl plan, no *Refusal) {
	if dispatch.UsesZeroCopy(e.Copy) {
		return nil, NoGain.Refuse()
	}
	after := e.Copy
	if e.Op == stream.Loop {
		if no := pl.add(p.once("copy", e.At, func() (*remedy, *Refusal) { return p.replaceLoop(e.At) })); no != nil {
			return nil, no
		}
		after.Op = stream.IOCopy
	}
	changes := map[*stream.Stream]layerChange{}
	for _, b := range e.Loss.Blockers {
		d, change := p.unblock(e.Sighting, b)
		if no := pl.add(d); no != nil {
			return nil, no
		}
		changes[b.Layer] = change
	}
	after = after.Rebuild(func(was, now *stream.Stream) *stream.Stream {
		if change := changes[was]; change != nil {
			return change(now)
		}
		return now
	})
	if pl, no = p.finish(pl, e.Sighting, after); no != nil {
		return nil, no
	}
	for _, skip := range p.version.Simulate(after).Skips {
		if isNew := skip.Method == forwarding[skip.Side] || skip.Method == exposing; !isNew && check.LeavesUndone(skip) {
			return nil, NoGain.Refuse()
		}
	}

	if !slices.ContainsFunc(pl, func(c choice) bool { return !c.evident }) && p.isEvident(e.Sighting) {
		for i := range pl {
			pl[i].risks = nil
		}
	}
	pl[0].risks.add(p.overwriting(e.Sighting)...)
	if reply := e.Dst.HTTP(); reply != nil && reply.Kind == stream.Response && !e.Serves && len(e.Loss.Blockers) > 0 {
		pl[0].risks.add(Overruns)
	}
	return pl, nil
}

// A layerChange returns what takes the place of a layer in the description of a copy.
type layerChange func(*stream.Stream) *stream.Stream

func removed(s *stream.Stream) *stream.Stream { return s.Inner }

// The bodies of the new methods, for the simulator.
var (
	forwarding = [...]*stream.Method{stream.Forwarding(stream.Source), stream.Forwarding(stream.Destination)}
	exposing   = &stream.Method{Branches: []stream.Branch{{Copy: stream.Copy{Src: &stream.Stream{Kind: stream.Wrapped}}}}}
)

// unblock returns the way to get past one layer. Taking it out is better than adding to it.
func (p *planner) unblock(s *stream.Sighting, b dispatch.Blocker) (decision, layerChange) {
	made, layer := b.Layer.Made, b.Layer.Layer
	if p.fileOf(made) == nil {
		made = b.Layer.PutOn
	}
	switch {
	case layer == nil:
		return p.once("merge", made, func() (*remedy, *Refusal) { return p.mergeLimits(made) }), removed
	case layer.Std && b.Layer.Inner.Layer != nil && b.Layer.Inner.Layer.Positional, layer.Package == "io" && layer.TypeName == "SectionReader":
		return decision{no: Section.Of(b.Layer.Name)}, nil
	case layer.Std && b.Side == stream.Source && layer.Package == "net/http":
		if !made.IsValid() {
			made = s.At
		}
		return p.once("folder", made, func() (*remedy, *Refusal) { return p.serveDir(made) }), removed
	case layer.Std && b.Side == stream.Source && s.Dst.Kind == stream.Request:
		return decision{no: UploadBody.Refuse()}, nil
	case layer.OptIn != nil:
		return decision{no: NoGain.Refuse()}, nil // its author has chosen package zerocopy
	case s.InTransfer:
		return decision{no: Recursion.Refuse()}, nil
	}
	drop := p.once("drop", made, func() (*remedy, *Refusal) { return p.drop(made, b) })
	if drop.no == nil || layer.Std || layer.TypeName == "" {
		return drop, removed
	}
	t, no := p.typeOf(b.Layer)
	if no != nil {
		return decision{no: no}, nil
	}

	// Beneath a limit, and over a Unix socket, only the descriptor is asked for.
	isLimited := s.Src.Find(func(part *stream.Stream) bool { return part == b.Layer || part.Kind == stream.Limit }) != b.Layer
	byDescriptor := b.Side == stream.Source && (isLimited || s.Dst.Kind == stream.Request) || b.Side == stream.Destination && b.Layer.End().Kind == stream.Unix
	d := decision{no: Opaque.Of(t.Obj().Name() + "." + b.Side.Basic())} // it must run now and then
	switch {
	case layer.Renews || layer.Cancels:
	case byDescriptor:
		d = p.once("SyscallConn", t.Obj(), func() (*remedy, *Refusal) { return p.expose(t, b.Side) })
	default:
		d = p.once(b.Side.Transfer(), t.Obj(), func() (*remedy, *Refusal) { return p.forward(t, b.Side) })
	}
	return d, func(now *stream.Stream) *stream.Stream {
		changed := *now.Layer
		if now.Layer = &changed; byDescriptor {
			changed.SyscallConn = exposing
		} else {
			changed.Transfer = forwarding[b.Side]
		}
		return now
	}
}
