package engine_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/lab/vetjson"
)

var goldenModules = map[string]struct {
	dir  string
	load func() ([]*packages.Package, error)
}{"programs": {goldenDir, goldenPackages}, "app": {appDir, appPackages}, "routers": {routersDir, routerPackages}}

// TestGolden holds the findings to the "// want" comments, which are matched
// against "CATEGORY: MESSAGE; REMARK; ...". It then demands the same of go vet,
// which delivers fewer facts.
func TestGolden(t *testing.T) {
	tool := buildCommand(t)
	for name, module := range goldenModules {
		t.Run(name, func(t *testing.T) {
			dir, err := filepath.Abs(module.dir)
			require.NoError(t, err)
			pkgs := under(t, module.load, ".")
			found := analyze(t, engine.Analyzer, pkgs)
			require.NotEmpty(t, found)
			assertWanted(t, pkgs, found)

			t.Run("vet", func(t *testing.T) {
				want, got := map[string]bool{}, map[string]bool{}
				for _, f := range found {
					want[f.at.String()+": "+f.Category+": "+f.Message] = true
				}
				for _, f := range vet(t, tool, dir) {
					got[f.Position+": "+f.Category+": "+f.Message] = true
				}
				assert.Equal(t, want, got)
			})
		})
	}
}

var wantPattern = regexp.MustCompile("`([^`]*)`")

// assertWanted matches findings and "// want" comments one to one, line by line. Unlike
// analysistest it does so for the whole module, since a finding may lie in another package than reports it.
func assertWanted(t *testing.T, pkgs []*packages.Package, found []finding) {
	wanted := map[string][]string{}
	for _, pkg := range pkgs {
		for _, file := range pkg.Syntax {
			for _, group := range file.Comments {
				for _, c := range group.List {
					_, patterns, _ := strings.Cut(c.Text, "// want ")
					at := pkg.Fset.Position(c.Pos())
					for _, match := range wantPattern.FindAllStringSubmatch(patterns, -1) {
						line := fmt.Sprintf("%s:%d", at.Filename, at.Line)
						wanted[line] = append(wanted[line], match[1])
					}
				}
			}
		}
	}
	for _, f := range found {
		assert.LessOrEqual(t, utf8.RuneCountInString(f.Message), check.MaxMessage, f.Message)
		line, text := fmt.Sprintf("%s:%d", f.at.Filename, f.at.Line), f.Category+": "+f.inFull()
		if i := slices.IndexFunc(wanted[line], func(want string) bool { return regexp.MustCompile(want).MatchString(text) }); i >= 0 {
			wanted[line] = slices.Delete(wanted[line], i, i+1)
		} else {
			t.Errorf("%s: unexpected: %s", line, text)
		}
	}
	for line, patterns := range wanted {
		for _, want := range patterns {
			t.Errorf("%s: missing: %s", line, want)
		}
	}
}

// buildCommand builds zcvet as the tests of the hosts do. The two programs are the same, so go vet's cache serves both.
func buildCommand(t *testing.T) string {
	tool := filepath.Join(t.TempDir(), "zcvet.exe")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", tool, "../../cmd/zcvet").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return tool
}

func vet(t *testing.T, tool, dir string) []vetjson.Finding {
	if testing.Short() {
		t.Skip("go vet compiles every package")
	}
	cmd := exec.CommandContext(t.Context(), "go", "vet", "-vettool="+tool, "-json", "./...")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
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

// TestSameOutputTwice compares the findings, their fixes, and the verdict on each copy.
func TestSameOutputTwice(t *testing.T) {
	eachModule(t, func(t *testing.T, pkgs []*packages.Package) {
		a := engine.New(engine.Options{Checks: "all"})
		first, second := run(t, a, pkgs).Roots, run(t, a, pkgs).Roots
		assertNoFault(t, findingsOf(t, first))
		copies := 0
		for i := range first {
			assert.Equal(t, first[i].Result, second[i].Result, first[i].Package)
			copies += len(first[i].Result.(*engine.Result).Copies)
		}
		t.Logf("%d copies in %d packages", copies, len(pkgs))
	})
}

// TestOwnSource runs zcvet on this repository, whose only losses are the
// reference server's wrapped and metered modes, and the demo's.
func TestOwnSource(t *testing.T) {
	found := analyze(t, engine.Analyzer, load(t, "../..", nil, "./cmd/...", "./internal/...", "./testdata/demo"))
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	assert.Equal(t, []string{
		"internal/ref/refserver logWrapped hidden &statusRecorder{ResponseWriter: w}",
		"internal/ref/refserver sendMetered hidden &meteredConn{Conn: dst, timeout: s.opts.Timeout}",
		"internal/ref/refserver meter hidden &meteredConn{Conn: conn, timeout: p.opts.Timeout}",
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
