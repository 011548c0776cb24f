package check

import (
	"fmt"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Needed is the name of the check.
const Needed Name = "needed"

func init() {
	Register(Check{
		Name:    Needed,
		Summary: "a wrapper that may need the bytes costs the kernel path",
		Order:   120,

		eachCopy: (*checker).appended,
		eachLoss: (*checker).needed,
	})
}

// needed reports the blockers that have a reason to see the bytes.
func (c *checker) needed(s *stream.Sighting, loss *dispatch.Loss) {
	if s.Pump.Use.Needed() && s.Module == "" && hasCredibleEnd(s.Copy) {
		c.reportCopy(Cause{at: s.At}, Finding{
			Check: Needed,
			At:    s.At,
			Message: compose(func(w wording) string {
				return fmt.Sprintf("this loop %s and may be needed, but cannot use %s%s", s.Pump.Why, syscalls(loss), w.conditions(s.Copy))
			}),
		}, Evidence{Sighting: s, Loss: loss})
	}
	for _, b := range loss.Blockers {
		if !dispatch.Needed(b.Side, b.Layer) || !isCredible(b.Layer) || isUpstream(s, b.Layer) {
			continue
		}
		key, at := locate(s, b)
		c.reportCopy(key, Finding{
			Check: Needed,
			At:    at,
			Message: compose(func(w wording) string {
				return w.blocker(s.Copy, b) + " and may be needed, but with it " + w.consequence(s, loss)
			}),
			Directions: direction(b.Side),
		}, Evidence{s, loss, b})
	}
}

// appended reports a destination whose O_APPEND alone costs the kernel path.
func (c *checker) appended(s *stream.Sighting) {
	file := s.Dst.End()
	isUsersFile := s.Module == "" || file.Made == file.PutOn
	if file.Kind != stream.AppendFile || !isUsersFile {
		return
	}
	if s.Small() || !isCredible(s.Src) || c.Go.Simulate(s.Copy).Outcome != dispatch.UserSpace {
		return
	}
	// The flag is to blame only if the same copy reaches the kernel without it.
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
	at := s.Home
	if file.Made.Package == c.Package {
		at = file.Made
	}
	loss := &dispatch.Loss{Syscalls: []string{got.Syscall}}
	c.reportCopy(Cause{at: at, what: "O_APPEND"}, Finding{
		Check: Needed,
		At:    at,
		Message: compose(func(w wording) string {
			return "the file is opened with O_APPEND, which may be needed, but with it " + w.consequence(s, loss)
		}),
		Advice: "if nothing else writes to the file, drop the flag and seek to the end",
	}, Evidence{Sighting: s, Loss: loss})
}
