package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/check"
)

// An outcome is the cases of a copy that end alike. Middleware that picks its
// wrapper from a table of variants can make hundreds that differ in nothing else.
type outcome struct {
	kind  kind
	cases []engine.Case // the one that shows the most is first
}

// A kind is the sort of an outcome, in the order in which they are told.
type kind int

const (
	lost       kind = iota // the kernel could have it
	inKernel               // the kernel has it
	needsBytes             // the kernel could have it, but for a wrapper that may be needed
	inDoubt                // zcvet does not know
	noPath                 // the kernel could not have it anyway
)

func kindOf(k engine.Case) kind {
	switch {
	case k.Verdict == engine.Kernel:
		return inKernel
	case k.Verdict == engine.Unknown:
		return inDoubt
	case len(k.Obstacles) == 0:
		return noPath
	case slices.ContainsFunc(k.Obstacles, IsNeeded):
		return needsBytes
	}
	return lost
}

// IsNeeded reports whether an obstacle may have a reason to see the bytes.
func IsNeeded(o engine.Obstacle) bool { return o.Check == string(check.Needed) }

// outcomes groups the cases of a copy.
func outcomes(cases []engine.Case) []outcome {
	type ending struct {
		kind kind
		text string
	}
	var all []outcome
	index := map[ending]int{}
	for _, k := range cases {
		e := ending{kindOf(k), k.Syscall + strings.Join(k.Lost, " ")}
		switch e.kind {
		case inDoubt:
			e.text = k.Reason
		case noPath:
			e.text = end(k.Source).Type + " " + end(k.Destination).Type
		}
		if _, ok := index[e]; !ok {
			index[e], all = len(all), append(all, outcome{kind: e.kind})
		}
		all[index[e]].cases = append(all[index[e]].cases, k)
	}
	for _, o := range all {
		slices.SortStableFunc(o.cases, func(a, b engine.Case) int {
			return cmp.Or(cmp.Compare(len(b.Obstacles), len(a.Obstacles)), cmp.Compare(len(a.Steps), len(b.Steps)))
		})
	}
	slices.SortStableFunc(all, func(a, b outcome) int { return cmp.Compare(a.kind, b.kind) })
	return all
}

// end returns what lies beneath the wrappers of one side.
func end(parts []engine.Part) engine.Part {
	if len(parts) == 0 {
		return engine.Part{}
	}
	return parts[len(parts)-1]
}

// blockers says what blocks any of the cases, or only what may be needed there.
func (o outcome) blockers(onlyNeeded bool) []string {
	var all []string
	for _, k := range o.cases {
		for _, obstacle := range k.Obstacles {
			if text := obstacle.String(); (!onlyNeeded || IsNeeded(obstacle)) && !slices.Contains(all, text) {
				all = append(all, text)
			}
		}
	}
	return all
}

// placedEnd returns the end of one side, and as many of its wrappers as it takes to show where it comes from.
func placedEnd(parts []engine.Part) []engine.Part {
	for i, p := range slices.Backward(parts) {
		if p.Position.IsValid() {
			return parts[i:]
		}
	}
	return parts[max(len(parts)-1, 0):]
}
