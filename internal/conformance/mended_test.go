package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/observe/observetest"
)

// TestGoldenFixes applies every fix to the golden programs. Those labelled fix=yes must
// change, and all that change must do what they did before, on a kernel path.
func TestGoldenFixes(t *testing.T) {
	observetest.NeedTracing(t)
	m, err := goldenModule(t).Copy(t.TempDir())
	require.NoError(t, err)
	names, err := m.Programs()
	require.NoError(t, err)
	opinions, err := analyze(t.Context(), m, "", names)
	require.NoError(t, err)

	var changed []string
	for _, name := range names {
		label, err := ReadLabel(m, name)
		require.NoError(t, err)
		if len(opinions[name].edits()) > 0 {
			changed = append(changed, name)
		} else {
			assert.False(t, label.Fix, "%s has no fix", name)
		}
	}
	outcomes, err := m.Run(t.Context(), changed)
	require.NoError(t, err)
	trials, results := make([]trial, len(changed)), make([]Result, len(changed))
	for i, name := range changed {
		trials[i] = trial{name, outcomes[name], opinions[name]}
		assert.NoError(t, outcomes[name].Err, name)
	}
	require.NoError(t, checkFixes(t.Context(), m, trials, results))
	for i, r := range results {
		assert.Empty(t, r.Faults, changed[i])
	}

	again, err := analyze(t.Context(), m, "", changed)
	require.NoError(t, err)
	for _, name := range changed {
		assert.NoError(t, again[name].err, name)
		assert.Empty(t, again[name].fixMessages(), "a second run changes %s", name)
	}
}
