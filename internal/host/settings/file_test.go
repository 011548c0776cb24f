package settings

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/zcvet/zcvet/internal/engine"
)

// load returns the file with this text, as found from a folder beneath it, and the flags that it sets.
func load(t *testing.T, text string) (*File, string, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o600))
	f, err := Load(filepath.Join(dir, "a", "b"))
	if err != nil {
		return nil, "", err
	}
	a := engine.New(engine.Options{})
	err = f.Apply(&a.Flags)
	var set []string
	a.Flags.VisitAll(func(f *flag.Flag) {
		if f.Value.String() != f.DefValue {
			set = append(set, f.Name+"="+f.Value.String())
		}
	})
	return f, strings.Join(set, " "), err
}

func TestSpellings(t *testing.T) {
	const plain = "# ours\nchecks:\n  - all\n  - -loop\ngo: 1.30\nproven: true\nassume-tls:\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	for _, text := range []string{
		plain, utf16, "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"), "---\n" + plain + "---\n",
		"{checks: 'all,-loop', go: '1.30', proven: yes}", "checks: [all, -loop]\ngo: \"1.30\"\nproven: \"true\"",
	} {
		_, set, err := load(t, text)
		require.NoError(t, err, text)
		assert.Equal(t, "checks=all,-loop go=1.30 proven=true", set, text)
	}
	_, set, err := load(t, "# nothing yet\n")
	require.NoError(t, err)
	assert.Empty(t, set)
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"go: 1.24\nprovn: true":            `:2: unknown setting "provn"; the settings are assume-tls, checks, go, proven`,
		"\nproven: maybe":                  ":2: proven: want true or false",
		"proven: []":                       ":1: proven: want true or false",
		"checks: [hidden, hiden]":          `:1: checks: unknown check "hiden": want one of`,
		"checks: {a: b}":                   ":1: checks: want a string or a list",
		"go: 1.24\ngo: 1.25":               `:2: "go" is already set on line 1`,
		"checks:all":                       `:1: want lines such as`,
		"go: 1.24\n---\ngo: 1.25":          ":3: a second YAML document",
		"exclude:\n  - a\n  - /etc":        `:3: exclude: "/etc": want a folder or glob relative`,
		"exclude: ['[a']":                  `:1: exclude: "[a" is not a valid glob`,
		"exclude: a, b":                    "write a list in [brackets]",
		"exclude:\n\t- a":                  "line 2",
		strings.Repeat("#", maxFileSize+1): "larger than 1 MiB",
	} {
		_, _, err := load(t, text)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, FileName)
	}
}

func TestExclude(t *testing.T) {
	f, _, err := load(t, `exclude: [tools, ./cmd/old/, 'win\dir', gen/..., '**/*_gen.go', 'x/*/y.go']`)
	require.NoError(t, err)
	for name, want := range map[string]bool{
		"tools/a/b.go": true, "cmd/old/a.go": true, "win/dir/a.go": true, "gen/a/b.go": true, "a_gen.go": true, "a/b/c_gen.go": true, "x/a/y.go": true,
		"toolset/a.go": false, "a/tools/b.go": false, "cmd/a.go": false, "x/a/b/y.go": false, "../tools/a.go": false,
	} {
		assert.Equal(t, want, f.Excludes(filepath.Join(filepath.Dir(f.Path), name)), name)
	}
}
