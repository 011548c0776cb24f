package pins_test

import (
	"flag"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/lab/progen"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

var seeds = flag.Int("seeds", 135, "how many programs with a detour to generate; 135 take each detour once")

// TestDetours demands that no generated program is called kernel, when a detour has put a wrapper on its stream.
func TestDetours(t *testing.T) {
	m, err := rig.Create(t.TempDir(), "detours")
	require.NoError(t, err)
	require.NoError(t, m.AddZeroCopy())
	m.PayloadSize = 256 << 10
	files := map[string][]byte{"go.mod": []byte("module detours\n\ngo 1.23\n")}
	programs, names := map[string]progen.Program{}, []string{}
	for seed := range *seeds {
		name := fmt.Sprint("p", seed)
		programs[name], names = progen.Deceptive(uint64(seed)), append(names, name)
		sources, err := programs[name].Files(m.Path, name)
		require.NoError(t, err)
		for file, text := range sources {
			files[path.Join(name, file)] = text
		}
	}
	require.NoError(t, m.Write(files))

	marked := 0
	for _, root := range analyze(t, m) {
		name := strings.TrimPrefix(root.Package.PkgPath, m.Path+"/")
		lines := strings.Split(string(files[path.Join(name, progen.MainFile)]), "\n")
		for _, c := range root.Result.(*engine.Result).Copies {
			from, to := root.Package.Fset.Position(c.Pos).Line, root.Package.Fset.Position(c.End).Line
			isMarked := func(line string) bool { return strings.HasSuffix(line, progen.Mark) }
			if slices.Contains(names, name) && slices.ContainsFunc(lines[from-1:to], isMarked) {
				marked++
				assert.NotEqual(t, engine.Kernel, c.Verdict, "%s: %v", name, programs[name])
			}
		}
	}
	assert.Greater(t, marked, len(names)/2)

	t.Run("run", func(t *testing.T) {
		if testing.Short() {
			t.Skip("compiles every program")
		}
		observetest.NeedTracing(t)
		outcomes, err := m.Run(t.Context(), names)
		require.NoError(t, err)
		for name, o := range outcomes {
			assert.NoError(t, o.Err, "%s: %v", name, programs[name])
			assert.Equal(t, observe.None, o.Carrier, "%s: %v", name, programs[name])
		}
	})
}
