package driver_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/analyzer"
	"github.com/zcvet/zcvet/internal/driver"
	"github.com/zcvet/zcvet/internal/driver/drivertest"
)

// run analyses a module with the real analyzer, as a new process would.
func run(t *testing.T, cache string, opts analyzer.Options, q driver.Query) *driver.Outcome {
	t.Setenv(driver.CacheVariable, cache)
	g, err := driver.List(t.Context(), q, nil)
	require.NoError(t, err)
	d := driver.New(analyzer.New(opts))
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
		var opts analyzer.Options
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
	assert.Empty(t, run(t, cache, analyzer.Options{}, q).Errors)

	drivertest.Write(t, filepath.Join(dir, "m.go"), "package m\nimport \"example.com/dep\"\nfunc F() { dep.F() }\n")
	for range 2 {
		assert.Contains(t, fmt.Sprint(run(t, cache, analyzer.Options{}, q).Errors), "dep.go:2:12: undefined: missing")
	}
}

func TestTheStandardLibraryIsNotAnalysed(t *testing.T) {
	s := newSession(t, chain)
	s.edit("low/low.go", "package low\nimport \"unicode/utf8\"\nfunc F() { utf8.RuneLen(0) }\n")
	o, _ := s.analyze()
	assert.Empty(t, o.Errors)
	assert.Equal(t, []string{"m/low", "m/mid", "m/top"}, s.visited)
}
