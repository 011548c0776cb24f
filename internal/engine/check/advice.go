package check

import (
	"fmt"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Advice must be as true as a fix. Where it rests on something that the analysis does not know, it says "if".

// advice says in a clause how to mend a blocker by hand.
func advice(c stream.Copy, b dispatch.Blocker) string {
	layer := b.Layer.Layer
	switch {
	case layer == nil:
		return "apply only the smaller limit, since the standard library unwraps just one"
	case layer.Bounded && !layer.Std:
		// Whether its reads add up to one run of bytes is not known: they may follow a table of blocks.
		return "if it gives one unbroken range of " + endName(b.Layer) + " and nothing else reads that, go to the start of the range " +
			"and put one io.LimitReader in its place; otherwise it is needed, so accept it with //zcvet:ignore"
	case c.Dst.Kind == stream.Request && b.Side == stream.Source:
		return "make the file itself the body, after a Seek if need be, and let ContentLength bound it"
	case layer.Advice != "":
		return layer.Advice
	case layer.Module != "" && b.Layer.HTTP() != nil:
		return "route the download round it, by serving those requests with a handler that it does not wrap"
	case b.Layer.Find(holdsBytes) != nil && !isOwn(layer):
		return "send the buffered bytes first, then copy from the value that it wraps"
	case !isOwn(layer) && layer.Use == stream.Forwards:
		return "pass the value that it wraps"
	case !isOwn(layer):
		return "copy without it, and do its work in a wrapper of your own that opts in to package zerocopy"
	}
	return ownAdvice(c, b)
}

func holdsBytes(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Use == stream.Prefixes }

// ownAdvice is for a wrapper that the user can give a method.
func ownAdvice(c stream.Copy, b dispatch.Blocker) string {
	layer, method := b.Layer.Layer, "give it a "+b.Side.OptIn()+" method"
	switch refusal := dispatch.ZeroCopyRefuses(c); {
	case refusal != "" && layer.Use == stream.Forwards:
		return "pass the value that it wraps"
	case refusal != "" && c.Src.End().Access == stream.Writable:
		return "open the file again with os.Open; zerocopy.Copy can then send it past a wrapper that has a " + b.Side.OptIn() + " method"
	case refusal != "":
		return "copy without it, and do its work with the count that the copy returns, since " + refusal
	case foreignWriter(c) != nil && b.Side == stream.Destination:
		return "give it a ReadFrom method that forwards and counts, since zerocopy cannot get past the writer of " + foreignWriter(c).Layer.Module
	case foreignWriter(c) != nil:
		return "pass the value that it wraps, since zerocopy cannot get past the writer of " + foreignWriter(c).Layer.Module
	case takesOver(c, b):
		return "remove its " + b.Side.Transfer() + " method, or hide that behind " + mask(c.Op, b.Side)
	case layer.OptIn != nil && dispatch.UsesZeroCopy(c):
		return "have that method return the stream that its " + b.Side.Basic() + " uses"
	case layer.OptIn != nil:
		return zeroCopyCall(c)
	case layer.Use == stream.Prefixes:
		method += " that returns nil while bytes are buffered"
	case layer.Use == stream.Rarely:
		method += " that returns the stream beneath only " + occasion(layer)
	case layer.Use == stream.Sometimes:
		method += " that returns nil while the bytes are needed"
	}
	if !dispatch.UsesZeroCopy(c) {
		method += ", and " + zeroCopyCall(c)
	}
	if layer.Use == stream.Forwards {
		return "pass the value that it wraps; or " + method
	}
	return method
}

// foreignWriter returns a dependency's wrapper of a reply that hands on a ReadFrom, and has not opted in to package zerocopy. It may be nil.
func foreignWriter(c stream.Copy) *stream.Stream {
	return c.Dst.Find(func(s *stream.Stream) bool {
		return s.Layer != nil && s.HTTP() != nil && s.Layer.Module != "" && s.Layer.OptIn == nil && (s.Layer.Transfer != nil || s.Layer.Adaptive)
	})
}

// zeroCopyCall says how to hand a copy to package zerocopy.
func zeroCopyCall(c stream.Copy) string {
	switch {
	case c.Op == stream.Loop:
		return "end the loop's body with zerocopy.Move"
	case c.Dst.HTTP() != nil:
		return "send the file to zerocopy.Reply(w)"
	}
	return "copy with zerocopy.Copy"
}

// adviceAt is advice that minds whose the copy is. A dependency's asks only for the standard library's methods.
func adviceAt(s *stream.Sighting, b dispatch.Blocker) string {
	layer, isOutOfReach := b.Layer.Layer, s.Module != "" && s.Dst.HTTP() == nil
	switch {
	case !isOutOfReach || !isOwn(layer) || layer.Bounded:
		return advice(s.Copy, b)
	case s.Op != stream.Loop && isAsked(s.Copy, b) && dispatch.ZeroCopyRefuses(s.Copy) == "":
		return fmt.Sprintf("since %s makes the copy, give the wrapper a %s method, and a %s that calls zerocopy.Copy with the wrapper behind %s",
			s.Module, b.Side.OptIn(), b.Side.Transfer(), mask(stream.ZeroCopy, b.Side))
	}
	return "since " + s.Module + " makes the copy, hand it " + endName(b.Layer) + " itself, and do the wrapper's work elsewhere"
}
