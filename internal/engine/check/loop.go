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

// loop reports a loop that io.Copy would hand to the kernel.
func (c *checker) loop(s *stream.Sighting, loss *dispatch.Loss) {
	if s.Module != "" || !c.isNeedlessLoop(s, loss) {
		return
	}
	does, advice := "does only what io.Copy does", "end its body with zerocopy.Move or, if the size of each Write and the form of each error are of no account, call io.Copy"
	switch s.Pump.Use {
	case stream.Counts:
		does, advice = "only copies and keeps count", "call io.Copy and take its count or, if that must be live, end the body with zerocopy.Move"
	case stream.Renews:
		does, advice = "only copies, and "+s.Pump.Why, "end its body with a call of zerocopy.Move"
	case stream.Rarely:
		does, advice = "only copies, and "+s.Pump.Why, "call io.Copy when it is not set"
	}
	switch {
	case s.Pump.Positional:
		advice = "if nothing else uses the files' offsets, seek to the start of the range and call io.CopyN"
	case s.Pump.Bounded && s.Pump.Use <= stream.Counts:
		advice = "call io.CopyN, and check what the loop does when the source ends early"
	}
	c.reportCopy(Cause{at: s.At}, Finding{
		Check: Loop,
		At:    s.At,
		Message: compose(func(w wording) string {
			return fmt.Sprintf("this loop %s, but cannot use %s%s", does, syscalls(loss), w.conditions(s.Copy))
		}),
		Advice: advice,
	}, Evidence{Sighting: s, Loss: loss})
}

// isNeedlessLoop reports whether a copy is a loop that io.Copy could stand in for.
func (c *checker) isNeedlessLoop(s *stream.Sighting, loss *dispatch.Loss) bool {
	hasCredibleEnd := isCredible(s.Src) || isCredible(s.Dst)
	if s.Op != stream.Loop || loss.Needed || !hasCredibleEnd {
		return false
	}
	// A loop may be there so that a wrapper's Read or Write is not passed over.
	return !slices.ContainsFunc(c.Go.Simulate(stream.Copy{Dst: s.Dst, Src: s.Src}).Skips, LeavesUndone)
}
