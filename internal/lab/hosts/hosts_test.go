package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

var (
	root, _ = filepath.Abs("../../..")
	bin     string // holds the programs that the tests build
)

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "zcvet-hosts"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	os.Setenv(driver.CacheVariable, filepath.Join(bin, "cache"))
	m.Run()
}

func exe(dir, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dir, name)
}

// built returns a function that builds a program once, by a command that takes
// the program's path as its last argument.
func built(name string, command ...string) func(testing.TB) string {
	build := sync.OnceValues(func() (string, error) {
		path := exe(bin, name)
		cmd := exec.Command(command[0], append(command[1:], path)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", name, err, out)
		}
		return path, nil
	})
	return func(t testing.TB) string {
		t.Helper()
		path, err := build()
		require.NoError(t, err)
		return path
	}
}

var (
	zcvet         = built("zcvet", "go", "build", "-C", filepath.Join(root, "cmd", "zcvet"), "-buildvcs=false", "-o")
	buildGolangci = built("golangci-lint-zcvet", filepath.Join(root, "scripts", "build-golangci-lint"))
)

// golangciLint returns a golangci-lint with the plugin under test. That takes
// minutes from cold, so it is built only where one was installed before.
func golangciLint(t testing.TB) string {
	t.Helper()
	observetest.NeedProgram(t, "golangci-lint-zcvet")
	return buildGolangci(t)
}

// A shell runs commands in a folder, with extra environment variables.
type shell struct {
	t   testing.TB
	dir string
	env []string
}

type output struct {
	stdout, stderr string
	code           int
}

func (s shell) with(env ...string) shell {
	s.env = append(s.env[:len(s.env):len(s.env)], env...)
	return s
}

// expect runs a command that must exit with code.
func (s shell) expect(code int, program string, args ...string) output {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.env...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		s.t.Fatal(err)
	}
	out := output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	require.Equal(s.t, code, out.code, "%s %s\n%s%s", program, strings.Join(args, " "), out.stdout, out.stderr)
	return out
}

func (s shell) path(name string) string { return filepath.Join(s.dir, name) }

// lossy returns a shell in a new module, whose send.go has two findings that
// one new method mends.
func lossy(t testing.TB) shell {
	source := drivertest.Read(t, filepath.Join("testdata", "send.go"))
	return shell{t: t, dir: drivertest.Tree(t, "-- go.mod --\nmodule send\n\ngo 1.22\n-- send.go --\n"+source)}
}

// edit replaces the first old text in send.go.
func (s shell) edit(old, replacement string) {
	s.t.Helper()
	text := drivertest.Read(s.t, s.path("send.go"))
	require.Contains(s.t, text, old)
	drivertest.Write(s.t, s.path("send.go"), strings.Replace(text, old, replacement, 1))
}

// requireMended checks that send.go builds, has no finding, and gained one method.
func (s shell) requireMended(method string) {
	s.t.Helper()
	s.expect(0, "go", "build", ".")
	s.expect(0, zcvet(s.t), "report", ".")
	require.Equal(s.t, 1, strings.Count(drivertest.Read(s.t, s.path("send.go")), ") "+method+"("))
}
