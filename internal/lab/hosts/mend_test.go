package hosts

import (
	"encoding/json"
	"path/filepath"
	"regexp"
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

const ownCopy = "internal/zerocopy/zerocopy.go"

func (s shell) read(name string) string { return drivertest.Read(s.t, s.path(name)) }

func TestFixAcrossTheModule(t *testing.T) {
	t.Parallel()
	sh := spreadOut(t)
	goMod := sh.read("go.mod")
	assert.Contains(t, sh.expect(3, zcvet(t), ".").stderr, "web.metered has no ReadFrom")
	for _, flags := range [][]string{{"-json", "."}, {"-fix", "-diff", "."}} {
		shown := sh.expect(0, zcvet(t), flags...).stdout
		assert.Contains(t, shown, "zerocopy.Handler(", flags)
		assert.Contains(t, shown, "func Move(", "%v shows the new files", flags)
		assert.NoDirExists(t, sh.path("internal/zerocopy"))
	}
	assert.Equal(t, "zcvet: 2 findings mended, 0 left\n", sh.expect(0, zcvet(t), "-fix", ".").stderr)
	assert.Contains(t, sh.read("internal/web/meter.go"), "func(n int64) { m.add(int(n)) }")
	assert.Equal(t, goMod, sh.read("go.mod"))
	sh.expect(0, "go", "vet", "./...")
	assert.Contains(t, sh.expect(0, zcvet(t), "explain", "main.go").stdout, "sendfile")
	sh.expect(0, zcvet(t), "./...")

	// A later wrapper needs only its method, which go vet too can add.
	drivertest.Write(t, sh.path("main.go"), strings.Replace(sh.read("main.go"), "web.Log(files)", "web.Log(tag(files))", 1)+`
type tagged struct {
	http.ResponseWriter
	tag string
}

func tag(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(tagged{w, "a"}, r) })
}
`)
	assert.Contains(t, sh.expect(3, zcvet(t), ".").stderr, "tagged has no ZeroCopyDestination method")
	sh.expect(0, "go", "vet", "-vettool="+zcvet(t), "-fix", ".")
	sh.expect(0, zcvet(t), "./...")
}

func TestFixKeepsTheCopyUpToDate(t *testing.T) {
	t.Parallel()
	sh := spreadOut(t)
	sh.expect(0, zcvet(t), "-fix", ".")
	current := sh.read(ownCopy)
	files, err := filepath.Glob(sh.path("internal/zerocopy/*.go"))
	require.NoError(t, err)
	age := func() {
		for _, name := range files {
			drivertest.Write(t, name, regexp.MustCompile(`revision \d+`).ReplaceAllString(drivertest.Read(t, name), "revision 0"))
		}
	}
	age()
	sh.expect(0, zcvet(t), "-fix", ".")
	assert.Equal(t, current, sh.read(ownCopy))

	age()
	edited := sh.read(ownCopy) + "\n// Ours.\n"
	drivertest.Write(t, sh.path(ownCopy), edited)
	sh.expect(0, zcvet(t), "-fix", ".")
	assert.Equal(t, edited, sh.read(ownCopy))
}

func TestFixLeavesAnotherPackageAlone(t *testing.T) {
	t.Parallel()
	sh := spreadOut(t)
	drivertest.Write(t, sh.path(ownCopy), "package zerocopy\n")
	assert.Contains(t, sh.expect(0, zcvet(t), "-fix", ".").stderr, "0 findings mended")
	assert.Equal(t, "package zerocopy\n", sh.read(ownCopy))
}

func TestFixIsWithheldForAnExcludedFile(t *testing.T) {
	t.Parallel()
	sh := spreadOut(t)
	sh.expect(0, zcvet(t), "-fix", "-diff", ".") // what is cached must not outlast the settings
	drivertest.Write(t, sh.path(".zcvet.yml"), "exclude: [main.go]\n")
	before := sh.read("main.go")
	assert.Contains(t, sh.expect(0, zcvet(t), "-fix", "./...").stderr, "0 findings mended")
	sh.expect(0, zcvet(t), "-fix", "-unsafe-fixes", "./...")
	assert.Equal(t, before, sh.read("main.go"))
	assert.Contains(t, sh.read("internal/web/web.go"), ") ReadFrom(")
}

// The new method makes a selector ambiguous, in code that the analysis does not see.
func TestFixChecksOtherBuilds(t *testing.T) {
	t.Parallel()
	const clash = `package other

import (
	"io"

	"m/internal/web"
)

type own struct{}

func (own) ZeroCopyDestination() (any, io.Writer, func(int64)) { return nil, nil, nil }

var _ = struct {
	*web.Recorder
	own
}{}.ZeroCopyDestination
`
	for _, test := range []struct{ file, head, build string }{
		{"a_test.go", "", "with its tests"},
		{"a_plan9.go", "", "for plan9/amd64"},
		{"a.go", "//go:build pro && !lite\n\n", "with -tags=pro"},
	} {
		sh := spreadOut(t)
		drivertest.Write(t, sh.path("other/doc.go"), "package other\n")
		drivertest.Write(t, sh.path("other/"+test.file), test.head+clash)
		before := sh.read("main.go")
		assert.Contains(t, sh.expect(1, zcvet(t), "-fix", "./...").stderr, "would not compile "+test.build)
		assert.Equal(t, before, sh.read("main.go"))
		assert.NoDirExists(t, sh.path("internal/zerocopy"))
	}
}

// The embedder is in a package that is not named, and that the finding's does not import.
func TestPlainFixSeesAnEmbedderElsewhere(t *testing.T) {
	t.Parallel()
	sh := spreadOut(t)
	drivertest.Write(t, sh.path("shout/shout.go"), `package shout

import (
	"bytes"

	"m/internal/web"
)

type Writer struct{ *web.Recorder }

func (w Writer) Write(p []byte) (int, error) { return w.Recorder.Write(bytes.ToUpper(p)) }
`)
	drivertest.Write(t, sh.path(ownCopy), "package zerocopy\n") // which leaves only plain fixes
	sh.expect(0, zcvet(t), "-fix", "-unsafe-fixes", ".")
	assert.Contains(t, sh.read("internal/web/meter.go"), ") ReadFrom(")
	assert.NotContains(t, sh.read("internal/web/web.go"), ") ReadFrom(")
}

func TestEditorOffersThePlainFixBesideTheSafeOne(t *testing.T) {
	t.Parallel()
	sh := spreadOut(t)
	e := startServer(t, zcvet(t))
	names, offers := []string{"main.go", "internal/web/meter.go"}, 0
	for _, name := range names {
		e.Open(sh.path(name), sh.read(name))
	}
	for _, name := range names {
		for _, d := range e.Await(sh.path(name)) {
			var actions []struct {
				Title       string
				IsPreferred bool
				Edit        json.RawMessage
			}
			require.Nil(t, e.Call("textDocument/codeAction", lsptest.Object{
				"textDocument": lsptest.Document(sh.path(name)), "range": d.Range, "context": lsptest.Object{"diagnostics": []any{}},
			}, &actions))
			require.Len(t, actions, 2)
			assert.True(t, actions[0].IsPreferred)
			assert.Contains(t, string(actions[0].Edit), `"kind":"create","uri":"`+lsptest.URI(sh.path(ownCopy)))
			assert.False(t, actions[1].IsPreferred)
			assert.Regexp(t, `^Add a ReadFrom method to \w+ \(unsafe: `, actions[1].Title)
			offers++
		}
	}
	assert.Positive(t, offers)
}
