package engine_test

//go:generate go test -run ^TestPages$ -update

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

var update = flag.Bool("update", false, "rewrite the pages in docs/checks")

const (
	textDir  = "check/doc"
	pagesDir = "../../docs/checks"
)

// A page is a check and the files of its archive.
type page struct {
	engine.Check
	files map[string]string
}

var examples = []string{"bad", "good"}

func readPages() []page {
	var pages []page
	for _, c := range engine.Checks() {
		pages = append(pages, page{c, engine.PageTexts(c)})
	}
	return pages
}

// withLF undoes what git may do to a checkout on Windows.
func withLF(text []byte) string { return strings.ReplaceAll(string(text), "\r\n", "\n") }

// exampleModule has each example in the folder CHECK/bad or CHECK/good.
func exampleModule(t *testing.T, pages []page, runnable bool) rig.Module {
	m, err := rig.Create(t.TempDir(), "example.com/app")
	require.NoError(t, err)
	files := map[string][]byte{
		"go.mod":        []byte("module example.com/app\ngo 1.22\nrequire example.com/assets v0.0.0\nreplace example.com/assets => ./assets\n"),
		"assets/.git":   nil, // another checkout, and so someone else's code
		"assets/go.mod": []byte("module example.com/assets\ngo 1.22\n"),
	}
	for _, p := range pages {
		if dependency, ok := p.files["assets.go"]; ok {
			files["assets/assets.go"] = []byte(dependency)
		}
		for _, example := range examples {
			dir := p.Name + "/" + example + "/"
			files[dir+"example.go"] = []byte(p.files[example+".go"])
			if runner, ok := p.files[rig.MainFile]; ok && runnable {
				files[dir+rig.MainFile] = []byte(runner)
			}
		}
	}
	require.NoError(t, m.Write(files))
	return m
}

// TestPages checks each page's examples, and that docs/checks is current.
func TestPages(t *testing.T) {
	pages := readPages()
	found := analyze(t, engine.New(engine.Options{Checks: "all"}), load(t, exampleModule(t, pages, false).Dir, []string{"GOOS=linux"}, "./..."))
	in := func(p page, example string) []finding {
		return slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return f.pkg != "example.com/app/"+p.Name+"/"+example })
	}
	want := map[string]string{"README.md": index(pages)}
	for _, p := range pages {
		assert.Empty(t, each(in(p, "good"), finding.String), p.Name)
		bad := slices.DeleteFunc(in(p, "bad"), func(f finding) bool { return f.Category != p.Name })
		require.Len(t, bad, 1, "%s reports its bad example once", p.Name)
		assert.True(t, strings.HasSuffix(p.URL, "/docs/checks/"+p.Name+".md"), p.URL)
		want[p.Name+".md"] = p.render(bad[0])
	}

	for name, text := range want {
		if *update {
			require.NoError(t, os.WriteFile(filepath.Join(pagesDir, name), []byte(text), 0o644))
		}
		got, err := os.ReadFile(filepath.Join(pagesDir, name))
		require.NoError(t, err)
		assert.Equal(t, text, withLF(got), "%s is stale: run go generate ./internal/engine", name)
	}
	entries, err := os.ReadDir(pagesDir)
	require.NoError(t, err)
	for _, e := range entries {
		assert.NotEmpty(t, want[e.Name()], "%s belongs to no check", e.Name())
	}
}

func TestPagesAgreeWithTheKernel(t *testing.T) {
	observetest.NeedTracing(t)
	pages := readPages()
	want := map[string]string{}
	for _, p := range pages {
		for i, carrier := range strings.Fields(p.files["kernel"]) {
			want[p.Name+"/"+examples[i]] = carrier
		}
	}
	m := exampleModule(t, pages, true)
	names, err := m.Programs()
	require.NoError(t, err)
	outcomes, err := m.Run(t.Context(), names)
	require.NoError(t, err)
	got := map[string]string{}
	for name, o := range outcomes {
		assert.NoError(t, o.Err, name)
		assert.True(t, slices.ContainsFunc(o.Delivered, func(d rig.Delivery) bool { return d.Intact == rig.DefaultPayloadSize }),
			"%s delivers %v", name, o.Delivered)
		got[name] = o.Carrier
	}
	assert.Equal(t, want, got)
}

const generatedNote = "<!-- Generated from internal/engine/" + textDir + " by go generate ./internal/engine. DO NOT EDIT. -->\n\n"

func (p page) render(f finding) string {
	return generatedNote + engine.RenderPage(p.Check, fmt.Sprintf("example.go:%d:%d: %s", f.at.Line, f.at.Column, f.Message))
}

func TestPagesStandAlone(t *testing.T) {
	for _, c := range engine.Checks() {
		assert.Contains(t, c.Page(), "## Good\n\n", c.Name)
		assert.NotRegexp(t, `\]\([\w./-]+\.md`, c.Page(), "%s has a relative link", c.Name)
	}
}

func index(pages []page) string {
	text := generatedNote + "# Checks\n\n| Check | Default | Finds that |\n|---|---|---|\n"
	for _, p := range pages {
		text += fmt.Sprintf("| [%s](%[1]s.md) | %s | %s |\n", p.Name, map[bool]string{true: "on", false: "off"}[p.Default], p.Summary)
	}
	return text + "\nA finding's category is its check's name. `-checks` takes a list of `default`, `all` and names, with `-name` to remove one.\n"
}
