package check

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// loop reports a loop that io.Copy would hand to the kernel.
func (c *checker) loop(s *stream.Sighting, loss *dispatch.Loss) {
	isSlow := func(s *stream.Sighting, loss *dispatch.Loss) bool {
		return s.Op == stream.Loop && !loss.Needed && (isCredible(s.Src) || isCredible(s.Dst))
	}
	if !isSlow(s, loss) || c.reportedThere(s, isSlow) {
		return
	}
	// A loop may be there so that a wrapper's Read or Write is not passed over.
	skips := c.Go.Simulate(stream.Copy{Dst: s.Dst, Src: s.Src}).Skips
	if slices.ContainsFunc(skips, func(skip dispatch.Skip) bool { return skipped(skip) != "" }) {
		return
	}
	if s.Module != "" {
		c.upstream(s, loss, "a loop of Read and Write calls stands in for io.Copy", nil)
		return
	}
	loop := "this loop"
	if s.At != s.Local {
		loop = fmt.Sprintf("the loop in %s (%s)", s.Callee.Display, s.At)
	}
	c.addEvidence(c.report(cause{at: s.Local}, Finding{
		Check:   Loop,
		At:      s.Local,
		Message: fmt.Sprintf("%s does only what io.Copy does, but cannot use %s%s", loop, syscalls(loss), conditions(s.Copy)),
		Advice:  "call io.Copy, and check what the loop does at io.EOF and on each error",
	}), Evidence{Sighting: s, Loss: loss})
}
