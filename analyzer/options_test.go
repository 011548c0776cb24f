package analyzer_test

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

	"github.com/zcvet/zcvet/analyzer"
)

func TestOptions(t *testing.T) {
	const (
		proven   = "Proven hidden"
		open     = "Open hidden"
		loop     = "Loop loop"
		served   = "Served hidden"
		chunked  = "Chunked chunked"
		hashed   = "Hashed needed"
		deadline = "Deadline needed"
		escapes  = "Middleware possible"
		oldGo    = "Forwarded hidden"
	)
	pkgs := under(t, appPackages, "options")
	for _, test := range []struct {
		opts  analyzer.Options
		flags []string
		want  []string
	}{
		{want: []string{proven, open, loop, served, chunked}},
		{analyzer.Options{Checks: "all"}, []string{"-checks=all"}, []string{proven, open, loop, served, chunked, hashed, deadline, escapes}},
		{analyzer.Options{Checks: "needed"}, []string{"-checks=needed"}, []string{hashed, deadline}},
		{analyzer.Options{Checks: "possible"}, []string{"-checks=possible"}, []string{escapes}},
		{analyzer.Options{Checks: "-hidden"}, []string{"-checks=-hidden"}, []string{loop, chunked}},
		{analyzer.Options{Checks: "loop,needed"}, []string{"-checks", "loop,needed"}, []string{loop, hashed, deadline}},
		{analyzer.Options{Checks: "-all"}, []string{"-checks=-all"}, nil},
		{analyzer.Options{Go: "1.24"}, []string{"-go=1.24"}, []string{proven, open, loop, served, oldGo}}, // a length would not help Chunked
		{analyzer.Options{Go: "1.25"}, []string{"-go=1.25"}, []string{proven, open, loop, served, chunked}},
		{analyzer.Options{Go: "1.99"}, []string{"-go=1.99"}, []string{proven, open, loop, served, chunked}},
		{analyzer.Options{Proven: true}, []string{"-proven"}, []string{proven, loop, served, chunked}},
		{analyzer.Options{AssumeTLS: true}, []string{"-assume-tls"}, []string{proven, open, loop}},
		{analyzer.Options{AssumeTLS: true, Checks: "possible"}, []string{"-assume-tls", "-checks=possible"}, nil},
	} {
		t.Run(strings.Join(test.flags, " "), func(t *testing.T) {
			assert.ElementsMatch(t, test.want, brief(analyze(t, analyzer.New(test.opts), pkgs)), "as options")
			a := analyzer.New(analyzer.Options{})
			require.NoError(t, a.Flags.Parse(test.flags))
			assert.ElementsMatch(t, test.want, brief(analyze(t, a, pkgs)), "as flags")
		})
	}
}

func TestOptionalChecksSayWhy(t *testing.T) {
	found := analyze(t, analyzer.New(analyzer.Options{Checks: "needed,possible"}), under(t, appPackages, "options"))
	want := map[string]string{
		"Hashed":     `^io.TeeReader .*may be needed.*sendfile`,
		"Deadline":   `^patient sets a deadline.*may be needed.*sendfile`,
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
		opts              analyzer.Options
		flag, value, want string
	}{
		{analyzer.Options{Checks: "hiden"}, "checks", "hiden", `"hiden": want one of default, all, hidden, loop`},
		{analyzer.Options{Checks: "loop,,hidden"}, "checks", "loop,,hidden", `unknown check ""`},
		{analyzer.Options{Go: "1.21"}, "go", "1.21", `"1.21": want 1.22 or later`},
		{analyzer.Options{Go: "latest"}, "go", "latest", `"latest": want 1.22 or later`},
	} {
		assert.ErrorContains(t, test.opts.Validate(), test.want)

		graph, err := checker.Analyze([]*analysis.Analyzer{analyzer.New(test.opts)}, pkgs, nil)
		require.NoError(t, err)
		assert.ErrorContains(t, graph.Roots[0].Err, test.want, "a run must not look clean")

		flags := &analyzer.New(analyzer.Options{}).Flags
		assert.ErrorContains(t, flags.Set(test.flag, test.value), test.want)
		assert.Empty(t, flags.Lookup(test.flag).Value.String(), "a refused value must not stick")
	}
}

func TestInstancesAreIndependent(t *testing.T) {
	loops, needed := analyzer.New(analyzer.Options{}), analyzer.New(analyzer.Options{Checks: "needed"})
	require.NoError(t, loops.Flags.Set("checks", "loop"))
	graph, err := checker.Analyze([]*analysis.Analyzer{loops, needed, analyzer.Analyzer}, under(t, appPackages, "options"), nil)
	require.NoError(t, err)
	got := map[*analysis.Analyzer][]string{}
	for _, action := range graph.Roots {
		got[action.Analyzer] = brief(findingsOf(t, []*checker.Action{action}))
	}
	assert.Equal(t, []string{"Loop loop"}, got[loops])
	assert.Equal(t, []string{"Hashed needed", "Deadline needed"}, got[needed])
	assert.Contains(t, got[analyzer.Analyzer], "Proven hidden")
	assert.NotContains(t, got[analyzer.Analyzer], "Hashed needed")
}

func TestEachCheckIsDocumented(t *testing.T) {
	urls := map[string]string{}
	for _, c := range analyzer.Checks() {
		assert.Regexp(t, c.Name+" +"+regexp.QuoteMeta(c.Summary), analyzer.Analyzer.Doc)
		urls[c.Name] = c.URL
	}
	for _, f := range analyze(t, analyzer.New(analyzer.Options{Checks: "all"}), under(t, appPackages, ".")) {
		assert.NotEmpty(t, f.URL, f.String())
		assert.Equal(t, urls[f.Category], f.URL, f.String())
	}
}
