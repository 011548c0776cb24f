package analyzer_test

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/analyzer"
	"github.com/zcvet/zcvet/internal/lab/vetjson"
)

// TestGolden holds the findings to the "// want" comments, which are matched
// against "CATEGORY: MESSAGE". It then demands the same of go vet, which
// delivers fewer facts.
func TestGolden(t *testing.T) {
	for name, dir := range map[string]string{"programs": goldenDir, "app": appDir} {
		t.Run(name, func(t *testing.T) {
			dir, err := filepath.Abs(dir)
			require.NoError(t, err)
			var actions []*checker.Action
			for _, result := range analysistest.Run(t, dir, withCategories(), "./...") {
				actions = append(actions, result.Action)
			}
			found := findingsOf(t, actions)
			require.NotEmpty(t, found)
			assertNoFault(t, found)

			t.Run("vet", func(t *testing.T) {
				want, got := map[string]bool{}, map[string]bool{}
				for _, f := range found {
					want[f.at.String()+": "+f.Message] = true
				}
				for _, f := range vet(t, dir) {
					got[f.Position+": "+f.Category+": "+f.Message] = true
				}
				assert.Equal(t, want, got)
			})
		})
	}
}

// withCategories returns an analyzer that starts each message with its category.
func withCategories() *analysis.Analyzer {
	a := analyzer.New(analyzer.Options{})
	run := a.Run
	a.Run = func(pass *analysis.Pass) (any, error) {
		prefixed := *pass
		prefixed.Report = func(d analysis.Diagnostic) {
			d.Message = d.Category + ": " + d.Message
			pass.Report(d)
		}
		return run(&prefixed)
	}
	return a
}

func vet(t *testing.T, dir string) []vetjson.Finding {
	if testing.Short() {
		t.Skip("go vet compiles every package")
	}
	tool := filepath.Join(t.TempDir(), "zcvet.exe")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", tool, "../cmd/zcvet").CombinedOutput()
	require.NoError(t, err, "%s", out)

	cmd := exec.CommandContext(t.Context(), "go", "vet", "-vettool="+tool, "-json", "./...")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err = cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	found, err := vetjson.Read(bytes.NewReader(out))
	require.NoError(t, err)
	return found
}

// eachModule runs test on the golden modules, and as "other" on the module in
// $ZCVET_TEST_MODULE. $ZCVET_TEST_PACKAGES may name its packages, such as std.
func eachModule(t *testing.T, test func(*testing.T, []*packages.Package)) {
	modules := map[string]func() ([]*packages.Package, error){"programs": goldenPackages, "app": appPackages}
	if dir := os.Getenv("ZCVET_TEST_MODULE"); dir != "" {
		patterns := strings.Fields(cmp.Or(os.Getenv("ZCVET_TEST_PACKAGES"), "./..."))
		modules["other"] = func() ([]*packages.Package, error) { return tryLoad(dir, nil, patterns...) }
	}
	for name, module := range modules {
		t.Run(name, func(t *testing.T) {
			pkgs, err := module()
			require.NoError(t, err)
			require.NotEmpty(t, pkgs)
			test(t, pkgs)
		})
	}
}

func TestSelectionLosesNothing(t *testing.T) {
	eachModule(t, func(t *testing.T, pkgs []*packages.Package) {
		opts := analyzer.Options{Checks: cmp.Or(os.Getenv("ZCVET_TEST_CHECKS"), "all")}
		want := each(analyze(t, analyzer.NewExhaustive(opts), pkgs), finding.String)
		assert.Equal(t, want, each(analyze(t, analyzer.New(opts), pkgs), finding.String))
		t.Logf("%d findings in %d packages", len(want), len(pkgs))
	})
}

// TestSameOutputTwice compares the findings, their fixes, and the verdict on each copy.
func TestSameOutputTwice(t *testing.T) {
	eachModule(t, func(t *testing.T, pkgs []*packages.Package) {
		a := analyzer.New(analyzer.Options{Checks: "all"})
		first, second := run(t, a, pkgs).Roots, run(t, a, pkgs).Roots
		assertNoFault(t, findingsOf(t, first))
		copies := 0
		for i := range first {
			assert.Equal(t, first[i].Result, second[i].Result, first[i].Package)
			copies += len(first[i].Result.(*analyzer.Result).Copies)
		}
		t.Logf("%d copies in %d packages", copies, len(pkgs))
	})
}

// TestOwnSource runs zcvet on this repository, whose only losses are the
// reference server's wrapped modes and the demo's.
func TestOwnSource(t *testing.T) {
	found := analyze(t, analyzer.Analyzer, load(t, "..", nil, "./cmd/...", "./internal/...", "./testdata/demo"))
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	assert.Equal(t, []string{
		"internal/ref/refserver logWrapped hidden &statusRecorder{ResponseWriter: w}",
		"internal/ref/refserver relayWrapped hidden plainReader{src}",
		"internal/ref/refserver sendWrapped hidden plainReader{src}",
		"testdata/demo export chunked io.Copy(w, f)",
		"testdata/demo accessLog hidden &statusWriter{ResponseWriter: w, status: http.StatusOK}",
		"testdata/demo forward hidden &counter{r: server}",
	}, each(found, func(f finding) string {
		dir, err := filepath.Rel(root, filepath.Dir(f.at.Filename))
		require.NoError(t, err)
		return filepath.ToSlash(dir) + " " + f.fn + " " + f.Category + " " + f.text
	}))
}
