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
		return unwrap
	case !isOwn(layer):
		return "copy without it, and do its work in a wrapper of your own that opts in to package zerocopy"
	}
	return ownAdvice(c, b)
}

// holdsBytes reports whether a layer may have bytes buffered, which must go first.
func holdsBytes(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Use == stream.Prefixes }

// ownAdvice is for a wrapper that the user can give a method.
func ownAdvice(c stream.Copy, b dispatch.Blocker) string {
	if refusal := dispatch.ZeroCopyRefuses(c); refusal != "" {
		return adviceOnRefusal(c, b, refusal)
	}
	if foreign := foreignWriter(c); foreign != nil {
		reason := ", since zerocopy cannot get past the writer of " + foreign.Layer.Module
		if b.Side == stream.Destination {
			return "give it a ReadFrom method that forwards and counts" + reason
		}
		return unwrap + reason
	}
	hasOptedIn := b.Layer.Layer.OptIn != nil
	switch {
	case takesOver(c, b):
		return "remove its " + b.Side.Transfer() + " method, or hide that behind " + mask(c.Op, b.Side)
	case hasOptedIn && dispatch.UsesZeroCopy(c):
		return "have that method return the stream that its " + b.Side.Basic() + " uses"
	case hasOptedIn:
		return zeroCopyCall(c)
	}
	return optInAdvice(c, b)
}

const unwrap = "pass the value that it wraps"

// adviceOnRefusal is for a copy that package zerocopy would leave in user space, whatever its wrappers allow.
func adviceOnRefusal(c stream.Copy, b dispatch.Blocker, refusal string) string {
	switch {
	case b.Layer.Layer.Use == stream.Forwards:
		return unwrap
	case c.Src.End().Access == stream.Writable:
		return "open the file again with os.Open; zerocopy.Copy can then send it past a wrapper that has a " + b.Side.OptIn() + " method"
	}
	return "copy without it, and do its work with the count that the copy returns, since " + refusal
}

// optInAdvice says how a wrapper opts in to package zerocopy, and when it must decline.
func optInAdvice(c stream.Copy, b dispatch.Blocker) string {
	layer, method := b.Layer.Layer, "give it a "+b.Side.OptIn()+" method"
	switch layer.Use {
	case stream.Forwards:
		method = unwrap + "; or " + method
	case stream.Prefixes:
		method += " that returns nil while bytes are buffered"
	case stream.Rarely:
		method += " that returns the stream beneath only " + occasion(layer)
	case stream.Sometimes:
		method += " that returns nil while the bytes are needed"
	}
	if !dispatch.UsesZeroCopy(c) {
		method += ", and " + zeroCopyCall(c)
	}
	return method
}

// foreignWriter returns a dependency's wrapper of a reply that hands on a ReadFrom,
// and has not opted in to package zerocopy. It may be nil.
func foreignWriter(c stream.Copy) *stream.Stream {
	return c.Dst.Find(func(s *stream.Stream) bool {
		layer := s.Layer
		if layer == nil || layer.Module == "" || s.HTTP() == nil {
			return false
		}
		// An adaptive one would have the method if what it wraps had.
		handsOn := layer.Transfer != nil || layer.Adaptive
		return handsOn && layer.OptIn == nil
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
	// The user cannot change a dependency's call to zerocopy.Copy, but can still hand it a zerocopy.Reply.
	layer, isOutOfReach := b.Layer.Layer, s.Module != "" && s.Dst.HTTP() == nil
	if !isOutOfReach || !isOwn(layer) || layer.Bounded {
		return advice(s.Copy, b)
	}
	since := "since " + s.Module + " makes the copy, "
	canTakeOver := s.Op != stream.Loop && isAsked(s.Copy, b) && dispatch.ZeroCopyRefuses(s.Copy) == ""
	if canTakeOver {
		return since + fmt.Sprintf("give the wrapper a %s method, and a %s that calls zerocopy.Copy with the wrapper behind %s",
			b.Side.OptIn(), b.Side.Transfer(), mask(stream.ZeroCopy, b.Side))
	}
	return since + "hand it " + endName(b.Layer) + " itself, and do the wrapper's work elsewhere"
}

// mask returns what hides a wrapper's WriteTo or ReadFrom from a copy, and nothing else that the copy needs.
func mask(op stream.Op, side stream.Side) string {
	if op == stream.ZeroCopy {
		return [...]string{"io.LimitReader", "zerocopy.LimitWriter"}[side] + " with math.MaxInt64"
	}
	return [...]string{"struct{ io.Reader }", "struct{ io.Writer }"}[side]
}
