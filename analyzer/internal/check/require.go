package check

import (
	"fmt"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// require reports the copies under a //zcvet:require that are not judged
// kernel, and the directives that cover none.
func (c *checker) require() {
	type covered struct{ directive, at stream.Site }
	type place struct {
		file   string
		offset int
	}
	used := map[place]bool{}
	failsAlone := map[covered]bool{}
	// A copy that fails whatever its callers pass is reported once, where it is.
	for _, alone := range []bool{true, false} {
		for _, s := range c.Sightings {
			for _, q := range s.Required {
				used[place{q.Directive.File, q.Directive.Offset}] = true
				key, at := covered{q.Directive, s.At}, q.Blame
				if alone == at.IsValid() || !alone && (s.Trial || failsAlone[key]) {
					continue
				}
				got := Judge(c.Go, s, false)
				// What a parameter holds is for each caller to show.
				if got.Outcome == dispatch.Kernel || alone && got.Outcome == dispatch.Unknown && c.hasCaller(q.Directive, s.At) {
					continue
				}
				if alone {
					failsAlone[key], at = true, s.Local
				}
				c.report(Cause{at: at}, Finding{
					Check:   Require,
					At:      at,
					Message: fmt.Sprintf("a kernel copy is required (%s), but %s", q.Directive, c.shortfall(s, got)),
				})
			}
		}
	}
	for _, at := range c.Requires {
		if !used[place{at.File, at.Offset}] {
			c.report(Cause{at: at}, Finding{Check: Require, At: at, Message: "this //zcvet:require covers no copy"})
		}
	}
}

func (c *checker) hasCaller(directive, at stream.Site) bool {
	for _, s := range c.Sightings {
		for _, q := range s.Required {
			if q.Directive == directive && s.At == at && q.Blame.IsValid() && !s.Trial {
				return true
			}
		}
	}
	return false
}

func (c *checker) shortfall(s *stream.Sighting, got dispatch.Verdict) string {
	call := fmt.Sprintf("%s (%s)", s.Call, s.At)
	if got.Outcome == dispatch.Unknown {
		return fmt.Sprintf("what %s does is unknown: %s", call, got.Reason)
	}
	if blockers := Blockers(c.Go, s.Copy); len(blockers) > 0 {
		got.Reason = strings.Join(blockers, ", and ")
	}
	return fmt.Sprintf("%s runs in user space: %s", call, got.Reason)
}

// Judge returns the verdict on a sighting, with its steps if explain is set. One that is undecided is unknown.
func Judge(v dispatch.Version, s *stream.Sighting, explain bool) dispatch.Verdict {
	judge := v.Simulate
	if explain {
		judge = v.Explain
	}
	got := judge(s.Copy)
	if s.Undecided {
		got.Outcome, got.Syscall, got.Reason = dispatch.Unknown, "", "these ends may meet here, but no run confirms or refutes it"
	}
	return got
}
