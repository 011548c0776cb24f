package hosts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/host/lsp/lsptest"
)

func spreadOut(t *testing.T) shell {
	return shell{t: t, dir: drivertest.Tree(t, drivertest.Read(t, filepath.Join("testdata", "mend.txtar")))}
}

func (s shell) hasReadFrom(file string) bool {
	return strings.Contains(drivertest.Read(s.t, s.path("internal/web/"+file)), ") ReadFrom(")
}

func TestFixAcrossTheModule(t *testing.T) {
	sh := spreadOut(t)
	assert.Contains(t, sh.expect(3, zcvet(t), ".").stderr, "web.metered has no ReadFrom")
	assert.Equal(t, "zcvet: 1 finding mended, 1 left; -unsafe-fixes would mend 1 of those\n", sh.expect(0, zcvet(t), "-fix", ".").stderr)
	assert.True(t, sh.hasReadFrom("web.go"))
	assert.False(t, sh.hasReadFrom("meter.go"))
	assert.Contains(t, sh.expect(3, zcvet(t), "report", ".").stdout, "-unsafe-fixes: Add a ReadFrom method to metered (unsafe: counts")
	sh.expect(0, zcvet(t), "-fix", "-unsafe-fixes", ".")
	sh.expect(0, zcvet(t), "./...")
}

// The embedder is in a package that is not named, and that the finding's does not import.
func TestFixSeesAnEmbedderElsewhere(t *testing.T) {
	sh := spreadOut(t)
	drivertest.Write(t, sh.path("shout/shout.go"), `package shout

import (
	"bytes"

	"m/internal/web"
)

type Writer struct{ *web.Recorder }

func (w Writer) Write(p []byte) (int, error) { return w.Recorder.Write(bytes.ToUpper(p)) }
`)
	sh.expect(0, zcvet(t), "-fix", "-unsafe-fixes", ".")
	assert.False(t, sh.hasReadFrom("web.go"))
	report := sh.expect(3, zcvet(t), "report", ".").stdout
	assert.Contains(t, report, "no fix:  Writer would inherit the method")
	assert.Contains(t, report, "docs/fixes.md#a-forwarding-method")

	e, hovers := startServer(t, zcvet(t)), ""
	for _, name := range []string{"main.go", "internal/web/web.go"} {
		e.Open(sh.path(name), drivertest.Read(t, sh.path(name)))
	}
	for _, name := range []string{"main.go", "internal/web/web.go"} {
		for _, d := range e.Await(sh.path(name)) {
			var hover struct{ Contents struct{ Value string } }
			require.Nil(t, e.Call("textDocument/hover", lsptest.Object{"textDocument": lsptest.Document(sh.path(name)), "position": d.Range.Start}, &hover))
			hovers += hover.Contents.Value
		}
	}
	assert.Regexp(t, `none, since Writer would inherit the method.*docs/fixes.md#a-forwarding-method`, hovers)
}

func TestEditorOffersUnsafeFixesInOtherFiles(t *testing.T) {
	sh := spreadOut(t)
	e := startServer(t, zcvet(t))
	for _, name := range []string{"main.go", "internal/web/meter.go"} {
		e.Open(sh.path(name), drivertest.Read(t, sh.path(name)))
	}
	var titles []string
	for _, name := range []string{"main.go", "internal/web/meter.go"} {
		for _, d := range e.Await(sh.path(name)) {
			var actions []struct {
				Title       string
				IsPreferred bool
				Edit        struct{ Changes map[string]any }
			}
			require.Nil(t, e.Call("textDocument/codeAction", lsptest.Object{
				"textDocument": lsptest.Document(sh.path(name)), "range": d.Range, "context": lsptest.Object{"diagnostics": []any{}},
			}, &actions))
			require.Len(t, actions, 1)
			if titles = append(titles, actions[0].Title); !actions[0].IsPreferred {
				assert.Contains(t, actions[0].Edit.Changes, lsptest.URI(sh.path("internal/web/meter.go")))
			}
		}
	}
	assert.Contains(t, strings.Join(titles, "\n"), "Add a ReadFrom method to metered (unsafe: ")
}
