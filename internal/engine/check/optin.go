package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// faultyOptIn reports a ZeroCopySource or ZeroCopyDestination of the user's that leaves out work on the bytes or their count.
func (c *checker) faultyOptIn(side stream.Side, w *stream.Stream) {
	if w.Layer == nil || w.Layer.OptIn == nil || w.Layer.Module != "" {
		return
	}
	m := w.Layer.OptIn
	undone := visiblySkipped(dispatch.Skip{Side: side, Wrapper: w, Name: side.OptIn(), Method: m})
	if undone == "" {
		return
	}
	c.report(Cause{at: m.Site}, Finding{
		Wrapper: w,
		Check:   Bypass,
		At:      m.Site,
		Message: Fit(fmt.Sprintf("the %s method of %s lets bytes past its %s, so %s", side.OptIn(), w.Name, side.Basic(), undone)),
		Advice:  "do that work in the function that it returns, or return a nil stream while " + side.Basic() + " must see the bytes",
	})
}

// isMeter reports whether w is the result of zerocopy.MeterReader or zerocopy.MeterWriter.
func isMeter(w *stream.Stream) bool { return w.Layer != nil && w.Layer.Meter }

// faultyMeter reports the call that makes the meter w, if its writer needs the bytes.
func (c *checker) faultyMeter(s *stream.Sighting, side stream.Side, w *stream.Stream) {
	tee := w.Inner.Layer
	if tee == nil || tee.Use != stream.Needs || !dispatch.UsesZeroCopy(s.Copy) {
		return
	}
	at, maker := cmp.Or(w.PutOn, s.Local), [...]string{"zerocopy.MeterReader", "zerocopy.MeterWriter"}[side]
	c.report(Cause{at: at}, Finding{
		Wrapper: w,
		Check:   Bypass,
		At:      at,
		Message: maker + " gives its meter zeros for the bytes that the kernel moves, but this one needs the bytes",
		Advice:  "use " + w.Inner.Name,
	})
}

// skippedByOptIn says what is left undone when zerocopy moves bytes past a wrapper, or returns "".
// Read and Write still run now and then, so only work that each byte needs can be lost.
func skippedByOptIn(skip dispatch.Skip) string {
	m := skip.Method
	if m.Unclear != "" || len(m.Branches) == 0 {
		return ""
	}
	beneath := m.Branches[0].On(skip.Side)
	if own := beneath.Layer; own != nil && own.OptIn != nil && own.Basis == skip.Wrapper.Layer.Basis {
		// It has its Read or Write from an embedded type, and leaves the rest to that one's method.
		return skippedByOptIn(dispatch.Skip{Side: skip.Side, Wrapper: beneath, Method: own.OptIn})
	}
	isLimited := beneath.Inner != nil
	if undone := undoneFor(skip.Wrapper.Layer, m, isLimited); undone != "" {
		return undone
	}
	for _, part := range dispatch.PassedOver(skip.Side, skip.Wrapper) {
		if standsInFor(m, part, isLimited) {
			continue
		}
		if holdsBytes(part) {
			return outOfOrder
		}
		return "they never pass through the " + part.Name + " beneath it"
	}
	return ""
}

// standsInFor reports whether the opt-in method m does the work of a layer that it passes over,
// as when Read uses c.limited and the method gives io.LimitReader(c.conn, c.left).
func standsInFor(m *stream.Method, part *stream.Stream, isLimited bool) bool {
	layer := part.Layer
	if layer == nil { // a limit
		return isLimited
	}
	// A dependency's count is out of reach, so any count that m keeps is taken to replace it.
	isCountedApart := layer.Module != "" && layer.Use == stream.Counts && len(m.Effects.Counts) > 0
	return isCountedApart || undoneFor(layer, m, isLimited) == ""
}

const outOfOrder = "the bytes that it has buffered may come out of order"

// undoneFor says what part of a layer's work the opt-in method m leaves out, or returns "".
func undoneFor(layer *stream.Layer, m *stream.Method, isLimited bool) string {
	use := layer.Use
	if m == layer.OptIn {
		use = layer.UseUnder(m)
	}
	hasQuota := layer.Bounded || layer.Trims
	isSometimes := use == stream.Sometimes || use == stream.Rarely && layer.Unless != stream.AfterFirstCall
	paces := use == stream.Controls && !layer.Trims
	switch {
	case m.Declines: // its author has said when the bytes are needed
	case use == stream.Needs, (isSometimes || paces) && !m.Waits:
		return "it no longer " + asFact(layer.Why)
	case use == stream.Prefixes:
		return outOfOrder
	case hasQuota && !isLimited:
		return "its limit is not kept"
	}
	if m.Effects.Notifies && len(m.Effects.Counts) == 0 {
		return "" // it hands on a callback, which may do the counting
	}
	// A tally of calls, and a count that no code reads, may fall behind.
	excused := slices.Concat(m.Effects.Counts, layer.Effects.Tallies, layer.Effects.Unread)
	return describeVariables(missing(layer.Effects.Counts, excused), nil)
}
