package fix_test

import (
	"flag"
	"fmt"
	"go/format"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var seeds = flag.Int("seeds", 500, "the number of random copies")

// A safe fix changes who moves the bytes, and nothing else: not a count, a flag or an error.
func TestSafeFixesChangeNoResult(t *testing.T) {
	t.Parallel()
	root := newModule(t)
	write(t, filepath.Join(root, "main.go"), []byte(randomMain))
	payload := make([]byte, 700_123)
	_, _ = rand.NewChaCha8([32]byte{}).Read(payload)
	write(t, filepath.Join(root, "in"), payload)
	fileOf := func(seed int) string { return filepath.Join(root, fmt.Sprintf("copy%d.go", seed)) }
	for seed := range *seeds {
		source, err := format.Source([]byte(randomCopy(uint64(seed))))
		require.NoError(t, err, randomCopy(uint64(seed)))
		write(t, fileOf(seed), source)
	}
	before := runMain(t, root)

	action := analyze(t, root)["m"][0]
	var edits []edit
	for _, repair := range mend(t, action, root) {
		edits = append(edits, editsOf(action, repair.Safe)...)
	}
	fixed := apply(t, edits)
	require.Greater(t, len(fixed), *seeds/10, "too few copies have a safe fix for this test to show much")
	for name, text := range fixed {
		write(t, name, text)
	}
	for seed, after := range runMain(t, root) {
		assert.Equal(t, before[seed], after, "%s", fixed[fileOf(seed)])
	}
}

// runMain returns the lines that the program in a folder prints.
func runMain(t *testing.T, dir string) []string {
	cmd := exec.Command("go", "run", "-gcflags=-N -l", ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOFLAGS=")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	require.Len(t, lines, *seeds)
	return lines
}
