package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Bypass is the name of the check.
const Bypass Name = "bypass"

func init() {
	Register(Check{
		Name:    Bypass,
		Summary: "a copy goes round a Read or Write that does something",
		Default: true,
		Order:   50,

		eachCopy:    (*checker).bypass,
		afterCopies: (*checker).faultyMethods,
	})
}

// bypass reports the wrappers whose Read or Write does something that a copy goes round.
func (c *checker) bypass(s *stream.Sighting) {
	for _, side := range []stream.Side{stream.Source, stream.Destination} {
		for part := s.On(side); part != nil; part = part.Inner {
			c.faultyMethod(side, part)
			if isMeter(part) {
				c.faultyMeter(s, side, part)
			} else {
				c.faultyOptIn(side, part)
			}
		}
	}
	for _, skip := range c.Go.Simulate(s.Copy).Skips {
		undone, w := visiblySkipped(skip), skip.Wrapper
		if s.Serves && undone == describeRemovals(missing(w.Layer.Effects.Removes, skip.Method.Effects.Removes)) {
			continue // a file server has sent the header before it copies, so Write too would come late
		}
		if undone == "" || isMeter(w) || isUpstream(s, w) || isDeclared(skip) && w.Layer.Module == "" {
			continue // a method that this module declares is reported where it stands
		}
		how := "the " + skip.Name + " method"
		if skip.Method.Promoted {
			how = "the promoted " + skip.Name + " method"
		}
		key, at := locate(s, dispatch.Blocker{Side: skip.Side, Layer: w})
		c.reportCopy(key, Finding{
			Check: Bypass,
			At:    at,
			Message: compose(func(words wording) string {
				return fmt.Sprintf("%s (%s) uses %s of %s and goes round its %s, so %s",
					s.Call, s.At, how, words.layerName(w), skip.Side.Basic(), undone)
			}),
			Advice:     bypassAdvice(skip),
			Directions: direction(skip.Side),
		}, Evidence{Sighting: s, Blocker: dispatch.Blocker{Side: skip.Side, Layer: w}})
	}
}

func bypassAdvice(skip dispatch.Skip) string {
	if skip.Method.Promoted && skip.Name == "SyscallConn" {
		return "keep the stream in a named field"
	}
	if skip.Method.Promoted {
		return "give it a " + skip.Side.Transfer() + " of its own, or keep the stream in a named field"
	}
	if skip.Name == "SyscallConn" {
		return "offer the descriptor under another name"
	}
	if skip.Wrapper.Layer.Cancels || skip.Wrapper.Layer.Renews {
		return "replace it with a " + skip.Side.OptIn() + " method and copy with zerocopy.Copy, under which its " + skip.Side.Basic() + " still runs"
	}
	return "do the same work in " + skip.Name
}

// isDeclared reports whether the wrapper's author wrote the WriteTo or ReadFrom that is used.
func isDeclared(skip dispatch.Skip) bool { return !skip.Method.Promoted && skip.Name != "SyscallConn" }

// visiblySkipped is skipped, but for the variables that no code reads. A fix keeps even those, since a test may read them.
func visiblySkipped(skip dispatch.Skip) string {
	w, layer := *skip.Wrapper, *skip.Wrapper.Layer
	e := &layer.Effects
	e.Counts, e.Latches = missing(e.Counts, e.Unread), missing(e.Latches, e.Unread)
	w.Layer, skip.Wrapper = &layer, &w
	return skipped(skip)
}

func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(name string) bool { return slices.Contains(have, name) })
}

// LeavesUndone reports whether a copy that takes skip misses some work of the wrapper's Read or Write.
func LeavesUndone(skip dispatch.Skip) bool { return skipped(skip) != "" }

// skipped says what is left undone when a copy takes skip, or returns "".
func skipped(skip dispatch.Skip) string {
	layer, does := skip.Wrapper.Layer, skip.Method.Effects
	if layer.Std {
		return ""
	}
	if skip.Name == skip.Side.OptIn() {
		return skippedByOptIn(skip)
	}
	counts, latches := missing(layer.Effects.Counts, does.Counts), missing(layer.Effects.Latches, does.Latches)
	idle := len(does.Counts)+len(does.Latches) == 0 && !does.Notifies
	if isDeclared(skip) {
		return skippedByAuthor(skip, counts, latches)
	}
	undone := describeVariables(counts, latches)
	switch {
	case skip.Past != nil && idle:
		return "the bytes never pass through the " + skip.Past.Name + " beneath it"
	case layer.Use == stream.Renews || stream.Rarely <= layer.Use && layer.Use <= stream.Needs:
		return "it never " + strings.Replace(layer.Why, "may wait", "waits", 1)
	case layer.Use == stream.Prefixes && idle && !slices.ContainsFunc(skip.Method.Branches, isBuffered):
		return "the bytes that it has buffered are left out"
	case layer.Bounded && idle:
		return "its limit is not kept"
	case undone != "":
		return undone
	case layer.Effects.Notifies && idle:
		return "what it records of each call is left out"
	}
	return describeRemovals(missing(layer.Effects.Removes, does.Removes))
}

// skippedByAuthor is skipped for a WriteTo or ReadFrom that the wrapper declares.
// Its author may do the work in another way, so only leaving it out is a fault.
func skippedByAuthor(skip dispatch.Skip, counts, latches []string) string {
	layer, m := skip.Wrapper.Layer, skip.Method
	does := m.Effects
	idle := len(does.Counts)+len(does.Latches) == 0 && !does.Notifies
	viaSelf := slices.ContainsFunc(m.Branches, func(b stream.Branch) bool { return b.On(skip.Side).End().Kind == stream.Self })
	// With a second way to copy, the method has a test for when the first will do.
	hasOneWay := !viaSelf && !slices.ContainsFunc(m.Branches, func(b stream.Branch) bool { return b.Op == stream.Loop })
	if does.Notifies || len(does.Counts) > 0 {
		counts = nil
	}
	if does.Notifies || len(does.Latches) > 0 || viaSelf || skip.Wrapper.HTTP() == nil {
		latches = nil
	}
	hooks, removes := missing(layer.Effects.Hooks, does.Hooks), missing(layer.Effects.Removes, does.Removes)
	// A type that only adds the method to another is picked by code that may have looked at the hooks.
	isVariant := layer.Basis != layer.TypeName
	switch variables := describeVariables(counts, latches); {
	case layer.Cancels && idle && slices.ContainsFunc(m.Branches, isUnsliced):
		return "a copy that has begun cannot be cancelled"
	case variables != "":
		return variables
	case !hasOneWay:
	case len(removes) > 0:
		return describeRemovals(removes)
	case does.Notifies || isVariant:
	case layer.Use == stream.Renews && !layer.Cancels && !m.Renews && slices.ContainsFunc(m.Branches, isUnsliced):
		return "during a copy it never " + layer.Why
	case len(hooks) > 0:
		return "it never calls " + strings.Join(hooks, " or ")
	}
	return ""
}

func describeVariables(counts, latches []string) string {
	var undone []string
	if len(counts) > 0 {
		undone = append(undone, "the bytes are not counted in "+strings.Join(counts, " or "))
	}
	if len(latches) > 0 {
		undone = append(undone, strings.Join(latches, " and ")+" is not set")
	}
	return strings.Join(undone, " and ")
}

func describeRemovals(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return "the header keeps its " + strings.Join(keys, " and ")
}

// isUnsliced reports whether a branch hands the whole stream to one call that goes round the wrapper.
func isUnsliced(b stream.Branch) bool {
	return b.Op != stream.Loop && b.Src.Inner == nil && b.Dst.Inner == nil && (b.Src.Kind == stream.Wrapped || b.Dst.Kind == stream.Wrapped)
}

// isBuffered reports whether a branch reads from a stream that the wrapper's own Read would.
func isBuffered(b stream.Branch) bool {
	return b.Src.Layer != nil && b.Src.Layer.Use == stream.Prefixes
}

// faultyMethods checks the package's own WriteTo and ReadFrom methods, whether or not a copy is in sight.
func (c *checker) faultyMethods() {
	for _, w := range c.Wrappers {
		if !c.AssumeTLS || w.Stream.HTTP() == nil {
			c.faultyMethod(w.Side, w.Stream)
		}
	}
}

// mask returns what hides a wrapper's WriteTo or ReadFrom from a copy, and nothing else that the copy needs.
func mask(op stream.Op, side stream.Side) string {
	if op == stream.ZeroCopy {
		return [...]string{"io.LimitReader", "zerocopy.LimitWriter"}[side] + " with math.MaxInt64"
	}
	return [...]string{"struct{ io.Reader }", "struct{ io.Writer }"}[side]
}

func (c *checker) faultyMethod(side stream.Side, w *stream.Stream) {
	if w.Layer == nil || w.Layer.Transfer == nil || w.Layer.Transfer.Promoted || w.Layer.Module != "" {
		return
	}
	m := w.Layer.Transfer
	for _, b := range m.Branches {
		own := b.On(side)
		switch {
		case (b.Op == stream.IOCopy || b.Op == stream.ZeroCopy) && own.Kind == stream.Self && b.On(side.Other()).End().Kind == stream.Arg:
			c.report(Cause{at: b.Site}, Finding{
				Wrapper: w,
				Check:   Bypass,
				At:      b.Site,
				Message: fmt.Sprintf("this copy calls the %s method of %s again in place of its %s, so it recurses until the stack overflows",
					side.Transfer(), w.Name, side.Basic()),
				Advice: "hide the method behind " + mask(b.Op, side),
			})
		case own.Kind == stream.Wrapped && b.On(side.Other()).End().Kind != stream.Memory:
			skip := dispatch.Skip{Side: side, Wrapper: w, Name: side.Transfer(), Method: m}
			if undone := visiblySkipped(skip); undone != "" {
				c.report(Cause{at: m.Site}, Finding{
					Wrapper: w,
					Check:   Bypass,
					At:      m.Site,
					Message: fmt.Sprintf("the %s method of %s goes round its %s, so %s", skip.Name, w.Name, side.Basic(), undone),
					Advice:  bypassAdvice(skip),
				})
			}
		}
	}
}
