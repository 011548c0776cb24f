package hosts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

// The flag -debug hands the run to singlechecker, even if it is empty.
func TestPlainCommandPrintsAsSinglechecker(t *testing.T) {
	sh := shell{t: t, dir: filepath.Join(root, "testdata", "demo")}
	for args, code := range map[string]int{"-c=1 ./...": 3, "-json ./...": 0} {
		want := sh.expect(code, zcvet(t), strings.Fields("-debug= "+args)...)
		assert.NotEmpty(t, want.stdout+want.stderr)
		assert.Equal(t, want, sh.expect(code, zcvet(t), strings.Fields(args)...), args)
	}
}

func TestTestsThatDoNotCompileAreNoError(t *testing.T) {
	sh := lossy(t)
	drivertest.Write(t, sh.path("send_test.go"), "package send\nvar _ = missing\n")
	assert.NotContains(t, sh.expect(3, zcvet(t), ".").stderr, "missing")
}

func TestAPatternThatMatchesNothingGetsAWarning(t *testing.T) {
	sh := shell{t: t, dir: drivertest.Tree(t, "-- go.mod --\nmodule m\ngo 1.22\n-- m.go --\npackage m\n-- docs/a.txt --\n")}
	for _, command := range []string{"-json", "report", "explain"} {
		assert.Equal(t, "zcvet: warning: \"./docs/...\" matched no packages\n", sh.expect(0, zcvet(t), command, "./...", "./docs/...").stderr)
		assert.Contains(t, sh.expect(1, zcvet(t), command, "./docs/...").stderr, "matched no packages")
	}
}

func TestAPackageWithNoModuleIsNotTheStandardLibrary(t *testing.T) {
	gopath := drivertest.Tree(t, "-- src/database/store/send.go --\n"+drivertest.Read(t, filepath.Join("testdata", "send.go")))
	sh := shell{t: t, dir: gopath}.with("GO111MODULE=off", "GOFLAGS=", "GOPATH="+gopath)
	assert.Contains(t, sh.expect(3, zcvet(t), "database/store").stderr, "sendfile")
	assert.Contains(t, sh.expect(1, "go", "vet", "-vettool="+zcvet(t), "database/store").stderr, "sendfile")
}
