package engine_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"

	"github.com/zcvet/zcvet/internal/engine"
)

func TestOptions(t *testing.T) {
	const (
		proven  = "Proven hidden"
		open    = "Open hidden"
		loop    = "Loop loop"
		served  = "Served hidden"
		chunked = "Chunked chunked"
		hashed  = "Hashed needed"
		paced   = "Paced needed"
		escapes = "Middleware possible"
		oldGo   = "Forwarded hidden"
	)
	pkgs := under(t, appPackages, "options")
	for _, test := range []struct {
		opts  engine.Options
		flags []string
		want  []string
	}{
		{want: []string{proven, open, loop, served, chunked}},
		{engine.Options{Checks: "all"}, []string{"-checks=all"}, []string{proven, open, loop, served, chunked, hashed, paced, escapes}},
		{engine.Options{Checks: "needed"}, []string{"-checks=needed"}, []string{hashed, paced}},
		{engine.Options{Checks: "possible"}, []string{"-checks=possible"}, []string{escapes}},
		{engine.Options{Checks: "-hidden"}, []string{"-checks=-hidden"}, []string{loop, chunked}},
		{engine.Options{Checks: "loop,needed"}, []string{"-checks", "loop,needed"}, []string{loop, hashed, paced}},
		{engine.Options{Checks: "-all"}, []string{"-checks=-all"}, nil},
		{engine.Options{Go: "1.24"}, []string{"-go=1.24"}, []string{proven, open, loop, served, oldGo}}, // a length would not help Chunked
		{engine.Options{Go: "1.25"}, []string{"-go=1.25"}, []string{proven, open, loop, served, chunked}},
		{engine.Options{Go: "1.99"}, []string{"-go=1.99"}, []string{proven, open, loop, served, chunked}},
		{engine.Options{Proven: true}, []string{"-proven"}, []string{proven, loop, served, chunked}},
		{engine.Options{AssumeTLS: true}, []string{"-assume-tls"}, []string{proven, open, loop}},
		{engine.Options{AssumeTLS: true, Checks: "possible"}, []string{"-assume-tls", "-checks=possible"}, nil},
	} {
		t.Run(strings.Join(test.flags, " "), func(t *testing.T) {
			assert.ElementsMatch(t, test.want, brief(analyze(t, engine.New(test.opts), pkgs)), "as options")
			a := engine.New(engine.Options{})
			require.NoError(t, a.Flags.Parse(test.flags))
			assert.ElementsMatch(t, test.want, brief(analyze(t, a, pkgs)), "as flags")
		})
	}
}

func TestOptionalChecksSayWhy(t *testing.T) {
	found := analyze(t, engine.New(engine.Options{Checks: "needed,possible"}), under(t, appPackages, "options"))
	want := map[string]string{
		"Hashed":     `^io.TeeReader .*may be needed.*sendfile`,
		"Paced":      `^patient sleeps.*may be needed.*sendfile`,
		"Middleware": `^\*recorder has no ReadFrom.*could not use sendfile`,
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(want)), each(found, func(f finding) string { return f.fn }))
	for _, f := range found {
		assert.Regexp(t, want[f.fn], f.Message)
	}
}

func TestBadOptions(t *testing.T) {
	pkgs := under(t, appPackages, "options")
	for _, test := range []struct {
		opts              engine.Options
		flag, value, want string
	}{
		{engine.Options{Checks: "hiden"}, "checks", "hiden", `"hiden": want one of default, all, hidden, loop`},
		{engine.Options{Checks: "loop,,hidden"}, "checks", "loop,,hidden", `unknown check ""`},
		{engine.Options{Go: "1.21"}, "go", "1.21", `"1.21": want 1.22 or later`},
		{engine.Options{Go: "latest"}, "go", "latest", `"latest": want 1.22 or later`},
	} {
		assert.ErrorContains(t, test.opts.Validate(), test.want)

		graph, err := checker.Analyze([]*analysis.Analyzer{engine.New(test.opts)}, pkgs, nil)
		require.NoError(t, err)
		assert.ErrorContains(t, graph.Roots[0].Err, test.want, "a run must not look clean")

		flags := &engine.New(engine.Options{}).Flags
		assert.ErrorContains(t, flags.Set(test.flag, test.value), test.want)
		assert.Empty(t, flags.Lookup(test.flag).Value.String(), "a refused value must not stick")
	}
}

func TestInstancesAreIndependent(t *testing.T) {
	loops, needed := engine.New(engine.Options{}), engine.New(engine.Options{Checks: "needed"})
	require.NoError(t, loops.Flags.Set("checks", "loop"))
	graph, err := checker.Analyze([]*analysis.Analyzer{loops, needed, engine.Analyzer}, under(t, appPackages, "options"), nil)
	require.NoError(t, err)
	got := map[*analysis.Analyzer][]string{}
	for _, action := range graph.Roots {
		got[action.Analyzer] = brief(findingsOf(t, []*checker.Action{action}))
	}
	assert.Equal(t, []string{"Loop loop"}, got[loops])
	assert.Equal(t, []string{"Hashed needed", "Paced needed"}, got[needed])
	assert.Contains(t, got[engine.Analyzer], "Proven hidden")
	assert.NotContains(t, got[engine.Analyzer], "Hashed needed")
}

func TestEachCheckIsDocumented(t *testing.T) {
	urls := map[string]string{}
	for _, c := range engine.Checks() {
		assert.Regexp(t, c.Name+" +"+regexp.QuoteMeta(c.Summary), engine.Analyzer.Doc)
		urls[c.Name] = c.URL
	}
	for _, f := range analyze(t, engine.New(engine.Options{Checks: "all"}), under(t, appPackages, ".")) {
		assert.NotEmpty(t, f.URL, f.String())
		assert.Equal(t, urls[f.Category], f.URL, f.String())
	}
}
