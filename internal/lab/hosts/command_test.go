package hosts

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

func TestHelpAndVersion(t *testing.T) {
	t.Parallel()
	sh := shell{t: t}
	help := sh.expect(0, zcvet(t), "-help").stdout
	for _, c := range engine.Checks() {
		assert.Contains(t, help, c.Name)
	}
	for _, word := range []string{"zcvet report", "zcvet explain", "zcvet lsp", "-checks", "-fix", "-tags"} {
		assert.Contains(t, help, word)
	}
	assert.Contains(t, shell{t: t, dir: t.TempDir()}.expect(1, zcvet(t)).stderr, "no go.mod or go.work")
	assert.Contains(t, sh.expect(0, zcvet(t), "report", "-h").stdout, "-format")
	assert.Regexp(t, `^zcvet \S+ go1\.\d+.* \w+/\w+\n$`, sh.expect(0, zcvet(t), "-version").stdout)
}

func TestExitCodesAndFlags(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	assert.Contains(t, sh.expect(3, zcvet(t), ".").stderr, "sendfile")
	assert.Contains(t, sh.expect(1, "go", "vet", "-vettool="+zcvet(t), ".").stderr, "sendfile")
	assert.Regexp(t, `(?m)^send.go:\d+:\d+: .*sendfile`, sh.expect(3, zcvet(t), "report").stdout)
	assert.Regexp(t, `^(::warning file=send.go,.*\n){2}$`, sh.expect(3, zcvet(t), "report", "-format=github", ".", "./...").stdout)
	assert.Empty(t, sh.expect(0, zcvet(t), "report", "-checks=loop").stdout)

	explanation := sh.expect(0, zcvet(t), "explain", ".").stdout
	assert.Contains(t, explanation, "io.Copy: user space")
	assert.Contains(t, explanation, "2 copies: 0 kernel, 2 user space")
}

var update = flag.Bool("update", false, "rewrite the example in docs/explain.md")

func TestExplainPageIsCurrent(t *testing.T) {
	t.Parallel()
	paragraphs := strings.Split(lossy(t).expect(0, zcvet(t), "explain").stdout, "\n\n")
	page := filepath.Join(root, "docs", "explain.md")
	before, rest, _ := strings.Cut(drivertest.Read(t, page), "```text\n")
	example, after, _ := strings.Cut(rest, "\n```")
	if *update {
		drivertest.Write(t, page, before+"```text\n"+paragraphs[1]+"\n```"+after)
		return
	}
	assert.Equal(t, paragraphs[1], example, "run: go test ./internal/lab/hosts -run ExplainPage -update")
}

func TestFix(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	sh.expect(0, zcvet(t), "-fix", ".")
	sh.requireMended("ZeroCopySource")
}

func TestTags(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	sh.edit("package send", "//go:build special\n\npackage send")
	drivertest.Write(t, sh.path("doc.go"), "package send\n")
	sh.expect(0, zcvet(t), ".")
	sh.expect(3, zcvet(t), "-tags", "other,special", ".")
	sh.expect(3, zcvet(t), "report", "-tags=special", ".")
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"-checks=bogus .", 2, "hidden"},
		{"-go=banana .", 2, "1.22"},
		{"./nowhere", 1, "nowhere"},
		{"report -checks=bogus", 1, "hidden"},
		{"report -format=xml", 1, "text, github or sarif"},
		{"report . -format=sarif", 1, "must come before the packages"},
		{"report ./nowhere", 1, "nowhere"},
		{"explain send/nowhere/...", 1, "matched no packages"},
		{"lsp --stdio --clientProcessId=1 .", 1, "no arguments"},
	} {
		out := sh.expect(c.code, zcvet(t), strings.Fields(c.args)...)
		assert.Contains(t, out.stderr, c.want, c.args)
		assert.Empty(t, out.stdout, c.args)
	}
}

func TestCodeThatDoesNotCompileIsNeverClean(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"var _ = missing": "undefined: missing",
		"func {":          "bad.go:2:",
	} {
		sh := shell{t: t, dir: drivertest.Tree(t, "-- go.mod --\nmodule m\ngo 1.22\n"+
			"-- bad/bad.go --\npackage bad\n"+source+"\n-- m.go --\npackage m\nimport _ \"m/bad\"\n")}
		for _, pkg := range []string{"./bad", "."} {
			for _, args := range []string{"", "-json", "-fix", "report", "report -format=github", "report -format=sarif", "explain"} {
				assert.Contains(t, sh.expect(1, zcvet(t), append(strings.Fields(args), pkg)...).stderr, want, args)
			}
			for _, flag := range []string{"-json=false", "-json"} {
				assert.Contains(t, sh.expect(1, "go", "vet", "-vettool="+zcvet(t), flag, pkg).stderr, want, flag)
			}
		}
	}
}

func TestBuiltWithTooOldAGo(t *testing.T) {
	t.Parallel()
	old := exe(t.TempDir(), "zcvet")
	shell{t: t, dir: root}.expect(0, "go", "build", "-o", old, "-ldflags=-X runtime.buildVersion=go1.21.5", "./cmd/zcvet")
	sh := lossy(t)
	const line = `^zcvet: built with too old a Go: this code needs go1\.\d+, not go1\.21\.5; rebuild .*go install .*\n`
	for _, args := range []string{".", "report", "explain"} {
		assert.Regexp(t, line+"$", sh.expect(1, old, args).stderr)
	}
	assert.Regexp(t, line+"(go: .*\n)+$", sh.expect(1, "go", "vet", "-vettool="+old, ".").stderr)

	e := startServer(t, old)
	e.Open(sh.path("send.go"), "package send")
	e.Await(sh.path("send.go"))
	assert.Regexp(t, line, strings.Join(e.Shown, "")+"\n")
}

func TestGitHubActionsExample(t *testing.T) {
	t.Parallel()
	actionlint := observetest.NeedProgram(t, "actionlint")
	shell{t: t}.expect(0, actionlint, filepath.Join(root, "docs", "github-actions.yml"))
}
