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
		if no := pl.add(p.replaceLoop(e.At)); no != nil {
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
	pl, no = p.finish(pl, e.Sighting, after)
	if no != nil {
		return nil, no
	}
	if p.wakesBypass(after) {
		return nil, NoGain.Refuse()
	}
	p.weighPlain(pl, e)
	return pl, nil
}

// wakesBypass reports whether a mended copy would reach some other wrapper's WriteTo or ReadFrom that leaves that wrapper's work undone.
func (p *planner) wakesBypass(after stream.Copy) bool {
	for _, skip := range p.version.Simulate(after).Skips {
		if isNew := skip.Method == forwarding[skip.Side] || skip.Method == exposing; !isNew && check.LeavesUndone(skip) {
			return true
		}
	}
	return false
}

// weighPlain gives a plain plan the risks that it has for one copy.
func (p *planner) weighPlain(pl plan, e check.Evidence) {
	if !slices.ContainsFunc(pl, func(c choice) bool { return !c.evident }) && p.isEvident(e.Sighting) {
		for i := range pl {
			pl[i].risks = nil
		}
	}
	pl[0].risks.add(p.overwriting(e.Sighting)...)
	// A reply's Write refuses more than its length, and its ReadFrom does not. A file server sends just that much.
	reply := e.Dst.HTTP()
	isOwnReply := reply != nil && reply.Kind == stream.Response && !e.Serves
	if isOwnReply && len(e.Loss.Blockers) > 0 {
		pl[0].risks.add(Overruns)
	}
}

// A layerChange returns what takes the place of a layer in the description of a copy.
type layerChange func(*stream.Stream) *stream.Stream

func removed(s *stream.Stream) *stream.Stream { return s.Inner }

// altered returns the change that leaves a layer in place, and edits what it does.
func altered(edit func(*stream.Layer)) layerChange {
	return func(s *stream.Stream) *stream.Stream {
		changed := *s.Layer
		edit(&changed)
		s.Layer = &changed
		return s
	}
}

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
	if layer == nil { // a limit beneath another
		return p.mergeLimits(made), removed
	}
	isStdSource := layer.Std && b.Side == stream.Source
	switch {
	case isSection(b.Layer):
		return refused(Section.Of(b.Layer.Name)), nil
	case isStdSource && layer.Package == "net/http": // the file of an http.FS
		if !made.IsValid() {
			made = s.At
		}
		return p.serveDir(made), removed
	case isStdSource && s.Dst.Kind == stream.Request:
		return refused(UploadBody.Refuse()), nil
	case layer.OptIn != nil: // its author has chosen package zerocopy
		return refused(NoGain.Refuse()), nil
	case s.InTransfer:
		return refused(Recursion.Refuse()), nil
	}
	if drop := p.drop(made, b); drop.no == nil || layer.Std || layer.TypeName == "" {
		return drop, removed
	}
	t, no := p.typeOf(b.Layer)
	switch {
	case no != nil:
		return refused(no), nil
	case layer.Renews || layer.Cancels: // it must run now and then
		return refused(Opaque.Of(t.Obj().Name() + "." + b.Side.Basic())), nil
	case isAskedForDescriptor(s, b):
		return p.expose(t, b.Side), altered(func(l *stream.Layer) { l.SyscallConn = exposing })
	}
	return p.forward(t, b.Side), altered(func(l *stream.Layer) { l.Transfer = forwarding[b.Side] })
}

// isSection reports whether a layer is one of the standard library's that read or write at an offset of their own.
func isSection(s *stream.Stream) bool {
	overPositional := s.Inner.Layer != nil && s.Inner.Layer.Positional
	return s.Layer.Std && overPositional || keyOfLayer(s.Layer) == typeKey{"io", "SectionReader"}
}

// isBuffer reports whether s is a reader or a writer of package bufio.
func isBuffer(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Package == "bufio" }

// isAskedForDescriptor reports whether a copy would ask a layer only for SyscallConn, and never for WriteTo or ReadFrom.
// That is so beneath a limit, in an upload, and over a Unix socket, which has no ReadFrom to hand a copy to.
func isAskedForDescriptor(s *stream.Sighting, b dispatch.Blocker) bool {
	if b.Side == stream.Destination {
		return b.Layer.End().Kind == stream.Unix
	}
	outermost := s.Src.Find(func(part *stream.Stream) bool { return part == b.Layer || part.Kind == stream.Limit })
	return outermost != b.Layer || s.Dst.Kind == stream.Request
}
