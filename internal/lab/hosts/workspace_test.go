package hosts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

var workspaceModules = []string{"app", "app/plugin", "gateway", "kit"}

func workspace(t *testing.T) shell {
	return shell{t: t, dir: drivertest.Tree(t, drivertest.Read(t, filepath.Join("testdata", "workspace.txtar")))}
}

func (s shell) in(folder string) shell {
	s.dir = s.path(folder)
	return s
}

func TestEveryModuleOfAWorkspaceIsTheUsersOwn(t *testing.T) {
	t.Parallel()
	out := workspace(t).expect(3, zcvet(t)).stderr
	assert.Equal(t, 1, strings.Count(out, "*kit.counter"), "two modules meet it")
	assert.Regexp(t, `(?m)^kit/kit.go:\d+:\d+: \*kit.counter has no`, out)
	assert.NotContains(t, out, "(in example.com")
}

func TestWhatTheFirstReleaseStoredInAWorkspaceStillMatches(t *testing.T) {
	t.Parallel()
	sh := workspace(t)
	for _, m := range workspaceModules {
		require.NoError(t, os.Rename(sh.in(m).path("stored.json"), sh.in(m).path(baseline.FileName)))
	}
	sh.expect(0, zcvet(t))
	sh.in("app").expect(0, "go", "vet", "-vettool="+zcvet(t), "./...")

	sh.replace("kit/kit.go", "return named{r}", "return traced{named{r}}")
	assert.Contains(t, sh.expect(3, zcvet(t)).stderr, "kit.traced", "a new wrapper on an old path")
}

func TestNoModulesBaselineUndoesAnothers(t *testing.T) {
	t.Parallel()
	slow(t)
	for _, link := range []string{"go.work", "replace"} {
		sh := workspace(t)
		if link == "replace" {
			require.NoError(t, os.Remove(sh.path("go.work")))
			for _, m := range []string{"app", "gateway"} {
				sh.replace(m+"/go.mod", "go 1.22", "go 1.22\nrequire example.com/kit v0.0.0\nreplace example.com/kit => ../kit")
			}
		}
		for _, m := range []string{"app", "gateway", "kit"} {
			sh.in(m).expect(3, zcvet(t), "./...")
			sh.in(m).expect(0, zcvet(t), "baseline", "-copies", "./...")
		}
		for _, m := range []string{"app", "gateway", "kit"} {
			sh.in(m).expect(0, zcvet(t), "./...")
		}
		sh.replace("app/app.go", "// more", "func More(c *net.TCPConn, f *os.File) { io.Copy(c, kit.Count(f)) }")
		assert.Contains(t, sh.in("app").expect(3, zcvet(t), "./...").stderr, "app.More", link)
		sh.in("gateway").expect(0, zcvet(t), "./...")
	}
}

func TestVetSeesAChangeToTheBaselineOfAReplacedModule(t *testing.T) {
	t.Parallel()
	sh := workspace(t).with("GOWORK=off")
	sh.replace("gateway/go.mod", "go 1.22", "go 1.22\nrequire example.com/kit v0.0.0\nreplace example.com/kit => ../kit")
	drivertest.Write(t, sh.in("kit").path(baseline.FileName), `{"version": 1, "findings": [
		{"package":".","function":"Count","check":"hidden","wrapper":"*example.com/kit.counter"},
		{"package":".","function":"Send","check":"hidden","wrapper":"example.com/kit.quiet"}]}`)
	sh.in("gateway").expect(0, "go", "vet", "-vettool="+zcvet(t), ".")
	sh.replace("kit/"+baseline.FileName, "Count", "Other")
	sh.in("gateway").expect(1, "go", "vet", "-vettool="+zcvet(t), ".")
}

// A method in a file of another build rules out a second one of that name, and the cache must notice the file.
func TestTheCacheChangesNoFixInAReplacedModule(t *testing.T) {
	t.Parallel()
	sh := workspace(t).with("GOWORK=off")
	sh.replace("gateway/go.mod", "go 1.22", "go 1.22\nrequire example.com/kit v0.0.0\nreplace example.com/kit => ../kit")
	diff := func(sh shell) output {
		return sh.in("gateway").expect(0, zcvet(t), "-fix", "-diff", "-unsafe-fixes", ".")
	}
	before := diff(sh)
	drivertest.Write(t, sh.path("kit/kit_plan9.go"), "package kit\n\nfunc (*counter) WriteTo() {}\nfunc (*counter) ZeroCopySource() {}\n")
	after := diff(sh)
	assert.NotEqual(t, before, after)
	assert.Equal(t, diff(sh.with("ZCVET_CACHE=off")), after)
}
