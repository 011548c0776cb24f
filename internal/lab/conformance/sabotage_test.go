package conformance

// These tests break something on purpose, to show that the checks can fail.

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/lab/progen"
)

// mutate returns the text of a file with one piece replaced.
func mutate(t *testing.T, name, old, replacement string) []byte {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	require.Equal(t, 1, bytes.Count(text, []byte(old)), "%s must hold %q once", name, old)
	return bytes.Replace(text, []byte(old), []byte(replacement), 1)
}

func kinds(r Result) (all []Kind) {
	for _, f := range r.Faults {
		all = append(all, f.Kind)
	}
	return all
}

func TestWrongLabelAndWrongBytesAreCaught(t *testing.T) {
	observetest.NeedTracing(t)
	m, err := goldenModule(t).Copy(t.TempDir())
	require.NoError(t, err)
	raw := filepath.Join(m.Dir, "basic/raw/case.go")
	require.NoError(t, m.Write(map[string][]byte{
		"sabotage/bytes/case.go":     mutate(t, raw, "io.Copy(conn, f)", "io.Copy(conn, io.NewSectionReader(f, 0, 1<<20))"),
		"sabotage/label/case.go":     mutate(t, raw, "kernel=sendfile", "kernel=splice"),
		"sabotage/no_label/case.go":  mutate(t, raw, "//golden:", "//"),
		"sabotage/untouched/case.go": mutate(t, raw, "//golden:", "//golden:"),
	}))
	short := filepath.Join(m.Dir, "sabotage/bytes/case.go")
	require.NoError(t, os.WriteFile(short, mutate(t, short, "kernel=sendfile", "kernel=none"), 0o644))

	results, err := Golden(t.Context(), Target{}, m, regexp.MustCompile("^sabotage/"))
	require.NoError(t, err)
	require.Len(t, results, 4)
	for i, want := range [][]Kind{{Broken}, {Mislabelled}, {Mislabelled}, nil} {
		assert.Equal(t, want, kinds(results[i]), results[i].Name)
	}
}

func TestWrongRuleIsCaught(t *testing.T) {
	observetest.NeedTracing(t)
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	// Make the simulator forget that O_APPEND rules out a kernel copy.
	rules := filepath.Join(root, "internal/engine/dispatch/ends.go")
	mutant, overlay := filepath.Join(t.TempDir(), "ends.go"), filepath.Join(t.TempDir(), "overlay.json")
	require.NoError(t, os.WriteFile(mutant, mutate(t, rules, "if to == stream.AppendFile {", "if false {"), 0o644))
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{rules: mutant}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, replace, 0o644))

	cmd := exec.CommandContext(t.Context(), "go", "run", "-overlay", overlay, "./internal/lab/cmd/conform",
		"tables", "-run", `^from \[TCP\] to \[(O_APPEND )?file\] by io\.Copy,`)
	cmd.Dir = root
	out, err := cmd.CombinedOutput()
	require.Error(t, err, "%s", out)
	assert.Contains(t, string(out), "[O_APPEND file] by io.Copy, inline: wrong verdict: the kernel used none")
	assert.Regexp(t, `2 programs: .*; 1 with faults`, string(out))
}

func TestWrongReleaseIsCaught(t *testing.T) {
	observetest.NeedTracing(t)
	results, err := Tables(t.Context(), Target{Model: "1.24"}, regexp.MustCompile(`^from \[file\] to \[TCP( > bufio.Writer)?\] by io\.Copy,`))
	require.NoError(t, err)
	require.Len(t, results, 2)
	for _, r := range results {
		assert.Equal(t, regexp.MustCompile("bufio").MatchString(r.Name), r.Has(Contradicted), r.Name)
	}
}

func TestBadFixesAreCaught(t *testing.T) {
	observetest.NeedTracing(t)
	// Each program is from [file > anonymous mask], and gets these edits as its fix.
	const mask = "struct{ io.Reader }{src0}"
	tests := []struct {
		edits [][2]string
		want  string
	}{
		{[][2]string{{mask, "src0"}, {mask, "src0"}}, ""},
		{[][2]string{{mask, "src0"}, {mask, "(src0)"}}, "overlap"},
		{[][2]string{{mask, "src00"}}, "does not build"},
		{[][2]string{{mask, "io.TeeReader(src0, io.Discard)"}}, "user space"},
		{[][2]string{{mask, "io.LimitReader(src0, e.Size-1)"}}, "delivers"},
		{[][2]string{{mask, "src0"}, {`"copied", n`, `"copied", n+1`}}, "prints"},
	}
	masked := src("anonymous mask").between(pair{file, tcp})
	m, names, err := writePrograms(t.TempDir(), slices.Repeat([]progen.Program{masked}, len(tests)))
	require.NoError(t, err)
	trials, err := try(t.Context(), m, Target{}, names)
	require.NoError(t, err)
	for i, test := range tests {
		name := filepath.Join(m.Dir, names[i], progen.MainFile)
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		source := trials[i].fset.AddFile(name, -1, len(text))
		var fix engine.Fix
		for _, e := range test.edits {
			at := bytes.Index(text, []byte(e[0]))
			fix.TextEdits = append(fix.TextEdits, analysis.TextEdit{Pos: source.Pos(at), End: source.Pos(at + len(e[0])), NewText: []byte(e[1])})
		}
		trials[i].opinion = &opinion{fset: trials[i].fset}
		trials[i].fixes[inFile] = []*engine.Fix{&fix}
	}

	results := make([]Result, len(tests))
	require.NoError(t, checkFixes(t.Context(), m, trials, results))
	for i, test := range tests {
		assert.True(t, results[i].Fixed)
		if test.want == "" {
			assert.Empty(t, results[i].Faults)
		} else if assert.Equal(t, []Kind{BadFix}, kinds(results[i]), test.want) {
			assert.Contains(t, results[i].Faults[0].Detail, test.want)
		}
	}
}

func TestFailuresShrink(t *testing.T) {
	// Pretend that zcvet is wrong about every bufio.Writer, and crashes on every channel.
	judge := func(p progen.Program) (r Result) {
		for _, step := range p.Destination {
			switch step.Name {
			case "bufio.Writer":
				r.fault(Contradicted, "pretended")
			case "channel":
				r.fault(Crashed, "pretended")
			}
		}
		return r
	}
	check := func(_ context.Context, programs []progen.Program) (results []Result, _ error) {
		for _, p := range programs {
			results = append(results, judge(p))
		}
		return results, nil
	}
	var failures []Failure
	for seed := uint64(1); len(failures) < 5; seed++ {
		if p := progen.Random(seed); slices.Equal(kinds(judge(p)), []Kind{Contradicted}) {
			failures = append(failures, Failure{seed, p, judge(p)})
		}
	}

	shrunk, err := Shrink(t.Context(), check, failures)
	require.NoError(t, err)
	require.Len(t, shrunk, 1)
	assert.Equal(t, dst("bufio.Writer").between(pair{file, file}), shrunk[0].Program)
	assert.Equal(t, failures[0].Seed, shrunk[0].Seed)
	assert.Regexp(t, `(?s)^seed \d+: .*wrong verdict: pretended.*bufio\.NewWriter\(dst0\)`, shrunk[0].String())
}
