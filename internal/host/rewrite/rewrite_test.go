//go:build unix

package rewrite

import (
	"bytes"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// start moves to a new folder, which has the files a and b.
func start(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a", []byte("a"), 0o750))
	require.NoError(t, os.WriteFile("b", nil, 0o600))
}

// tree returns the text of each file below the working folder, and "/" for each folder.
func tree(t *testing.T) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(name string, d fs.DirEntry, err error) error {
		text, _ := os.ReadFile(name)
		if d.IsDir() {
			text = []byte("/")
		}
		files[name] = string(text)
		return err
	}))
	delete(files, ".")
	return files
}

func TestKeepsModesAndLinks(t *testing.T) {
	start(t)
	require.NoError(t, os.Symlink("a", "link"))
	require.NoError(t, os.Symlink("later", "dangling"))
	before, err := os.Stat("a")
	require.NoError(t, err)
	require.NoError(t, Apply(Change{"link", []byte("a"), []byte("1")}, Change{"b", []byte{}, []byte("2")},
		Change{"x/y/c", nil, []byte("3")}, Change{"dangling", nil, []byte("4")}))
	assert.Equal(t, map[string]string{"a": "1", "link": "1", "b": "2", "x": "/", "x/y": "/", "x/y/c": "3", "dangling": "4", "later": "4"}, tree(t))
	after, err := os.Stat("a")
	require.NoError(t, err)
	assert.Equal(t, before.Mode(), after.Mode())
	assert.False(t, os.SameFile(before, after), "it was written in place, where a kill would cut it short")
}

func TestChangesAllOrNothing(t *testing.T) {
	for name, c := range map[string]struct {
		last Change
		want string
	}{
		"saved meanwhile":   {Change{"b", []byte("older"), []byte("2")}, "b has changed"},
		"created meanwhile": {Change{"b", nil, []byte("2")}, "b has changed"},
		"deleted meanwhile": {Change{"gone", []byte{}, []byte("2")}, "gone has changed"},
		"under two names":   {Change{"./a", []byte("a"), []byte("2")}, "are one file"},
		"no room":           {Change{"b", []byte{}, bytes.Repeat([]byte("2"), 2<<20)}, "writing b: file too large"},
	} {
		t.Run(name, func(t *testing.T) {
			start(t)
			before := tree(t)
			var limit syscall.Rlimit
			require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
			require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
			err := Apply(Change{"a", []byte("a"), []byte("1")}, Change{"x/y/c", nil, []byte("3")}, c.last)
			require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
			assert.ErrorContains(t, err, "no file was changed")
			assert.ErrorContains(t, err, c.want)
			assert.Equal(t, before, tree(t))
		})
	}
}
