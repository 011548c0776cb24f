package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

// The flag -debug hands the run to singlechecker, even if it is empty.
func TestJSONIsThatOfSinglechecker(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: filepath.Join(root, "testdata", "demo")}
	both := func(args ...string) (singlechecker, own string) {
		args = append(args, "-json", "./...")
		return sh.expect(0, zcvet(t), append([]string{"-debug="}, args...)...).stdout, sh.expect(0, zcvet(t), args...).stdout
	}
	want, got := both("-checks=chunked", "-unsafe-fixes")
	assert.Contains(t, want, "suggested_fixes")
	assert.Equal(t, want, got)

	// Only zcvet's own driver has the fixes that add files.
	fixes := regexp.MustCompile(`(?s)\t{4}"suggested_fixes": .*?\n\t{4}\],\n`)
	want, got = both("-checks=hidden")
	assert.Contains(t, want, "related")
	assert.Equal(t, want, fixes.ReplaceAllString(got, ""))
}

func TestOneLineForEachFinding(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	assert.Regexp(t, `^(send.go:\d+:\d+: \*counter has no WriteTo.*\n){2}$`, sh.expect(3, zcvet(t)).stderr)
	assert.Regexp(t, `^(send.go:.*\n\d+\t.*&counter{.*\n){2}$`, sh.expect(3, zcvet(t), "-c=0").stderr)
}

func TestNoPatternMeansEverything(t *testing.T) {
	t.Parallel()
	source := drivertest.Read(t, filepath.Join("testdata", "send.go"))
	sh := shell{t: t, dir: drivertest.Tree(t, "-- go.work --\ngo 1.22\nuse (\n./clean\n./clean/lossy\n./empty\n)\n"+
		"-- clean/go.mod --\nmodule clean\ngo 1.22\n-- clean/a.go --\npackage clean\n-- empty/go.mod --\nmodule empty\ngo 1.22\n"+
		"-- clean/lossy/go.mod --\nmodule lossy\ngo 1.22\n-- clean/lossy/docs/a.txt --\n-- clean/lossy/send/send.go --\n"+source)}.with("GOWORK=", "GOFLAGS=")
	in := func(dir string) shell { return shell{t, sh.path(dir), sh.env} }
	assert.Regexp(t, `^(clean.lossy.send.send.go:.*\n){2}$`, sh.expect(3, zcvet(t)).stderr)
	in("clean").expect(3, zcvet(t), "report")
	in("clean/lossy/docs").with("GOWORK=off").expect(3, zcvet(t))

	assert.Contains(t, in("clean").expect(0, zcvet(t), "./...").stderr, "./... leaves out 2 modules of the workspace (lossy, ../empty)")
	assert.Contains(t, sh.expect(1, zcvet(t), "./...").stderr, "with no pattern, zcvet checks them all")
	assert.Empty(t, in("clean").with("GOWORK=off").expect(0, zcvet(t), "./...").stderr)
}

func TestLoadErrorsAreFewAndHaveACause(t *testing.T) {
	t.Parallel()
	uses := "-- use.go --\npackage m\n"
	for i := range 20 {
		uses += fmt.Sprintf("var _ = made%d\n", i)
	}
	for files, cause := range map[string]string{
		"-- c.go --\npackage m\nimport \"C\"\n":             "zcvet: likely cause: cgo is off",
		"-- gen.go --\npackage m\n//go:generate stringer\n": "zcvet: likely cause: generated files",
		"-- m.proto --\n": "zcvet: likely cause: generated files",
		"":                "zcvet: and 15 more errors",
	} {
		sh := shell{t: t, dir: drivertest.Tree(t, "-- go.mod --\nmodule m\ngo 1.22\n"+uses+files)}.with("CGO_ENABLED=0")
		lines := strings.Split(strings.TrimSpace(sh.expect(1, zcvet(t)).stderr), "\n")
		assert.LessOrEqual(t, len(lines), 7)
		assert.Regexp(t, `^use.go:2:9: undefined`, lines[0])
		assert.Contains(t, lines[len(lines)-1], cause)
	}
}

func TestTestsThatDoNotCompileAreNoError(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	drivertest.Write(t, sh.path("send_test.go"), "package send\nvar _ = missing\n")
	assert.NotContains(t, sh.expect(3, zcvet(t), ".").stderr, "missing")
}

func TestAPatternThatMatchesNothingGetsAWarning(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: drivertest.Tree(t, "-- go.mod --\nmodule m\ngo 1.22\n-- m.go --\npackage m\n-- docs/a.txt --\n")}
	for _, command := range []string{"-json", "report", "explain"} {
		assert.Equal(t, "zcvet: warning: \"./docs/...\" matched no packages\n", sh.expect(0, zcvet(t), command, "./...", "./docs/...").stderr)
		assert.Contains(t, sh.expect(1, zcvet(t), command, "./docs/...").stderr, "matched no packages")
	}
}

func TestAPackageWithNoModuleIsNotTheStandardLibrary(t *testing.T) {
	t.Parallel()
	gopath := drivertest.Tree(t, "-- src/database/store/send.go --\n"+drivertest.Read(t, filepath.Join("testdata", "send.go")))
	sh := shell{t: t, dir: gopath}.with("GO111MODULE=off", "GOFLAGS=", "GOPATH="+gopath)
	assert.Contains(t, sh.expect(3, zcvet(t), "database/store").stderr, "sendfile")
	assert.Contains(t, sh.expect(1, "go", "vet", "-vettool="+zcvet(t), "database/store").stderr, "sendfile")
}

func TestAFileNameStaysText(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	const name = "send\x1b[2J.go"
	if os.Rename(sh.path("send.go"), sh.path(name)) != nil {
		t.Skip("this file system has no such names")
	}
	for args, code := range map[string]int{".": 3, "report": 3, "report -format=github": 3, "explain": 0, "-fix -diff -unsafe-fixes": 0} {
		out := sh.expect(code, zcvet(t), strings.Fields(args)...)
		assert.Contains(t, out.stdout+out.stderr, "[2J.go", args)
		assert.NotContains(t, out.stdout+out.stderr, "\x1b", args)
	}
}
