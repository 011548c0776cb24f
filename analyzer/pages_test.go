package analyzer_test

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
	"golang.org/x/tools/txtar"

	"github.com/zcvet/zcvet/analyzer"
	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

var update = flag.Bool("update", false, "rewrite the pages in docs/checks")

const (
	textDir  = "internal/check/doc"
	pagesDir = "../docs/checks"
)

// A page is the text of one check, from a txtar archive. Its comment says why
// the check exists, and its files are:
//
//	bad.go, good.go  the examples
//	assets.go        a package of another module that they import, if any
//	mend.md          how the good one differs
//	ignore.md        when to ignore a finding
//	kernel           what moves the payload in each example, if the page says
//	case.go          runs an example, for kernel
type page struct {
	analyzer.Check
	why   string
	files map[string]string
}

var examples = []string{"bad", "good"}

func readPages(t *testing.T) []page {
	var pages []page
	for _, c := range analyzer.Checks() {
		text, err := os.ReadFile(filepath.Join(textDir, c.Name+".txtar"))
		require.NoError(t, err)
		archive := txtar.Parse([]byte(withLF(text)))
		p := page{c, string(archive.Comment), map[string]string{}}
		for _, f := range archive.Files {
			p.files[f.Name] = string(f.Data)
		}
		pages = append(pages, p)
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
	pages := readPages(t)
	found := analyze(t, analyzer.New(analyzer.Options{Checks: "all"}), load(t, exampleModule(t, pages, false).Dir, []string{"GOOS=linux"}, "./..."))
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
		assert.Equal(t, text, withLF(got), "%s is stale: run go generate ./analyzer", name)
	}
	entries, err := os.ReadDir(pagesDir)
	require.NoError(t, err)
	for _, e := range entries {
		assert.NotEmpty(t, want[e.Name()], "%s belongs to no check", e.Name())
	}
}

func TestPagesAgreeWithTheKernel(t *testing.T) {
	observetest.NeedTracing(t)
	pages := readPages(t)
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

const generatedNote = "<!-- Generated from analyzer/" + textDir + " by go generate ./analyzer. DO NOT EDIT. -->\n\n"

func (p page) render(f finding) string {
	var b strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&b, format, args...) }
	carriers := strings.Fields(p.files["kernel"])
	example := func(i int) {
		if len(carriers) > 0 {
			add("%s\n\n", moves(carriers[i]))
		}
		add("```go\n%s```\n\n", p.files[examples[i]+".go"])
	}

	add("%s# %s\n\n%s. ", generatedNote, p.Name, sentence(p.Summary))
	if p.Default {
		add("On by default.\n\n")
	} else {
		add("Off by default: turn it on with `-checks=default,%s`.\n\n", p.Name)
	}
	add("## Why\n\n%s\n## Bad\n\n", p.why)
	example(0)
	if dependency, ok := p.files["assets.go"]; ok {
		add("The dependency:\n\n```go\n%s```\n\n", dependency)
	}
	add("zcvet says:\n\n```text\nexample.go:%d:%d: %s\n```\n\n## Good\n\n", f.at.Line, f.at.Column, f.Message)
	example(1)
	add("%s\n## When to ignore it\n\n%s", p.files["mend.md"], p.files["ignore.md"])
	if p.Name != "directive" {
		add("\nAccept a finding with [`//zcvet:ignore REASON`](../directives.md).\n")
	}
	return b.String()
}

func moves(carrier string) string {
	if carrier == observe.None {
		return "The bytes pass through user space."
	}
	return "The kernel moves the bytes, with " + carrier + "."
}

func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] }

func index(pages []page) string {
	text := generatedNote + "# Checks\n\n| Check | Default | Finds that |\n|---|---|---|\n"
	for _, p := range pages {
		text += fmt.Sprintf("| [%s](%[1]s.md) | %s | %s |\n", p.Name, map[bool]string{true: "on", false: "off"}[p.Default], p.Summary)
	}
	return text + "\nA finding's category is its check's name. `-checks` takes a list of `default`, `all` and names, with `-name` to remove one.\n"
}
