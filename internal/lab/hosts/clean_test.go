package hosts

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

func TestVetOnAnImporterHidesNothingLater(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	drivertest.Write(t, sh.path("b/b.go"), "package b\n\nimport _ \"send\"\n")
	before := drivertest.Read(t, sh.path("send.go"))
	sh.expect(0, "go", "vet", "-vettool="+zcvet(t), "-fix", "-unsafe-fixes", "./b")
	assert.Equal(t, before, drivertest.Read(t, sh.path("send.go")), "it was not named")

	sh.expect(0, "go", "vet", "-vettool="+zcvet(t), "-json", "./b")
	assert.Contains(t, sh.expect(0, "go", "vet", "-vettool="+zcvet(t), "-json", "./...").stdout, "sendfile")
}

func TestOverlayInGOFLAGS(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	want := sh.expect(3, zcvet(t), "./...")
	require.NoError(t, os.Rename(sh.path("send.go"), sh.path("send.txt")))
	drivertest.Write(t, sh.path("broken.go"), "package other")
	drivertest.Write(t, sh.path("the overlay.json"), `{"Replace": {"send.go": "send.txt", "broken.go": ""}}`)
	sh = sh.with("GOFLAGS='-overlay=the overlay.json'")
	assert.Equal(t, want, sh.expect(3, zcvet(t), "./..."))
	drivertest.Write(t, sh.path("send.go"), "package send")
	assert.Equal(t, want, sh.expect(3, zcvet(t), "./..."))
}

// The driver here replays the go command's answer, of which the protocol has no folders and no modules.
func TestExternalPackagesDriver(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{filepath.Join(root, "testdata", "demo"), filepath.Join(root, "internal", "engine", "testdata", "app", "upstream")} {
		mode := packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports | packages.NeedDeps
		roots, err := packages.Load(&packages.Config{Mode: mode, Dir: dir}, "./...")
		require.NoError(t, err)
		var answer packages.DriverResponse
		for _, p := range roots {
			answer.Roots = append(answer.Roots, p.ID)
		}
		for p := range packages.Postorder(roots) {
			answer.Packages = append(answer.Packages, p)
		}
		text, err := json.Marshal(answer)
		require.NoError(t, err)
		script := filepath.Join(t.TempDir(), "driver")
		require.NoError(t, os.WriteFile(script+".json", text, 0o600))
		require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\nexec cat \"$0.json\"\n"), 0o700))

		sh := shell{t: t, dir: dir}
		assert.Equal(t, sh.expect(3, zcvet(t), "./..."), sh.with("GOPACKAGESDRIVER="+script).expect(3, zcvet(t), "./..."))
	}
}

func TestProfileIsOfTheDriverThatUsersRun(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	drivertest.Write(t, sh.path("send_test.go"), "package send\nvar _ = missing\n") // which singlechecker would refuse
	sh.expect(3, zcvet(t), "-cpuprofile=cpu", "-memprofile=mem", "-trace=trace", ".")
	for _, name := range []string{"cpu", "mem", "trace"} {
		assert.NotEmpty(t, drivertest.Read(t, sh.path(name)), name)
	}
}
