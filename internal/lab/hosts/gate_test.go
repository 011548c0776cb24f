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
	"github.com/zcvet/zcvet/internal/host/settings"
	"github.com/zcvet/zcvet/internal/lab/vetjson"
)

func gate(t *testing.T) shell {
	return shell{t: t, dir: drivertest.Tree(t, drivertest.Read(t, filepath.Join("testdata", "gate.txtar")))}
}

func (s shell) replace(name, old, replacement string) {
	s.t.Helper()
	text := drivertest.Read(s.t, s.path(name))
	require.Contains(s.t, text, old)
	drivertest.Write(s.t, s.path(name), strings.ReplaceAll(text, old, replacement))
}

// TestGate takes each host through a team's first days. Their caches stay warm throughout.
func TestGate(t *testing.T) {
	t.Parallel()
	slow(t)
	lintCache := "GOLANGCI_LINT_CACHE=" + t.TempDir()
	for name, findings := range map[string]func(*testing.T, shell, bool) []vetjson.Finding{
		"command": func(t *testing.T, sh shell, some bool) []vetjson.Finding {
			sh.expect(map[bool]int{true: 3}[some], zcvet(t), "./...")
			return readJSON(t, sh.expect(0, zcvet(t), "-json", "./..."))
		},
		"vet": func(t *testing.T, sh shell, _ bool) []vetjson.Finding { return hosts["vet"](t, sh) },
		"lsp": func(t *testing.T, sh shell, _ bool) []vetjson.Finding { return serverFindings(t, sh) },
		"golangci-lint": func(t *testing.T, sh shell, some bool) (found []vetjson.Finding) {
			drivertest.Write(t, sh.path(".golangci.yml"), drivertest.Read(t, exampleConfig))
			issues, _ := sh.with(lintCache).lint(map[bool]int{true: 1}[some], "./...")
			for _, i := range issues {
				found = append(found, vetjson.Finding{Message: i.Text})
			}
			return found
		},
	} {
		t.Run(name, func(t *testing.T) {
			sh := gate(t)
			expect := func(step string, words ...string) {
				t.Helper()
				found := findings(t, sh, len(words) > 0)
				require.Len(t, found, len(words), "%s:\n%s", step, listing(found))
				for _, word := range words {
					assert.Contains(t, listing(found), word, step)
				}
			}
			expect("at first", "sized has no", "loop", "SectionReader")
			drivertest.Write(t, sh.path(settings.FileName), "exclude: [tools]\nchecks: [default, -loop]\n")
			expect("with settings", "sized has no")
			assert.Equal(t, ".zcvet-baseline.json: 1 entry (1 added, 0 removed)\n", sh.expect(0, zcvet(t), "baseline").stdout)
			expect("with a baseline")

			for _, file := range []string{"main.go", "middleware/middleware.go"} {
				sh.replace(file, "\nfunc ", "\n\n// Moved.\nfunc ")
			}
			sh.replace("middleware/middleware.go", "next.ServeHTTP(w, r)", "next.ServeHTTP(guarded{w}, r)")
			expect("with a new wrapper", "guarded has no")
		})
	}
}

func TestSettingsAndBaselineInTheCommand(t *testing.T) {
	t.Parallel()
	sh := gate(t)
	drivertest.Write(t, sh.path(settings.FileName), "checks: [hidden]\n")
	below := shell{t: t, dir: sh.path("relay")}
	below.expect(0, zcvet(t), ".")
	below.expect(3, zcvet(t), "-checks=loop", ".")
	below.expect(3, zcvet(t), "report", "-checks=loop")
	below.expect(1, "go", "vet", "-vettool="+zcvet(t), "-checks=loop", ".")

	update := func(args ...string) string {
		return sh.expect(0, zcvet(t), append([]string{"baseline"}, args...)...).stdout
	}
	assert.Contains(t, update("-checks=default"), "3 entries")
	sh.expect(0, zcvet(t), "report", "./...")
	sh.expect(3, zcvet(t), "report", "-no-baseline", "./...")
	require.NoError(t, os.RemoveAll(sh.path("tools")))
	assert.Contains(t, update("./relay"), "3 entries", "a part of the module shows nothing to be gone")
	assert.Contains(t, update(), "2 entries (0 added, 1 removed)", "nor does a check that is off")

	before := drivertest.Read(t, sh.path(baseline.FileName))
	sh.replace("main.go", "middleware.Log", "middleware.Missing")
	assert.Contains(t, sh.expect(1, zcvet(t), "baseline").stderr, "no baseline was written")
	assert.Equal(t, before, drivertest.Read(t, sh.path(baseline.FileName)))

	for _, name := range []string{baseline.FileName, settings.FileName} {
		drivertest.Write(t, sh.path(name), "{")
		assert.Contains(t, below.expect(1, zcvet(t), ".").stderr, name)
		assert.Contains(t, below.expect(1, "go", "vet", "-vettool="+zcvet(t), ".").stderr, name)
	}
}

func TestHelpOnACheck(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: t.TempDir()}
	assert.Regexp(t, `(?s)^# hidden\n.*## Good`, sh.expect(0, zcvet(t), "help", "hidden").stdout)
	assert.Contains(t, sh.expect(0, zcvet(t), "help", "baseline").stdout, "Usage: zcvet baseline")
	assert.Contains(t, sh.expect(1, zcvet(t), "help", "hiden").stderr, "hidden, loop")
}

func TestExplainOneLine(t *testing.T) {
	t.Parallel()
	sh := gate(t)
	for _, place := range []string{"main.go:10", "./main.go:10:11:"} {
		out := sh.expect(0, zcvet(t), "explain", place).stdout
		assert.Contains(t, out, "main.go:10:11: http.FileServer: user space\n")
		assert.Contains(t, out, "1 copy: ")
	}
	assert.Contains(t, sh.expect(0, zcvet(t), "explain", "send.go:9").stdout, "tools/send/send.go:9:")
	assert.Contains(t, sh.expect(0, zcvet(t), "explain", "http.go:8").stdout, "httputil.ReverseProxy: user space")
	assert.Contains(t, sh.expect(1, zcvet(t), "explain", "relay/relay.go:1").stderr, "the lines with one are 7")
	assert.Contains(t, sh.expect(1, zcvet(t), "explain", "missing.go:1").stderr, "not among the files")
}

func TestStale(t *testing.T) {
	t.Parallel()
	sh := gate(t)
	stale := func(code int, pattern string) string {
		return sh.expect(code, zcvet(t), "-checks=default,stale,-loop", pattern).stderr
	}
	sh.expect(0, zcvet(t), "baseline")
	stale(0, "./...")

	// Only main shows the first to be needed, and the second is for a check that is off.
	sh.replace("middleware/middleware.go", "&sized{ResponseWriter: w}", "&sized{ResponseWriter: w} //zcvet:ignore for the log")
	sh.replace("relay/relay.go", "\tfor {", "\tfor { //zcvet:ignore on purpose")
	sh.replace("middleware/middleware.go", "next.ServeHTTP(w, r)", "next.ServeHTTP(w, r) //zcvet:ignore once wrapped")
	assert.Regexp(t, `^.*baseline.json:4:1: the entry for \*gate/middleware.sized in Log accepts nothing.*\n`+
		`.*middleware.go:32:\d+: this //zcvet:ignore accepts nothing.*\n$`, stale(3, "./..."))
	assert.Contains(t, sh.expect(0, zcvet(t), "-checks=default,stale", "-json", "./...").stdout, "baseline.json:4:1")
	stale(0, "./middleware")
}

func TestExplainUnusedBuffer(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	assert.NotContains(t, sh.expect(0, zcvet(t), "explain").stdout, "goes unused")
	sh.edit("io.Copy(conn, c)", "io.CopyBuffer(conn, c, make([]byte, 1<<20))")
	assert.Contains(t, sh.expect(0, zcvet(t), "explain").stdout, "goes unused")
	sh.edit("io.CopyBuffer(conn,", "io.CopyBuffer(struct{ io.Writer }{conn},")
	assert.NotContains(t, sh.expect(0, zcvet(t), "explain").stdout, "goes unused")
}

// A finding about middleware once stood where it joins the chain, and users' ignores still do.
func TestIgnoreWhereMiddlewareIsChained(t *testing.T) {
	t.Parallel()
	sh := gate(t)
	sh.replace("middleware/middleware.go", "type guarded", `func Logger(prefix string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			log.Print(prefix)
			next.ServeHTTP(&sized{ResponseWriter: w}, r)
		})
	}
}

func Chain(h http.Handler, with func(http.Handler) http.Handler) http.Handler { return with(h) }

type guarded`)
	sh.replace("main.go", "middleware.Recover(middleware.Log(files))", "middleware.Chain(files,\n\t\tmiddleware.Logger(\"get\"), // here\n\t)")
	sh.expect(3, zcvet(t), ".")
	sh.replace("main.go", "// here", "//zcvet:ignore for the log")
	sh.expect(0, zcvet(t), "-checks=default,stale", ".")

	// Likewise if its constructor goes through a helper.
	sh.replace("middleware/middleware.go", "type guarded", "func Standard(h http.Handler) http.Handler { return Log(h) }\n\ntype guarded")
	sh.replace("main.go", "middleware.Chain(files,", "(")
	sh.replace("main.go", `Logger("get"), //zcvet:ignore for the log`+"\n\t)", "Standard(files)), //zcvet:ignore for the log\n")
	sh.expect(0, zcvet(t), "-checks=default,stale", ".")
}
