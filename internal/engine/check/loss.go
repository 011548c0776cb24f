package check

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// blame returns the kernel path that a copy would have without its blockers, or nil. A loop is judged as
// the io.Copy that could stand in for it. There are no blockers if the loop or a missing length is all that is wrong.
func blame(v dispatch.Version, c stream.Copy) *dispatch.Loss {
	if c.Op != stream.Loop {
		return v.Blame(c)
	}
	c.Op = stream.IOCopy
	if got := v.Simulate(c); got.Outcome == dispatch.Kernel {
		return &dispatch.Loss{Syscalls: []string{got.Syscall}}
	}
	return v.Blame(c)
}

// loss returns what a copy loses, if that is worth a finding.
func (c *checker) loss(s *stream.Sighting) *dispatch.Loss {
	if s.Small() || c.hidesOnPurpose(s) {
		return nil
	}
	loss := blame(c.Go, s.Copy)
	if loss == nil {
		return nil
	}
	// Only of a file can the length be had in advance. Any other source must go in chunks.
	if loss.Chunked && !sendsFile(s) {
		return nil
	}
	loss.Needed = loss.Needed || s.Pump.Use.Needed()
	return loss
}

// hidesOnPurpose reports whether a copy is evidently meant to stay in user space. It has
// a wrapper that does nothing but hide methods, in one of the three ways that this is done:
//
//	io.CopyBuffer(struct{ io.Writer }{w}, r, buf) // to have buf used
//
//	func (w *T) ReadFrom(r io.Reader) (int64, error) {
//		return io.Copy(struct{ io.Writer }{w}, r) // not to call itself
//	}
//
//	if _, err := io.Copy(dst, src); err != nil {
//		io.Copy(struct{ io.Writer }{dst}, src) // as a second try, or under a setting
//	}
func (c *checker) hidesOnPurpose(s *stream.Sighting) bool {
	isMeantToHide := func(part *stream.Stream) bool {
		if part.Layer == nil || !part.Layer.Mask {
			return false
		}
		if s.OwnBuffer || s.InTransfer {
			return true
		}
		return part.Made.Func == s.At.Func && c.hasBareTwin(s)
	}
	return s.Src.Find(isMeantToHide) != nil || s.Dst.Find(isMeantToHide) != nil
}

// hasBareTwin reports whether the same function also copies between the same two ends with no wrapper.
func (c *checker) hasBareTwin(s *stream.Sighting) bool {
	if c.bare == nil {
		c.bare = filter(c.Sightings, func(one *stream.Sighting) bool { return one.Src.Inner == nil && one.Dst.Inner == nil })
	}
	return slices.ContainsFunc(c.bare, func(other *stream.Sighting) bool {
		isSibling := other.At.Package == s.At.Package && other.At.Func == s.At.Func && other.At != s.At
		return isSibling && other.Src.Made == s.Src.End().Made && other.Dst.Made == s.Dst.End().Made
	})
}

// doubts ranks a sighting by how much it takes for granted, and how much else is wrong with it.
func doubts(s *stream.Sighting) int {
	// One of a kind weighs more than all of the kinds after it.
	const undecided, openEnd, chunked, layer = 10_000, 1000, 100, 1
	n := openEnd*openEnds(s.Copy) + layer*(s.Src.Height+s.Dst.Height)
	if s.Undecided {
		n += undecided
	}
	if message := s.Dst.HTTP(); message != nil && message.Length == stream.LengthMissing {
		n += chunked
	}
	if s.Src.Find(func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Std }) != nil {
		n += layer // it may be a blocker too
	}
	return n
}

// isOpen reports whether what lies beneath a stream's wrappers is assumed.
func isOpen(s *stream.Stream) bool {
	return s.Find(func(s *stream.Stream) bool { return s.Open }) != nil
}

// openEnds counts the ends of a copy that are assumed.
func openEnds(c stream.Copy) (n int) {
	for _, s := range []*stream.Stream{c.Src, c.Dst} {
		if isOpen(s) {
			n++
		}
	}
	return n
}

// isCredible reports whether the end of s is proven, or open as a connection
// or a ResponseWriter. Any other open end is as likely a buffer as a file.
func isCredible(s *stream.Stream) bool {
	end := s.End()
	return !end.Open || end.IsConn
}

// isForCallers reports whether the end of s is a parameter that may as well be a buffer, and whose callers show what it is.
func isForCallers(s *stream.Stream) bool { return s.End().Called && !s.End().IsConn }

// isServed reports whether a copy involves a ResponseWriter, or the connection beneath one.
func isServed(c stream.Copy) bool {
	served := func(s *stream.Stream) bool { return s.Kind == stream.Response || s.Served }
	return c.Dst.Find(served) != nil || c.Src.Find(served) != nil
}

// hasCredibleEnd is enough for a finding about a loop: whatever its other end is, io.Copy does no worse.
func hasCredibleEnd(c stream.Copy) bool { return isCredible(c.Src) || isCredible(c.Dst) }
