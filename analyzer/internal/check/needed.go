package check

import (
	"fmt"

	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// needed reports the blockers that have a reason to see the bytes.
func (c *checker) needed(s *stream.Sighting, loss *dispatch.Loss) {
	if !c.Checks[Needed] {
		return
	}
	for _, b := range loss.Blockers {
		if !dispatch.Needed(b.Side, b.Layer) || !isCredible(b.Layer) || isUpstream(s, b.Layer) || c.blamedThere(s, b) {
			continue
		}
		key, at := locate(s, b)
		c.addEvidence(c.report(key, Finding{
			Check:   Needed,
			At:      at,
			Message: fmt.Sprintf("%s %s and may be needed, but with it %s", layerName(b.Layer), b.Layer.Layer.Why, consequence(s, loss)),
		}), Evidence{s, loss, b})
	}
}

// appended reports a destination whose O_APPEND alone costs the kernel path.
func (c *checker) appended(s *stream.Sighting) {
	file := s.Dst.End()
	if !c.Checks[Needed] || file.Kind != stream.AppendFile || s.Small() || !isCredible(s.Src) || s.Module != "" && !s.Joined ||
		c.Go.Simulate(s.Copy).Outcome != dispatch.UserSpace {
		return
	}
	plain := s.Copy
	plain.Dst = s.Dst.Rebuild(func(was, now *stream.Stream) *stream.Stream {
		if was == file {
			opened := *file
			opened.Kind = stream.File
			return &opened
		}
		return now
	})
	got := c.Go.Simulate(plain)
	if got.Outcome != dispatch.Kernel {
		return
	}
	at := s.Local
	if file.Made.Package == c.Package {
		at = file.Made
	}
	loss := &dispatch.Loss{Syscalls: []string{got.Syscall}}
	c.addEvidence(c.report(cause{at: at, what: "O_APPEND"}, Finding{
		Check:   Needed,
		At:      at,
		Message: "the file is opened with O_APPEND, which may be needed, but with it " + consequence(s, loss),
		Advice:  "if nothing else writes to the file, drop the flag and seek to the end",
	}), Evidence{Sighting: s, Loss: loss})
}
