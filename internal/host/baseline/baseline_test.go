package baseline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stored is what users have in their repositories: it must stay readable.
const stored = `{
  "version": 1,
  "findings": [
    {"package":".","function":"pump","check":"loop"},
    {"package":"log","function":"(*T).Wrap","check":"hidden","wrapper":"*example.com/log.recorder"}
  ]
}
`

var entries = Baseline{{".", "pump", "loop", ""}: {Line: 4}, {"log", "(*T).Wrap", "hidden", "*example.com/log.recorder"}: {Line: 5}}

func read(t *testing.T, text string) (Baseline, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o600))
	return Read(dir)
}

func TestReadAndWrite(t *testing.T) {
	for _, text := range []string{stored, "\uFEFF" + strings.ReplaceAll(stored, "\n", "\r\n")} {
		b, err := read(t, text)
		require.NoError(t, err)
		assert.Equal(t, entries, b)
	}
	dir := t.TempDir()
	require.NoError(t, entries.Write(dir))
	text, err := os.ReadFile(filepath.Join(dir, FileName))
	require.NoError(t, err)
	assert.Equal(t, stored, string(text))

	require.NoError(t, Baseline{}.Write(dir))
	b, err := Read(dir)
	require.NoError(t, err)
	assert.Empty(t, b)
}

func TestCopies(t *testing.T) {
	text := strings.NewReplacer(": 1", ": 2", `recorder"`, `recorder","copies":{"example.com/api.get":2}`).Replace(stored)
	b, err := read(t, text)
	require.NoError(t, err)
	assert.Equal(t, Copies{"example.com/api.get": 2}, b[b.Sorted()[1]].Copies)
	dir := t.TempDir()
	require.NoError(t, b.Write(dir))
	written, err := os.ReadFile(filepath.Join(dir, FileName))
	require.NoError(t, err)
	assert.Equal(t, text, string(written))
}

func TestBrokenFiles(t *testing.T) {
	edit := func(old, replacement string) string { return strings.Replace(stored, old, replacement, 1) }
	for text, want := range map[string]string{
		"":                           ":1: unexpected end",
		"null":                       ":1: want an object",
		`{"version": 1}`:             ":1: want an object",
		stored + stored:              ":8: invalid character",
		edit(": 1", ": 3"):           "from a newer zcvet",
		edit("findings", "finds"):    ":1: want an object",
		edit("wrapper", "wraper"):    ":5: want the strings",
		edit(`,"check":"loop"`, ""):  ":4: want the strings",
		edit("loop", "Loop"):         `:4: unknown check "Loop"`,
		edit("    {", "<<<<<<< a\n"): ":4: invalid character",
	} {
		_, err := read(t, text)
		assert.ErrorContains(t, err, want, text)
	}
}
