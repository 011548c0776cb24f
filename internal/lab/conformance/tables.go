package conformance

import (
	"context"
	"regexp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/progen"
)

// Tables checks that the dispatch tables, the kernel and zcvet all agree on
// each cell whose description matches only.
func Tables(ctx context.Context, target Target, only *regexp.Regexp) ([]Result, error) {
	release, err := target.release(ctx)
	if err != nil {
		return nil, err
	}
	cells := slices.DeleteFunc(cells(release), func(c cell) bool { return !only.MatchString(c.program.String()) })
	programs := make([]progen.Program, len(cells))
	for i, c := range cells {
		programs[i] = c.program
	}
	results, err := checkPrograms(ctx, target, programs, false)
	if err != nil {
		return nil, err
	}
	for i, c := range cells {
		r := &results[i]
		if r.Has(Broken) || r.Has(Crashed) {
			continue
		}
		if r.Carrier != c.carrier {
			r.fault(Mislabelled, "the table says %s, but the kernel used %s", c.carrier, r.Carrier)
		}
		if r.Verdict == engine.Unknown {
			r.fault(Undecided, "%s", r.Reason)
		}
	}
	return results, nil
}
