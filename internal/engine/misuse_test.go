package engine_test

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
)

const misuseDir = "testdata/misuse"

// TestMisuse holds the checks on hand-written copies to the "// want" comments.
func TestMisuse(t *testing.T) {
	pkgs := load(t, misuseDir, []string{"GOOS=linux"}, ".")
	results := run(t, engine.New(engine.Options{Checks: "all,-hidden,-loop,-chunked,-bypass,-upstream,-possible"}), pkgs).Roots
	assertWanted(t, pkgs, findingsOf(t, results))

	syscalls := map[string]string{}
	for _, c := range results[0].Result.(*engine.Result).Copies {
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

// TestMisuseFixesEndTheHarm expects just those tests to fail whose functions have a fix.
func TestMisuseFixesEndTheHarm(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(misuseDir)))
	pkgs := load(t, dir, nil, ".")
	fixer := engine.New(engine.Options{Checks: "syscall,buffer", UnsafeFixes: true})
	for _, f := range slices.Backward(analyze(t, fixer, pkgs)) {
		for _, fix := range f.SuggestedFixes {
			text, err := os.ReadFile(f.at.Filename)
			require.NoError(t, err)
			for _, edit := range slices.Backward(fix.TextEdits) {
				file := pkgs[0].Fset.File(edit.Pos)
				text = slices.Replace(text, file.Offset(edit.Pos), file.Offset(edit.End), edit.NewText...)
			}
			require.NoError(t, os.WriteFile(f.at.Filename, text, 0o644))
		}
	}
	out, _ := goTest(t, dir)
	assert.Equal(t, []string{"FAIL: TestOffsetSkipsHalf", "FAIL: TestEmptyBufferPanics", "FAIL: TestEmptyPooledBufferPanics"},
		regexp.MustCompile(`FAIL: \w+`).FindAllString(out, -1), out)
	assert.Contains(t, out, "<nil> 1048576", "the whole file arrives")
}

func goTest(t *testing.T, dir string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-vet=off", "-trimpath", ".")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=")
	out, err := cmd.CombinedOutput()
	return string(out), err
}
