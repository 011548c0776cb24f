package check

import (
	"fmt"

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
// Here io.Copy finds the WriteTo of the embedded file, and n stays zero:
//
//	type counter struct {
//		*os.File
//		n int
//	}
//
//	func (c *counter) Read(p []byte) (int, error) { n, err := c.File.Read(p); c.n += n; return n, err }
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
		w := skip.Wrapper
		// A method that this module declares is reported where it stands, by the loop above.
		isReportedAbove := isMeter(w) || isDeclared(skip) && w.Layer.Module == ""
		if !isReportedAbove && !isUpstream(s, w) {
			c.reportSkip(s, skip)
		}
	}
}

// reportSkip reports a wrapper that one copy goes round, if that leaves work undone.
func (c *checker) reportSkip(s *stream.Sighting, skip dispatch.Skip) {
	b := dispatch.Blocker{Side: skip.Side, Layer: skip.Wrapper}
	if s.Serves {
		// A file server has sent the header before it copies, so Write too would come late to remove a key.
		skip = withEffects(skip, func(e *stream.Effects) { e.Removes = nil })
	}
	undone := visiblySkipped(skip)
	if undone == "" {
		return
	}
	how := "the " + skip.Name + " method"
	if skip.Method.Promoted {
		how = "the promoted " + skip.Name + " method"
	}
	key, at := locate(s, b)
	c.reportCopy(key, Finding{
		Check: Bypass,
		At:    at,
		Message: compose(func(words wording) string {
			return fmt.Sprintf("%s (%s) uses %s of %s and goes round its %s, so %s",
				s.Call, s.At, how, words.layerName(b.Layer), skip.Side.Basic(), undone)
		}),
		Advice:     bypassAdvice(skip),
		Directions: direction(skip.Side),
	}, Evidence{Sighting: s, Blocker: b})
}

func bypassAdvice(skip dispatch.Skip) string {
	switch layer := skip.Wrapper.Layer; {
	case skip.Method.Promoted && givesDescriptor(skip):
		return "keep the stream in a named field"
	case skip.Method.Promoted:
		return "give it a " + skip.Side.Transfer() + " of its own, or keep the stream in a named field"
	case givesDescriptor(skip):
		return "offer the descriptor under another name"
	case layer.Cancels, layer.Renews: // that cannot be done once for a whole copy
		return fmt.Sprintf("replace it with a %s method and copy with zerocopy.Copy, under which its %s still runs",
			skip.Side.OptIn(), skip.Side.Basic())
	}
	return "do the same work in " + skip.Name
}

// faultyMethods checks the package's own WriteTo and ReadFrom methods, whether or not a copy is in sight.
func (c *checker) faultyMethods() {
	for _, w := range c.Wrappers {
		if !c.AssumeTLS || w.Stream.HTTP() == nil {
			c.faultyMethod(w.Side, w.Stream)
		}
	}
}

// faultyMethod reports a WriteTo or ReadFrom of the user's that calls itself, or leaves out the work of Read or Write.
func (c *checker) faultyMethod(side stream.Side, w *stream.Stream) {
	if w.Layer == nil || w.Layer.Module != "" {
		return
	}
	m := w.Layer.Transfer
	if m == nil || m.Promoted {
		return
	}
	report := func(at stream.Site, message, advice string) {
		c.report(Cause{at: at}, Finding{Wrapper: w, Check: Bypass, At: at, Message: message, Advice: advice})
	}
	for _, b := range m.Branches {
		own, other := b.On(side), b.On(side.Other()).End()
		asksForMethod := b.Op == stream.IOCopy || b.Op == stream.ZeroCopy
		switch {
		case asksForMethod && own.Kind == stream.Self && other.Kind == stream.Arg: // io.Copy(w, r) in the ReadFrom of w
			const format = "this copy calls the %s method of %s again in place of its %s, so it recurses until the stack overflows"
			report(b.Site, fmt.Sprintf(format, side.Transfer(), w.Name, side.Basic()), "hide the method behind "+mask(b.Op, side))
		case own.Kind == stream.Wrapped && other.Kind != stream.Memory: // a copy to or from memory is only a prefix
			skip := dispatch.Skip{Side: side, Wrapper: w, Name: side.Transfer(), Method: m}
			if undone := visiblySkipped(skip); undone != "" {
				const format = "the %s method of %s goes round its %s, so %s"
				report(m.Site, fmt.Sprintf(format, skip.Name, w.Name, side.Basic(), undone), bypassAdvice(skip))
			}
		}
	}
}
