package recipes

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/analyzer"
	"github.com/zcvet/zcvet/internal/lab/loader"
	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

const (
	module      = "../../../testdata/recipes"
	payloadSize = 4 << 20
)

var env = append(os.Environ(), "GOWORK=off", "GOFLAGS=-buildvcs=false", "CGO_ENABLED=0")

func readText(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestTheManualShowsTestedCode(t *testing.T) {
	var tested strings.Builder
	require.NoError(t, filepath.WalkDir(module, func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".go" {
			tested.WriteString(readText(t, name))
		}
		return err
	}))
	for _, page := range []string{"recipes.md", "zerocopy.md"} {
		blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(readText(t, "../../../docs/"+page), -1)
		require.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			assert.True(t, strings.Contains(tested.String(), block[1]), "%s has code that is not in %s:\n%s", page, module, block[1])
		}
	}
}

// TestBehaviourAndSystemCalls runs the module's tests. Then it runs each subtest that is
// named "CALL,…" by itself, and checks that this call moves the payload.
func TestBehaviourAndSystemCalls(t *testing.T) {
	observetest.NeedTracing(t)
	binary := filepath.Join(t.TempDir(), "recipes.test")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-w", "-o", binary)
	build.Dir, build.Env = module, env
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	out, err = exec.CommandContext(t.Context(), binary, "-test.v").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NotContains(t, string(out), "--- SKIP")

	subtests := regexp.MustCompile(`--- PASS: (\w+)/((\w+),\S+)`).FindAllStringSubmatch(string(out), -1)
	require.NotEmpty(t, subtests)
	for _, match := range subtests {
		test, subtest, call := match[1], match[2], match[3]
		report, err := observe.Run(exec.CommandContext(t.Context(), binary, "-test.run=^"+test+"$/^"+subtest+"$"), observe.ZeroCopy)
		assert.NoError(t, err, subtest)
		assert.Equal(t, call, report.Carrier(payloadSize), "%s/%s", test, subtest)
	}
}

func TestNoRecipeHasAFinding(t *testing.T) {
	pkgs, err := loader.Load(packages.Config{Dir: module, Env: []string{"GOOS=linux"}}, "./...")
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(pkgs))
	graph, err := checker.Analyze([]*analysis.Analyzer{analyzer.Analyzer}, pkgs, nil)
	require.NoError(t, err)
	for _, root := range graph.Roots {
		require.NoError(t, root.Err)
		for _, d := range root.Diagnostics {
			t.Errorf("%s: %s: %s", root.Package.Fset.Position(d.Pos), d.Category, d.Message)
		}
	}
}
