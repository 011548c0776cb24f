package check

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Judge returns the verdict on a sighting, with its steps if explain is set. A loss that is only possible is unknown.
func Judge(v dispatch.Version, s *stream.Sighting, explain bool) dispatch.Verdict {
	judge := v.Simulate
	if explain {
		judge = v.Explain
	}
	got := judge(s.Copy)
	switch {
	case s.Undecided:
		got.Outcome, got.Syscall, got.Reason = dispatch.Unknown, "", "these ends may meet here, but no run confirms or refutes it"
	case s.Strict && got.Outcome == dispatch.UserSpace:
		got.Outcome, got.Reason = dispatch.Unknown, "zcvet cannot rule out that "+possibleCause(v, s.Copy, got)
	}
	if explain && s.OwnBuffer && v.HandsOver(s.Copy) {
		got.Steps = append(got.Steps, "The buffer that io.CopyBuffer was given goes unused, since a method took over the copy.")
	}
	return got
}

// possibleCause says what would keep a copy in user space, if a strict run is right that its ends meet.
func possibleCause(v dispatch.Version, c stream.Copy, got dispatch.Verdict) string {
	if loss := v.Blame(c); loss != nil && len(loss.Blockers) > 0 && loss.Blockers[0].Layer.Made.IsValid() {
		wrapper := loss.Blockers[0].Layer
		return fmt.Sprintf("%s (%s) reaches it", wrapper.Name, wrapper.Made)
	}
	return got.Reason
}

// Cases returns the sightings that the verdict on each copy rests on. Those are the confirmed ones, and
// for a copy that they would call kernel, the first possible one that it is not.
func Cases(v dispatch.Version, confirmed, possible []*stream.Sighting) []*stream.Sighting {
	isKernel := func(s *stream.Sighting) bool { return Judge(v, s, false).Outcome == dispatch.Kernel }
	unopposed := map[stream.Site]bool{} // by Local: no case so far stands against the verdict kernel
	for _, s := range confirmed {
		if was, seen := unopposed[s.Local]; !s.Trial && (was || !seen) {
			unopposed[s.Local] = s.Superseded || isKernel(s)
		}
	}
	var against []*stream.Sighting
	proof := map[stream.Site]*stream.Sighting{}
	for _, s := range possible {
		switch {
		case s.Trial || !unopposed[s.Local]:
		case isKernel(s):
			proof[s.Local] = s
		default:
			against, unopposed[s.Local] = append(against, s), false
		}
	}
	// A case that was cut short gives way to one of the strict runs', if they all reach the kernel.
	all := slices.Concat(confirmed, against)
	for i, s := range all {
		if s.Superseded && unopposed[s.Local] && proof[s.Local] != nil {
			all[i] = proof[s.Local]
		}
	}
	return all
}
