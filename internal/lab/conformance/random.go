package conformance

import (
	"context"
	"fmt"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/progen"
)

// A Campaign checks the programs of consecutive seeds.
type Campaign struct {
	Target    Target
	FirstSeed uint64
	Count     int

	MaxShrunk     int         // how many failures to shrink; the rest are only counted
	ShrinkUnknown bool        // treat a program without a verdict as one to shrink
	Progress      func(Tally) // if not nil, is called after each batch
}

// batchSize bounds the memory that one link and one analysis take.
const batchSize = 500

// Run returns a result for each seed, and the first failures as minimal programs.
func (c Campaign) Run(ctx context.Context) ([]Result, []Failure, error) {
	check := func(ctx context.Context, programs []progen.Program) ([]Result, error) {
		return Generated(ctx, c.Target, programs)
	}
	var results []Result
	for len(results) < c.Count {
		programs := make([]progen.Program, min(batchSize, c.Count-len(results)))
		for i := range programs {
			programs[i] = progen.Random(c.FirstSeed + uint64(len(results)+i))
		}
		batch, err := check(ctx, programs)
		if err != nil {
			return nil, nil, err
		}
		results = append(results, batch...)
		if c.Progress != nil {
			c.Progress(Count(results))
		}
	}

	var faulty, unknown []Failure
	for i, r := range results {
		seed := c.FirstSeed + uint64(i)
		results[i].Name = fmt.Sprintf("seed %d, %s", seed, r.Name)
		if len(r.Faults) > 0 {
			faulty = append(faulty, Failure{seed, progen.Random(seed), r})
		} else if r.Verdict == engine.Unknown && c.ShrinkUnknown {
			unknown = append(unknown, Failure{seed, progen.Random(seed), r})
		}
	}
	failures := append(faulty, unknown...)
	failures, err := Shrink(ctx, check, failures[:min(len(failures), max(c.MaxShrunk, 0))])
	return results, failures, err
}
