package check

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Hidden is the name of the check.
const Hidden Name = "hidden"

func init() {
	Register(Check{
		Name:    Hidden,
		Summary: "a wrapper that does not need the bytes costs the kernel path",
		Default: true,
		Order:   10,

		eachLoss:    (*checker).hidden,
		afterCopies: (*checker).nameBothMethods,
	})
}

// hidden reports each blocker of a copy in which no layer needs the bytes.
func (c *checker) hidden(s *stream.Sighting, loss *dispatch.Loss) {
	for _, b := range needless(s, loss) {
		if isUpstream(s, b.Layer) {
			continue
		}
		key, at := locate(s, b)
		c.reportCopy(key, Finding{
			Check:      Hidden,
			At:         at,
			Message:    compose(func(w wording) string { return w.fault(s.Copy, b) + ", so " + w.consequence(s, loss) }),
			Remarks:    slices.Concat(rarely(b.Layer), others(loss, b)),
			Advice:     adviceAt(s, b),
			Directions: direction(b.Side),
		}, Evidence{s, loss, b})
	}
}

// needless returns the blockers that a copy could do without. It has none if some layer needs the bytes.
func needless(s *stream.Sighting, loss *dispatch.Loss) []dispatch.Blocker {
	return slices.DeleteFunc(slices.Clone(loss.Blockers), func(b dispatch.Blocker) bool {
		return loss.Needed || !isCredible(b.Layer) || isInternal(s, b.Layer)
	})
}

// nameBothMethods rewords the finding of each wrapper that lacks a method on both sides.
func (c *checker) nameBothMethods() {
	for _, f := range c.findings {
		if f.Check == Hidden {
			f.nameBothMethods()
		}
	}
}

func (f *Finding) nameBothMethods() {
	var lacking Directions
	for _, e := range f.Evidence {
		if lacksMethod(e.Copy, e.Blocker) {
			lacking |= direction(e.Blocker.Side)
		}
	}
	first := f.Evidence[0]
	if lacking == Reading|Writing && lacksMethod(first.Copy, first.Blocker) {
		f.Message = compose(func(w wording) string {
			return w.layerName(first.Blocker.Layer) + " has no ReadFrom or WriteTo method, so " + w.consequence(first.Sighting, first.Loss)
		})
	}
}

// locate returns a blocker's cause and where to report it: where the module makes the
// wrapper or calls the dependency that does, or else where it meets the copy.
func locate(s *stream.Sighting, b dispatch.Blocker) (Cause, stream.Site) {
	w := b.Layer
	if w.Home.IsValid() {
		return Cause{at: w.Home, what: w.Type}, w.Home
	}
	// No line of the program makes it, as with the reader that Hijack returns. So each copy is a cause of its own.
	if isMadeByLibrary := !w.Made.IsValid() && w.Layer != nil && w.Layer.Std; isMadeByLibrary {
		return Cause{at: s.Home, what: w.Type}, s.Home
	}
	// A dependency makes it unasked, so its type is the cause.
	if arg := s.Args[b.Side]; arg.IsValid() {
		return Cause{what: w.Type}, arg
	}
	return Cause{what: w.Type}, s.Home
}
