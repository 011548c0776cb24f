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
	repairs := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(readText(t, "../../../docs/recipes.md"), -1)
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
