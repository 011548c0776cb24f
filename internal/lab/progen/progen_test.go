package progen

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// That the programs build and run is tested in package conformance.

func TestRandomIsRepeatable(t *testing.T) {
	for seed := range uint64(20) {
		first, err := Random(seed).Files("m", "p")
		require.NoError(t, err)
		second, err := Random(seed).Files("m", "p")
		require.NoError(t, err)
		assert.Equal(t, first, second)
		assert.Contains(t, string(first[MainFile]), Mark)
	}
}

func TestRandomUsesTheWholeCatalogue(t *testing.T) {
	var sources, destinations, others []string
	names := func(steps ...Step) (all []string) {
		for _, step := range steps {
			all = append(all, step.Name)
		}
		return all
	}
	for seed := range uint64(3000) {
		p := Random(seed)
		sources = append(sources, names(p.Source...)...)
		destinations = append(destinations, names(p.Destination...)...)
		others = append(others, p.Copier, p.Site.Name)
	}
	check := func(used []string, catalogues ...[]part) {
		for _, p := range slices.Concat(catalogues...) {
			assert.Equal(t, p.weight > 0, slices.Contains(used, p.name), p.name)
		}
	}
	check(sources, ends[reading], wrappers[reading])
	check(destinations, ends[writing], wrappers[writing], routes)
	check(others, sites)
	for _, c := range copiers {
		assert.True(t, slices.Contains(others, c.name), c.name)
	}
}

func TestPartsThatDoNotFit(t *testing.T) {
	for want, p := range map[string]Program{
		"no part is named":           {Source: Stack("tape"), Destination: Stack("TCP")},
		"SectionReader does not fit": {Source: Stack("TCP", "SectionReader"), Destination: Stack("TCP")},
		"both ends wait":             {Source: Stack("accepted TCP"), Destination: Stack("response")},
		"ReadFrom does not fit":      {Source: Stack("file"), Destination: Stack("Unix"), Copier: "ReadFrom"},
	} {
		_, err := p.Files("m", "p")
		assert.ErrorContains(t, err, want)
	}
}

func TestSimplerEndsAtThePlainestProgram(t *testing.T) {
	for seed := range uint64(50) {
		p := Random(seed)
		for round := 0; len(p.Simpler()) > 0; round++ {
			require.Less(t, round, 100, "seed %d", seed)
			simpler := p.Simpler()
			p = simpler[len(simpler)-1] // the most timid change
		}
		assert.Equal(t, Stack("file"), p.Source, "seed %d", seed)
		assert.Len(t, p.Destination, 1, "seed %d", seed)
		assert.Equal(t, Step{Name: inline}, p.Site, "seed %d", seed)
	}
}
