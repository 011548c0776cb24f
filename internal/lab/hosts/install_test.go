package hosts

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/host/lsp/lsptest"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

const (
	module = "github.com/zcvet/zcvet"
	tag    = "v0.0.1"
)

// slow ends a test that compiles zcvet anew, or runs it in every host, unless
// such tests are asked for.
func slow(t *testing.T) {
	if os.Getenv("CI") != "true" {
		t.Skip("this takes up to a minute; set CI=true to run it")
	}
}

// requireWorks checks that a zcvet does its job outside the checkout.
func requireWorks(t *testing.T, program string) {
	sh := lossy(t)
	assert.Contains(t, sh.expect(0, program, "-version").stdout, "zcvet "+tag+" ")
	assert.Contains(t, sh.expect(3, program, ".").stderr, "sendfile")
	assert.Contains(t, sh.expect(1, "go", "vet", "-vettool="+program, ".").stderr, "sendfile")
}

func TestReleaseArchive(t *testing.T) {
	t.Parallel()
	slow(t)
	if runtime.GOOS == "windows" {
		t.Skip("the archive for Windows is a zip")
	}
	tar := observetest.NeedProgram(t, "tar")
	dist := shell{t: t, dir: t.TempDir()}
	shell{t: t, dir: root}.expect(0, "go", "run", "./internal/lab/cmd/release", "-o", dist.dir, "-targets", runtime.GOOS+"/"+runtime.GOARCH, tag)
	name := fmt.Sprintf("zcvet_%s_%s_%s.tar.gz", tag, runtime.GOOS, runtime.GOARCH)
	sum := sha256.Sum256([]byte(drivertest.Read(t, dist.path(name))))
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sum, name), drivertest.Read(t, dist.path("SHA256SUMS")))
	dist.expect(0, tar, "-xzf", name)
	requireWorks(t, dist.path("zcvet"))
}

func TestInstallFromGit(t *testing.T) {
	t.Parallel()
	slow(t)
	env := publish(t)

	gobin := t.TempDir()
	shell{t: t, dir: gobin, env: env}.with("GOBIN="+gobin).expect(0, "go", "install", module+"/cmd/zcvet@"+tag)
	requireWorks(t, exe(gobin, "zcvet"))

	sh := lossy(t).with(env...)
	sh.expect(0, "go", "get", "-tool", module+"/cmd/zcvet@"+tag)
	assert.Contains(t, sh.expect(3, "go", "tool", "zcvet", ".").stderr, "sendfile")
	tool := strings.TrimSpace(sh.expect(0, "go", "tool", "-n", "zcvet").stdout)
	assert.Contains(t, sh.expect(1, "go", "vet", "-vettool="+tool, ".").stderr, "sendfile")

	// The recipe for a workspace, from docs/install.md.
	sh = workspace(t).with(env...)
	drivertest.Write(t, sh.path("tools/go.mod"), "module tools\n")
	apart := sh.in("tools").with("GOWORK=off")
	apart.expect(0, "go", "get", "-tool", module+"/cmd/zcvet@"+tag)
	tool = strings.TrimSpace(apart.expect(0, "go", "tool", "-n", "zcvet").stdout)
	assert.Contains(t, sh.expect(3, tool).stderr, "kit/kit.go")
}

// publish tags a copy of the checkout in a new repository. It returns an
// environment in which the go command fetches the module from there, and its
// dependencies from the module cache, with no network.
func publish(t *testing.T) []string {
	git := observetest.NeedProgram(t, "git")
	checkout, repo := shell{t: t, dir: root}, t.TempDir()
	config := filepath.Join(t.TempDir(), "gitconfig")
	drivertest.Write(t, config, fmt.Sprintf("[url %q]\ninsteadOf = https://%s\n[user]\nname = test\nemail = test@example.com\n", lsptest.URI(repo), module))
	env := []string{"GIT_CONFIG_GLOBAL=" + config, "GIT_CONFIG_NOSYSTEM=1"}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", tag}, {"tag", tag}} {
		checkout.with(env...).with("GIT_INDEX_FILE="+filepath.Join(repo, "index")).expect(0, git, append([]string{"--git-dir=" + repo, "--work-tree=" + root}, args...)...)
	}

	checkout.expect(0, "go", "mod", "download")
	cache := strings.TrimSpace(checkout.expect(0, "go", "env", "GOMODCACHE").stdout)
	return append(env, "GOPRIVATE="+module, "GONOPROXY="+module, "GOSUMDB=off", "GOMODCACHE="+t.TempDir(),
		"GOPROXY="+lsptest.URI(filepath.Join(cache, "cache", "download")),
		"GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0") // as the release is built, to share its build cache
}
