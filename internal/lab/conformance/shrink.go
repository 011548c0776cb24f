package conformance

import (
	"context"
	"fmt"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/progen"
)

// A Failure is a generated program with a fault, or without a verdict.
type Failure struct {
	Seed    uint64 // of the program that it was shrunk from
	Program progen.Program
	Result  Result
}

func (f Failure) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "seed %d: %v\n", f.Seed, f.Program)
	for _, fault := range f.Result.Faults {
		fmt.Fprintln(&b, fault)
	}
	if len(f.Result.Faults) == 0 {
		fmt.Fprintln(&b, Fault{Undecided, f.Result.Reason})
	}
	return b.String() + Listing(f.Program)
}

// recursIn reports whether r fails in the same way as f.
func (f Failure) recursIn(r Result) bool {
	if len(f.Result.Faults) == 0 {
		return len(r.Faults) == 0 && r.Verdict == engine.Unknown
	}
	return r.Has(f.Result.Faults[0].Kind)
}

// A Checker gives a result for each program, as [Generated] does.
type Checker func(context.Context, []progen.Program) ([]Result, error)

// Shrink simplifies each failure until no one change keeps it failing in the
// same way, and drops those that end as the same program. All go in step,
// since one call of check costs about the same for one program as for fifty.
func Shrink(ctx context.Context, check Checker, failures []Failure) ([]Failure, error) {
	known := map[string]Result{}
	for {
		failures = distinct(failures)
		var untried []progen.Program
		for _, f := range failures {
			for _, p := range f.Program.Simpler() {
				if _, ok := known[p.String()]; !ok {
					known[p.String()], untried = Result{}, append(untried, p)
				}
			}
		}
		if len(untried) > 0 {
			results, err := check(ctx, untried)
			if err != nil {
				return nil, err
			}
			for i, p := range untried {
				known[p.String()] = results[i]
			}
		}
		shrunk := false
		for i, f := range failures {
			for _, p := range f.Program.Simpler() {
				if r := known[p.String()]; f.recursIn(r) {
					failures[i], shrunk = Failure{f.Seed, p, r}, true
					break
				}
			}
		}
		if !shrunk {
			return failures, nil
		}
	}
}

func distinct(failures []Failure) []Failure {
	var kept []Failure
	seen := map[string]bool{}
	for _, f := range failures {
		if key := f.Program.String(); !seen[key] {
			seen[key], kept = true, append(kept, f)
		}
	}
	return kept
}
