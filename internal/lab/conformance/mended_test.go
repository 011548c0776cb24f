package conformance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/lab/rig"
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

// TestRepairsByHand checks that each repair in the manual is part of a golden program that takes a kernel path.
func TestRepairsByHand(t *testing.T) {
	m := goldenModule(t)
	names, err := m.Programs()
	require.NoError(t, err)
	var programs strings.Builder
	for _, name := range names {
		label, err := ReadLabel(m, name)
		require.NoError(t, err)
		if strings.HasPrefix(name, "fixes/by_hand_") && label.Kernel != observe.None {
			programs.WriteString(readText(t, filepath.Join(m.Dir, name, rig.MainFile)))
		}
	}
	repairs := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(readText(t, "../../../docs/fixes.md"), -1)
	require.NotEmpty(t, repairs)
	for _, repair := range repairs {
		assert.True(t, strings.Contains(programs.String(), repair[1]), "no golden program has\n%s", repair[1])
	}
}

func readText(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
