package hosts

import (
	"encoding/json"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

var exampleConfig = filepath.Join(root, ".golangci.example.yml")

type issue struct {
	Text string
	Pos  token.Position
}

// lint runs golangci-lint, and returns its issues and its log.
func (s shell) lint(code int, args ...string) ([]issue, string) {
	s.t.Helper()
	out := s.expect(code, golangciLint(s.t), append([]string{
		"run", "--verbose", "--allow-parallel-runners", "--enable-only=zcvet", "--path-mode=abs", "--show-stats=false", "--output.json.path=stdout",
	}, args...)...)
	var report struct{ Issues []issue }
	if out.stdout != "" {
		require.NoError(s.t, json.Unmarshal([]byte(out.stdout), &report))
	}
	return report.Issues, out.stderr
}

func TestGolangciLint(t *testing.T) {
	t.Parallel()
	golangciLint(t)
	sh := lossy(t).with("GOLANGCI_LINT_CACHE=" + t.TempDir())
	example := drivertest.Read(t, exampleConfig)
	configure := func(old, replacement string) {
		require.Contains(t, example, old)
		drivertest.Write(t, sh.path(".golangci.yml"), strings.Replace(example, old, replacement, 1))
	}

	configure("# proven:", "provn:")
	_, log := sh.lint(3)
	assert.Contains(t, log, `unknown setting`)
	configure("# checks: [default]", "checks: [loop]")
	sh.lint(0)

	configure("", "")
	first, log := sh.lint(1)
	require.Len(t, first, 2, "one issue for each finding, and none for its related locations")
	assert.NotContains(t, log, "no stages")
	second, log := sh.lint(1)
	assert.Equal(t, first, second)
	assert.Contains(t, log, "analyzers took 0s with no stages", "the second run comes from the cache")

	line := strings.Split(drivertest.Read(t, sh.path("send.go")), "\n")[first[0].Pos.Line-1]
	sh.edit(line, line+" //nolint:zcvet")
	rest, _ := sh.lint(1)
	require.Len(t, rest, 1, "with the facts of the dependencies from the cache")
	assert.Equal(t, first[1].Text, rest[0].Text)

	sh.edit(" //nolint:zcvet", "")
	configure("# unsafe-fixes: false", "unsafe-fixes: true")
	sh.lint(0, "--fix")
	sh.requireMended("WriteTo")
}
