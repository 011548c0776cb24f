package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

// TestGoldenFixes applies the fixes to the golden programs. Those with a fix label must get that kind,
// and must then do what they did before, on a kernel path. So must all that get a safe fix.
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
		o := opinions[name]
		require.NoError(t, o.err, name)
		switch safe := len(o.fixes[inModule]) > 0; label.Fix {
		case "yes":
			assert.True(t, safe, "%s has no safe fix", name)
		case "unsafe":
			assert.True(t, !safe && len(o.fixes[unsafe]) > 0, "%s must have just an unsafe fix", name)
		default:
			o.fixes[unsafe] = o.fixes[inModule]
		}
		if len(o.fixes[inFile])+len(o.fixes[unsafe]) > 0 {
			changed = append(changed, name)
		}
	}
	outcomes, err := m.Run(t.Context(), changed)
	require.NoError(t, err)
	trials, results := make([]trial, len(changed)), make([]Result, len(changed))
	for i, name := range changed {
		trials[i] = trial{name: name, Outcome: outcomes[name], opinion: opinions[name]}
		assert.NoError(t, outcomes[name].Err, name)
	}
	require.NoError(t, checkFixes(t.Context(), m, trials, results))
	for i, r := range results {
		assert.Empty(t, r.Faults, changed[i])
	}

	for _, name := range changed {
		require.NoError(t, applyEdits(opinions[name].edits(unsafe), map[string][]byte{}))
	}
	again, err := analyze(t.Context(), m, "", changed)
	require.NoError(t, err)
	for _, name := range changed {
		assert.NoError(t, again[name].err, name)
		assert.Empty(t, again[name].fixMessages(inModule), "a second run changes %s", name)
		for _, d := range again[name].Findings {
			assert.NotEqual(t, "bypass", d.Category, "%s: %s", name, d.Message)
		}
	}
}
