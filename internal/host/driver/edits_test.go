package driver_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

// run analyses a module with the real analyzer, as a new process would.
func run(t *testing.T, cache string, opts engine.Options, q driver.Query) *driver.Outcome {
	return runAnalyzer(t, cache, engine.New(opts), q)
}

func runAnalyzer(t *testing.T, cache string, a *analysis.Analyzer, q driver.Query) *driver.Outcome {
	t.Setenv(driver.CacheVariable, cache)
	g, err := driver.List(t.Context(), q, nil)
	require.NoError(t, err)
	d := driver.New(a)
	o, err := d.Analyze(t.Context(), nil, g)
	require.NoError(t, err)
	o.Findings, err = d.Mend(t.Context(), o.Findings)
	require.NoError(t, err)
	return o
}

const twoModules = `-- go.mod --
module m
go 1.22
require example.com/dep v0.0.0
replace example.com/dep => ./dep
-- dep/.git --
-- dep/go.mod --
module example.com/dep
go 1.22
`

// A variant is a file with a hole, and what may fill it.
type variant struct {
	name, text string
	fills      []string
}

var variants = []variant{
	{"dep/dep.go", "package dep\nimport \"io\"\nfunc Send(w io.Writer, r io.Reader) { %s }\n", []string{
		"io.Copy(w, r)", "io.Copy(w, struct{ io.Reader }{r})", "io.CopyN(w, r, 1<<30)", "",
	}},
	{"wrap/wrap.go", `package wrap
import "io"
type Counter struct { R io.Reader; N int }
func (c *Counter) Read(p []byte) (int, error) { n, err := c.R.Read(p); c.N += n; return n, err }
func Around(r io.Reader) io.Reader { %s }
`, []string{"return &Counter{R: r}", "return r", "return struct{ io.Reader }{r}", "return &Counter{R: Around(r)}"}},
	{"wrap/extra.go", "//go:build extra\n\npackage wrap\nimport \"io\"\n%s\n", []string{
		"func (c *Counter) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, c.R) }", "var _ io.Reader",
	}},
	{"app/app.go", `package app
import ("example.com/dep"; "io"; "m/wrap"; "os")
type tally struct { r io.Reader; n int }
func (t *tally) Read(p []byte) (int, error) { n, err := t.r.Read(p); t.n += n; return n, err }
func Copy(from, to string) {
	src, _ := os.Open(from)
	dst, _ := os.Create(to)
	io.Copy(dst, wrap.Around(src))
	dep.Send(dst, %s)
	io.Copy(dst, &tally{r: src})
}
`, []string{"src", "wrap.Around(src)", "io.NopCloser(struct{ io.Reader }{src})"}},
	{"app/app_test.go", "package app\n%s\n", []string{"", "type spy struct{ *tally }"}},
	{"main.go", "package main\nimport \"m/app\"\nfunc main() { app.Copy(\"a\", \"b\"); %s }\n", []string{"", "", "println()", "missing()"}},
}

func TestCachedAndUncachedRunsAgreeOverRandomEdits(t *testing.T) {
	dir, cache := drivertest.Tree(t, twoModules), t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	write := func(v variant, fill int) {
		drivertest.Write(t, filepath.Join(dir, v.name), strings.Repeat("\n", random.IntN(2))+fmt.Sprintf(v.text, v.fills[fill]))
	}
	for _, v := range variants {
		write(v, 0)
	}
	seen := map[string]bool{}
	for step := range 24 {
		v := variants[random.IntN(len(variants))]
		write(v, random.IntN(len(v.fills)))
		q := driver.Query{Dir: dir, Patterns: []string{"./..."}}
		var opts engine.Options
		t.Setenv("CGO_ENABLED", fmt.Sprint(step/4%2))
		switch random.IntN(6) {
		case 0:
			q.Tags = "extra"
		case 1:
			q.Patterns = []string{"./app"}
		case 2:
			q.Patterns = append(q.Patterns, "example.com/dep")
		case 3:
			opts.Checks = "all,-hidden"
		}
		want := run(t, "off", opts, q)
		require.Equal(t, want, run(t, cache, opts, q), "step %d", step)
		var messages []string
		for _, f := range want.Findings {
			messages = append(messages, f.Message)
		}
		seen[fmt.Sprint(messages)] = true
	}
	assert.Greater(t, len(seen), 6, "the edits must change the findings")
}

func TestAnErrorInADependencyCountsOnceItIsReached(t *testing.T) {
	dir, cache := drivertest.Tree(t, twoModules+"-- dep/dep.go --\npackage dep\nfunc F() { missing() }\n"), t.TempDir()
	q := driver.Query{Dir: dir, Patterns: []string{"."}}
	drivertest.Write(t, filepath.Join(dir, "m.go"), "package m\nimport _ \"example.com/dep\"\n")
	assert.Empty(t, run(t, cache, engine.Options{}, q).Errors)

	drivertest.Write(t, filepath.Join(dir, "m.go"), "package m\nimport \"example.com/dep\"\nfunc F() { dep.F() }\n")
	for range 2 {
		assert.Contains(t, fmt.Sprint(run(t, cache, engine.Options{}, q).Errors), "dep.go:2:12: undefined: missing")
	}
}

func TestADependencysBodiesAreCheckedOnlyOnceAStreamReachesThem(t *testing.T) {
	dir := drivertest.Tree(t, `-- go.mod --
module m
go 1.22
require example.com/dep v1.0.0
-- vendor/modules.txt --
# example.com/dep v1.0.0
## explicit; go 1.22
example.com/dep/high
example.com/dep/low
-- vendor/example.com/dep/low/low.go --
package low
import "io"
func Log() { missing() }
func Send(w io.Writer, r io.Reader) { io.Copy(w, r) }
-- vendor/example.com/dep/high/high.go --
package high
import ("io"; "example.com/dep/low")
func Log() { low.Log() }
func Send(w io.Writer, r io.Reader) { low.Send(w, r) }
`)
	errorsOf := func(call string) string {
		drivertest.Write(t, filepath.Join(dir, "m.go"), "package m\nimport (\"os\"; \"example.com/dep/high\")\nfunc F(f *os.File) { "+call+" }\n")
		return fmt.Sprint(run(t, "off", engine.Options{}, driver.Query{Dir: dir, Patterns: []string{"."}}).Errors)
	}
	assert.Equal(t, "[]", errorsOf("high.Log()"))
	assert.Contains(t, errorsOf("high.Send(f, f)"), "undefined: missing")
}

func TestFixesArePlannedFromCachedCopies(t *testing.T) {
	archive := twoModules
	for _, v := range variants {
		archive += "-- " + v.name + " --\n" + fmt.Sprintf(v.text, v.fills[0])
	}
	q := driver.Query{Dir: drivertest.Tree(t, archive), Patterns: []string{"./..."}}
	cache := t.TempDir()
	want := run(t, cache, engine.Options{}, q).Findings
	require.True(t, slices.ContainsFunc(want, func(f driver.Finding) bool { return f.Fix != nil }))

	main := filepath.Join(q.Dir, "main.go")
	drivertest.Write(t, main, drivertest.Read(t, main)+"// edited\n")
	a, analysed := engine.New(engine.Options{}), make(chan string, len(variants))
	analyse := a.Run
	a.Run = func(pass *analysis.Pass) (any, error) {
		analysed <- pass.Pkg.Path()
		return analyse(pass)
	}
	assert.Equal(t, want, runAnalyzer(t, cache, a, q).Findings)
	require.Len(t, analysed, 1)
	assert.Equal(t, "m", <-analysed)
}

func TestTheStandardLibraryIsNotAnalysed(t *testing.T) {
	s := newSession(t, chain)
	s.edit("low/low.go", "package low\nimport \"unicode/utf8\"\nfunc F() { utf8.RuneLen(0) }\n")
	o, _ := s.analyze()
	assert.Empty(t, o.Errors)
	assert.Equal(t, []string{"m/low", "m/mid", "m/top"}, s.visited)
}
