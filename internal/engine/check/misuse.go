package check

import "github.com/zcvet/zcvet/internal/engine/stream"

// Trusts reports whether a sighting is sure enough to bear a finding of package misuse.
func (c Config) Trusts(s *stream.Sighting) bool {
	return isCredible(s.Src) && isCredible(s.Dst) && (!c.AssumeTLS || !isServed(s.Copy)) && (!c.Proven || openEnds(s.Copy) == 0)
}
