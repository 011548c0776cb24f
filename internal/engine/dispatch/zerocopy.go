package dispatch

import (
	"cmp"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// What package zerocopy does. It asks each wrapper for the stream beneath, and
// makes the system calls itself if that leads to two ends that it knows.

var sides = [...]stream.Side{stream.Source, stream.Destination}

// zeroCopy is zerocopy.Copy.
func (s *simulation) zeroCopy(c stream.Copy) Verdict {
	for _, side := range sides {
		own := c.On(side).Find(func(part *stream.Stream) bool { return !isNopCloser(part) })
		if own.Kind == stream.Wrapper && s.hasTransfer(side, own) {
			s.step("zerocopy leaves the copy to io.Copy, since %s has a %s method of its own.", own.Name, side.Transfer())
			return s.copy(c.Dst, c.Src)
		}
	}
	limits, nopClosers := standardLayers(c.Src)
	hidesSource := limits > 1 || nopClosers > 0 && !s.hasTransfer(stream.Source, c.Src)
	if !isOptedIn(c.Src) && !isOptedIn(c.Dst) && !hidesSource {
		s.step("zerocopy leaves the copy to io.Copy, since no wrapper has opted in.")
		return s.copy(c.Dst, c.Src)
	}
	return s.move(c)
}

// UsesZeroCopy reports whether package zerocopy makes a copy.
func UsesZeroCopy(c stream.Copy) bool {
	return c.Op == stream.ZeroCopy || c.Op == stream.Move || startsZeroCopy(c.Dst)
}

// startsZeroCopy reports whether s is like what zerocopy.Reply returns: a layer that
// lets package zerocopy through, and hands it each copy to the stream beneath.
func startsZeroCopy(s *stream.Stream) bool {
	onlyForwards := s.Layer != nil && s.Layer.Use == stream.Forwards
	if !onlyForwards || s.Layer.Transfer == nil || s.Layer.OptIn == nil {
		return false
	}
	branches := s.Layer.Transfer.Branches
	return len(branches) == 1 && branches[0].Op == stream.ZeroCopy && branches[0].Dst.Kind == stream.Wrapped
}

// ZeroCopyRefuses says why package zerocopy has no kernel path between the ends of a copy,
// whatever its wrappers do. It returns "" if there may be one.
func ZeroCopyRefuses(c stream.Copy) string {
	dst := c.Dst.End()
	if message := c.Dst.HTTP(); message != nil {
		dst = message.Over(dst)
		dst.Length = stream.LengthSet
	}
	reason := ""
	for _, kinds := range pairings(c) {
		s := simulation{kinds: kinds}
		got := s.moveBetween(dst, c.Src.End())
		if got.Outcome != UserSpace {
			return ""
		}
		reason = cmp.Or(reason, got.Reason)
	}
	return reason
}

// PassedOver returns the layers between a wrapper and the stream that its opt-in method gives.
func PassedOver(side stream.Side, w *stream.Stream) (layers []*stream.Stream) {
	for _, b := range w.Layer.OptIn.Branches {
		given, _ := binding{side: side, self: w}.hole(b.On(side).End())
		for part := w.Inner; part != given && part.Inner != nil; part = part.Inner {
			layers = append(layers, part)
		}
	}
	return layers
}

func isOptedIn(s *stream.Stream) bool {
	for isStandardLayer(s) {
		s = s.Inner
	}
	return s.Layer != nil && s.Layer.OptIn != nil
}

// isStandardLayer reports whether package zerocopy sees through s with no opt-in.
func isStandardLayer(s *stream.Stream) bool { return s.Kind == stream.Limit || isNopCloser(s) }

func isNopCloser(s *stream.Stream) bool {
	return s.Layer != nil && s.Layer.Std && s.Name == "io.NopCloser"
}

// standardLayers counts those that lie over all else in s.
func standardLayers(s *stream.Stream) (limits, nopClosers int) {
	for ; isStandardLayer(s); s = s.Inner {
		if s.Kind == stream.Limit {
			limits++
		} else {
			nopClosers++
		}
	}
	return limits, nopClosers
}

// move is zerocopy.Move, and what zerocopy.Copy does between two calls of Read and Write.
func (s *simulation) move(c stream.Copy) Verdict {
	var ends [2]*stream.Stream
	var skips []Skip
	for _, side := range sides {
		part := c.On(side)
		for part.Kind == stream.Limit || part.Kind == stream.Wrapper {
			if isStandardLayer(part) {
				part = part.Inner
				continue
			}
			m := part.Layer.OptIn
			switch {
			case m == nil:
				s.step("zerocopy looks for a %s method on %s, and finds none.", side.OptIn(), part.Name)
				return userSpace(part.Name + " has no " + side.OptIn() + " method")
			case m.Unclear != "":
				return unknown("the " + side.OptIn() + " method of " + part.Name + " " + m.Unclear)
			case len(m.Branches) == 0:
				return userSpace("the " + side.OptIn() + " method of " + part.Name + " never gives the stream beneath")
			case m.Optional:
				return unknown("the " + side.OptIn() + " method of " + part.Name + " gives the stream beneath on some branches only")
			}
			b, beneath := binding{side, part, new(stream.Stream)}, m.Branches[0].On(side)
			skips = append(skips, Skip{Side: side, Wrapper: part, Name: side.OptIn(), Method: m})
			s.step("%s has a %s method, which gives zerocopy the stream beneath.", part.Name, side.OptIn())
			part = b.fill(beneath)
		}
		ends[side] = part
	}
	got := s.moveBetween(ends[stream.Destination], ends[stream.Source])
	if got.Outcome == Kernel {
		s.step("zerocopy passes the first bytes and every wait through Read and Write, and moves the bulk by %s.", got.Syscall)
		s.skips = append(s.skips, skips...)
	}
	return got
}

// moveBetween judges the ends that zerocopy has reached.
func (s *simulation) moveBetween(dst, src *stream.Stream) Verdict {
	from, to := s.kind(stream.Source, src), s.kind(stream.Destination, dst)
	if from == stream.AppendFile {
		from = stream.File // the flag has no effect on reads
	}
	switch {
	case from == stream.Unknown:
		return unknown(src.Name)
	case to == stream.Unknown:
		return unknown(dst.Name)
	case src.Access == stream.Writable:
		return userSpace("zerocopy does not send a file that is open for writing")
	case src.Access == stream.MaybeWritable:
		return unknown("zerocopy does not send a file that is open for writing, as this one may be")
	case from.IsSocket() && (to.IsSocket() || to == stream.File):
		return kernel("splice")
	case from == stream.File && to.IsSocket():
		return kernel("sendfile")
	case from == stream.File && to == stream.File:
		return kernel("copy_file_range")
	case from == stream.File && to == stream.Response:
		return s.moveToReply(dst)
	}
	return userSpace("zerocopy has no kernel path from " + src.Name + " to " + dst.Name)
}

// moveToReply judges a file on its way to net/http's own writer, which alone can reach the socket.
func (s *simulation) moveToReply(reply *stream.Stream) Verdict {
	switch conn := reply.Inner; s.kind(stream.Destination, conn) {
	case stream.Unknown:
		return unknown(conn.Name)
	case stream.TCP:
		return s.ifLengthSet(reply, func() Verdict { return kernel("sendfile") })
	default:
		return userSpace("the server's connection, " + conn.Name + ", is not a bare TCP connection")
	}
}
