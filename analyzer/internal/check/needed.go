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
