package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The phrases that messages are made of.

const (
	plaintext = " over plaintext HTTP/1"
	noLength  = "no Content-Length is set"
)

// layerName names a wrapper, and the module that holds it if that is a dependency.
func (w wording) layerName(s *stream.Stream) string {
	const longestBrief = 60 // the name of an anonymous struct lists its fields
	switch {
	case w == briefly:
		return elide(s.Name, longestBrief)
	case s.Layer != nil && s.Layer.Module != "":
		return fmt.Sprintf("%s (in %s)", s.Name, s.Layer.Module)
	}
	return s.Name
}

// endName says what lies beneath a stream's wrappers.
func endName(s *stream.Stream) string {
	if end := s.End(); end.Kind.IsSocket() || end.IsConn {
		return "the connection"
	}
	return "the file"
}

// isLimited reports whether a limit lies over the source layer s, so that no one asks for its WriteTo.
func isLimited(c stream.Copy, s *stream.Stream) bool {
	first := c.Src.Find(func(part *stream.Stream) bool { return part == s || part.Kind == stream.Limit })
	return first != s || c.Dst.Kind == stream.Request
}

// overUnixSocket reports whether a blocker writes to a Unix socket. That has no ReadFrom
// to forward to: the source's WriteTo must see the socket itself.
func overUnixSocket(b dispatch.Blocker) bool {
	return b.Side == stream.Destination && b.Layer.End().Kind == stream.Unix
}

// isAsked reports whether the copy would look for a blocker's WriteTo or ReadFrom.
func isAsked(c stream.Copy, b dispatch.Blocker) bool {
	if b.Side == stream.Source {
		return !isLimited(c, b.Layer)
	}
	return !overUnixSocket(b)
}

// lacksMethod reports whether all that is wrong with a blocker is that it has no WriteTo or ReadFrom.
func lacksMethod(c stream.Copy, b dispatch.Blocker) bool {
	layer := b.Layer.Layer
	if layer == nil || layer.OptIn != nil || mayOptIn(c, b) {
		return false
	}
	return layer.Transfer == nil && isAsked(c, b)
}

// isOwn reports whether the user can give a layer a method.
func isOwn(layer *stream.Layer) bool { return layer != nil && !layer.Std && layer.Module == "" }

// mayOptIn reports whether a blocker is the user's own, under a copy that package zerocopy already makes.
func mayOptIn(c stream.Copy, b dispatch.Blocker) bool {
	return isOwn(b.Layer.Layer) && dispatch.UsesZeroCopy(c)
}

// takesOver reports whether package zerocopy leaves a copy to a blocker's own WriteTo or ReadFrom.
func takesOver(c stream.Copy, b dispatch.Blocker) bool {
	return c.Op == stream.ZeroCopy && c.On(b.Side) == b.Layer && b.Layer.Layer.Transfer != nil
}

// fault says what is wrong with a blocker.
func (w wording) fault(c stream.Copy, b dispatch.Blocker) string {
	name, layer, method := w.layerName(b.Layer), b.Layer.Layer, b.Side.Transfer()
	lacks := func(method string) string { return name + " has no " + method + " method" }
	keeps := func(method string) string {
		return "the " + method + " method of " + name + " keeps the copy in user space"
	}
	switch {
	case layer == nil:
		return name + " lies under a second limit"

	// Package zerocopy has a part in it.
	case (mayOptIn(c, b) || layer.OptIn != nil) && dispatch.ZeroCopyRefuses(c) != "":
		return name + " is in the way, and " + dispatch.ZeroCopyRefuses(c)
	case mayOptIn(c, b) && takesOver(c, b):
		return keeps(method)
	case mayOptIn(c, b) && layer.OptIn == nil:
		return lacks(b.Side.OptIn())
	case mayOptIn(c, b):
		return keeps(b.Side.OptIn())
	case layer.OptIn != nil && !dispatch.UsesZeroCopy(c):
		return name + " gives way only to package zerocopy"

	// No method would help, since the copy does not look for one.
	case overUnixSocket(b):
		return name + " hides the Unix socket"
	case !isAsked(c, b):
		return name + " hides " + endName(b.Layer)

	// The copy looks for the method, and finds none or one that does not help.
	case layer.Transfer == nil, layer.Transfer.IfInner && w == briefly:
		return lacks(method)
	case layer.Transfer.IfInner:
		return lacks(method) + ", as the value that it wraps has none"
	case c.Op == stream.ReadFrom && b.Side == stream.Source:
		return fmt.Sprintf("%s hides %s from ReadFrom", name, endName(b.Layer))
	}
	return keeps(method)
}

// consequence names the copy and the call that it loses.
func (w wording) consequence(s *stream.Sighting, loss *dispatch.Loss) string {
	return fmt.Sprintf("%s (%s) cannot use %s%s", s.Call, s.At, syscalls(loss), w.conditions(s.Copy))
}

func syscalls(loss *dispatch.Loss) string { return strings.Join(loss.Syscalls, " or ") }

// conditions says what a finding takes for granted.
func (w wording) conditions(c stream.Copy) string {
	text := ""
	if c.Dst.HTTP() != nil || isServed(c) {
		text = plaintext
	}
	switch assumed := Assumption(c); {
	case assumed == "":
		return text
	case w == briefly:
		return text + ", if its ends allow it"
	default:
		return text + ", if " + assumed
	}
}

// Assumption says what the open ends of a copy are taken to be, or returns "".
func Assumption(c stream.Copy) string {
	var all []string
	for side, role := range []string{"source", "destination"} {
		end := c.On(stream.Side(side)).End()
		switch {
		case end.Kind != stream.Open || end.Served:
		case end.IsConn:
			all = append(all, "the "+role+" is a plain socket")
		case slices.Contains(end.Kinds, stream.TCP):
			all = append(all, "the "+role+" is a socket or file")
		case slices.Contains(end.Kinds, stream.Pipe) && !end.Made.IsValid():
			all = append(all, end.Name+" is a file")
		default:
			all = append(all, "the "+role+" is a plain file")
		}
	}
	return strings.Join(all, " and ")
}

// rarely says when a wrapper that sometimes needs the bytes does not.
func rarely(s *stream.Stream) []string {
	if s.Layer == nil || s.Layer.Use != stream.Rarely {
		return nil
	}
	return []string{"it only passes calls on " + occasion(s.Layer)}
}

// occasion says when a layer that rarely needs the bytes does not.
func occasion(layer *stream.Layer) string {
	switch layer.Unless {
	case stream.AfterFirstCall:
		return "after its first call"
	case stream.ForSomeReplies:
		return "for the replies that it leaves alone"
	default:
		return "while " + layer.Setting + " is unset"
	}
}

// others names what else must be mended before the kernel path is back.
func others(loss *dispatch.Loss, b dispatch.Blocker) []string {
	var names []string
	for _, other := range loss.Blockers {
		name := other.Layer.Name
		switch {
		case name == b.Layer.Name && other.Side != b.Side:
			name = "the same type at the other end"
		case name == b.Layer.Name:
			name = "another " + name
		}
		if other != b && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if loss.Chunked {
		names = append(names, "the missing length")
	}
	if len(names) == 0 {
		return nil
	}
	if last := len(names) - 1; last > 1 {
		names = []string{strings.Join(names[:last], ", "), names[last]}
	}
	return []string{"the copy is also blocked by " + strings.Join(names, " and ")}
}

// blocker says why a layer is in the way, whether or not it is needed.
func (w wording) blocker(c stream.Copy, b dispatch.Blocker) string {
	if dispatch.Needed(b.Side, b.Layer) {
		return w.layerName(b.Layer) + " " + b.Layer.Layer.Why
	}
	return w.fault(c, b)
}
