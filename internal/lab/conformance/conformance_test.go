package conformance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

var everything = regexp.MustCompile("")

func goldenModule(t *testing.T) rig.Module {
	m, err := rig.Open("../../../testdata/golden")
	require.NoError(t, err)
	return m
}

func assertNoFaults(t *testing.T, results []Result) Tally {
	t.Helper()
	for _, r := range results {
		for _, fault := range r.Faults {
			t.Errorf("%s: %v", r.Name, fault)
		}
	}
	tally := Count(results)
	t.Log(tally)
	// An analyzer that never decided would be contradicted by nothing.
	assert.Greater(t, tally.Kernel, tally.Programs/5)
	assert.Greater(t, tally.UserSpace, tally.Programs/5)
	return tally
}

func TestGolden(t *testing.T) {
	observetest.NeedTracing(t)
	results, err := Golden(t.Context(), Target{}, goldenModule(t), everything)
	require.NoError(t, err)
	assertNoFaults(t, results)
}

func TestTables(t *testing.T) {
	observetest.NeedTracing(t)
	results, err := Tables(t.Context(), Target{}, everything)
	require.NoError(t, err)
	assertNoFaults(t, results)
}

func TestGenerated(t *testing.T) {
	observetest.NeedTracing(t)
	results, failures, err := Campaign{FirstSeed: 1, Count: 200, MaxShrunk: 3}.Run(t.Context())
	require.NoError(t, err)
	tally := assertNoFaults(t, results)
	assert.LessOrEqual(t, tally.UnknownPercent(), float64(MaxUnknownPercent))
	assert.Greater(t, tally.Fixed, tally.Unsafe)
	assert.Positive(t, tally.Unsafe)
	for _, f := range failures {
		t.Logf("to repeat: go run ./internal/lab/cmd/conform random -n 1 -seed %d\n%v", f.Seed, f)
	}
}

func TestTablesAreWellFormed(t *testing.T) {
	for _, table := range tables {
		for _, row := range table.rows {
			require.Len(t, strings.Fields(row.entries), len(table.columns), row.entries)
		}
	}
	for _, c := range cells("go1.26") {
		assert.NotEmpty(t, c.carrier, "%v", c.program)
	}
}
