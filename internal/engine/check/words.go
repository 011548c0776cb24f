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

func lacksMethod(c stream.Copy, b dispatch.Blocker) bool {
	return b.Layer.Layer != nil && b.Layer.Layer.Transfer == nil && isAsked(c, b)
}

// fault says what is wrong with a blocker.
func (w wording) fault(c stream.Copy, b dispatch.Blocker) string {
	name, layer, method := w.layerName(b.Layer), b.Layer.Layer, b.Side.Transfer()
	switch {
	case layer == nil:
		return name + " lies under a second limit"
	case overUnixSocket(b):
		return name + " hides the Unix socket"
	case !isAsked(c, b):
		return name + " hides " + endName(b.Layer)
	case layer.Transfer == nil, layer.Transfer.IfInner && w == briefly:
		return fmt.Sprintf("%s has no %s method", name, method)
	case layer.Transfer.IfInner:
		return fmt.Sprintf("%s has no %s method, as the value that it wraps has none", name, method)
	case c.Op == stream.ReadFrom && b.Side == stream.Source:
		return fmt.Sprintf("%s hides %s from ReadFrom", name, endName(b.Layer))
	}
	return fmt.Sprintf("the %s method of %s keeps the copy in user space", method, name)
}

// advice says in a clause how to mend a blocker by hand.
func advice(c stream.Copy, b dispatch.Blocker) string {
	layer, method := b.Layer.Layer, b.Side.Transfer()
	switch {
	case c.Op == stream.Loop: // which asks for no method
		c.Op = stream.IOCopy
		return "call io.Copy in place of the loop, and " + advice(c, b)
	case layer != nil && layer.Bounded && !layer.Std:
		// Whether its reads add up to one run of bytes is not known: they may follow a table of blocks.
		return "if it gives one unbroken range of " + endName(b.Layer) + " and nothing else reads that, go to the start of the range " +
			"and put one io.LimitReader in its place; otherwise it is needed, so accept it with //zcvet:ignore"
	case c.Dst.Kind == stream.Request && b.Side == stream.Source:
		return "make the file itself the body, after a Seek if need be, and let ContentLength bound it"
	case c.Op == stream.ReadFrom && b.Side == stream.Source && layer != nil && layer.Advice == "":
		return fmt.Sprintf("pass %s itself, or call io.Copy and give the wrapper a WriteTo", endName(b.Layer))
	case layer == nil:
		return "apply only the smaller limit, since the standard library unwraps just one"
	case layer.Advice != "":
		return layer.Advice
	case b.Side == stream.Source && b.Layer.Find(func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Use == stream.Prefixes }) != nil:
		return "send the buffered bytes first, then copy from the value that it wraps"
	case !isAsked(c, b):
		way := fmt.Sprintf("pass %s itself, since a %s method would not help here", endName(b.Layer), method)
		switch {
		case layer.Use == stream.Forwards:
			return way
		case c.Dst.HTTP() != nil: // a file server returns no count
			return way + ", and count the bytes at the ResponseWriter"
		}
		return way + ", and use the count that the copy returns"
	case layer.Transfer != nil:
		return "have that method give its argument to io.Copy unwrapped, or in one io.LimitReader"
	case layer.Module != "" && b.Layer.HTTP() != nil:
		return "route the download round it, by serving those requests with a handler that it does not wrap"
	case layer.Module != "" && layer.Use == stream.Forwards:
		return "pass the value that it wraps"
	case layer.Module != "":
		return "copy without it, a slice at a time if progress must show"
	case layer.Use == stream.Rarely:
		return fmt.Sprintf("add a %s that forwards %s", method, layer.Unless)
	case layer.Use == stream.Sometimes:
		return fmt.Sprintf("add a %s that forwards the copy whenever the bytes are not needed", method)
	case layer.Effects.Notifies:
		return fmt.Sprintf("add a %s that forwards the copy, a slice at a time if progress must show", method)
	case layer.Use == stream.Forwards:
		return fmt.Sprintf("add a %s that forwards the copy, or pass the value that it wraps", method)
	}
	return fmt.Sprintf("add a %s that forwards the copy and updates the fields that its %s does", method, b.Side.Basic())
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
	return []string{"it only passes calls on " + s.Layer.Unless}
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
