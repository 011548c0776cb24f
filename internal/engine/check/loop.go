package check

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Loop is the name of the check.
const Loop Name = "loop"

func init() {
	Register(Check{
		Name:    Loop,
		Summary: "a Read and Write loop does only what io.Copy would give to the kernel",
		Default: true,
		Order:   20,

		eachLoss: (*checker).loop,
	})
}

// loop reports a loop that io.Copy would hand to the kernel. A dependency's loop is for upstream.
func (c *checker) loop(s *stream.Sighting, loss *dispatch.Loss) {
	if s.Module != "" || !c.isNeedlessLoop(s, loss) {
		return
	}
	does := "does only what io.Copy does"
	switch s.Pump.Use {
	case stream.Counts:
		does = "only copies and keeps count"
	case stream.Renews, stream.Rarely:
		does = "only copies, and " + s.Pump.Why
	}
	c.reportCopy(Cause{at: s.At}, Finding{
		Check: Loop,
		At:    s.At,
		Message: compose(func(w wording) string {
			return fmt.Sprintf("this loop %s, but cannot use %s%s", does, syscalls(loss), w.conditions(s.Copy))
		}),
		Advice: loopAdvice(s.Pump),
	}, Evidence{Sighting: s, Loss: loss})
}

func loopAdvice(loop stream.Layer) string {
	switch {
	case loop.Positional:
		return "if nothing else uses the files' offsets, seek to the start of the range and call io.CopyN"
	case loop.Bounded && loop.Use <= stream.Counts:
		return "call io.CopyN, and check what the loop does when the source ends early"
	case loop.Use == stream.Counts:
		return "call io.Copy and take its count or, if that must be live, end the body with zerocopy.Move"
	case loop.Use == stream.Renews:
		return "end its body with a call of zerocopy.Move"
	case loop.Use == stream.Rarely:
		return "call io.Copy when it is not set"
	}
	return "end its body with zerocopy.Move or, if the size of each Write and the form of each error are of no account, call io.Copy"
}

// isNeedlessLoop reports whether a copy is a loop that io.Copy could stand in for.
func (c *checker) isNeedlessLoop(s *stream.Sighting, loss *dispatch.Loss) bool {
	if s.Op != stream.Loop || loss.Needed || !hasCredibleEnd(s.Copy) {
		return false
	}
	// A loop may be there so that a wrapper's Read or Write is not passed over.
	return !slices.ContainsFunc(c.Go.Simulate(stream.Copy{Dst: s.Dst, Src: s.Src}).Skips, LeavesUndone)
}
