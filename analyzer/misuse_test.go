package analyzer_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/zcvet/zcvet/analyzer"
)

const misuseDir = "testdata/misuse"

// TestMisuse holds the checks on hand-written copies to the "// want" comments.
func TestMisuse(t *testing.T) {
	t.Setenv("GOOS", "linux")
	dir, err := filepath.Abs(misuseDir)
	require.NoError(t, err)
	a := withCategories()
	require.NoError(t, a.Flags.Set("checks", "syscall,blocking,buffer,overwrite,readall,hijack,needed"))
	results := analysistest.Run(t, dir, a, ".")

	syscalls := map[string]string{}
	for _, c := range results[0].Action.Result.(*analyzer.Result).Copies {
		syscalls[c.Call] = c.Cases[0].Syscall
	}
	assert.Subset(t, syscalls, map[string]string{"syscall.Sendfile": "sendfile", "unix.Splice": "splice", "unix.CopyFileRange": "copy_file_range"})
}

// TestMisuseDoesHarm runs the reported functions, under the tests beside them.
func TestMisuseDoesHarm(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	out, err := goTest(t, misuseDir)
	assert.NoError(t, err, out)
}

func goTest(t *testing.T, dir string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-vet=off", "-trimpath", ".")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=")
	out, err := cmd.CombinedOutput()
	return string(out), err
}
