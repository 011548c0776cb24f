package bundle

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite zerocopy.txtar")

func TestBundleIsCurrent(t *testing.T) {
	source, err := read("../../../../zerocopy", os.ReadFile)
	require.NoError(t, err)
	var want []txtar.File
	for _, f := range source {
		want = append(want, txtar.File{Name: filepath.Base(f.Path), Data: withNewlines(f.Old)})
	}
	revision, got := current()
	if assert.ObjectsAreEqual(want, got) {
		return
	}
	require.True(t, *update, "package zerocopy has changed: run go generate in this folder")
	next := &txtar.Archive{Comment: fmt.Appendf(nil, "%d\n", revision+1), Files: want}
	require.NoError(t, os.WriteFile("zerocopy.txtar", txtar.Format(next), 0o644))
}

func TestSync(t *testing.T) {
	revision, files := current()
	body := []byte("package zerocopy // ZeroCopySource\n")
	older := stamp(revision-1, body)
	for name, test := range map[string]struct {
		have   map[string][]byte
		writes int
		err    error
	}{
		"none":              {writes: len(files)},
		"older":             {have: map[string][]byte{"zerocopy.go": older}, writes: len(files)},
		"older, with CRLF":  {have: map[string][]byte{"zerocopy.go": bytes.ReplaceAll(older, []byte("\n"), []byte("\r\n"))}, writes: len(files)},
		"older, with tests": {have: map[string][]byte{"zerocopy.go": older, "own_test.go": body}, writes: len(files)},
		"a file has gone":   {have: map[string][]byte{"gone.go": older}, writes: len(files) + 1},
		"current":           {have: map[string][]byte{"zerocopy.go": stamp(revision, body)}},
		"newer":             {have: map[string][]byte{"zerocopy.go": stamp(revision+1, body)}},
		"edited":            {have: map[string][]byte{"zerocopy.go": append(bytes.Clone(older), "// mine\n"...), "reply.go": older}},
		"added to":          {have: map[string][]byte{"zerocopy.go": older, "mine.go": []byte("package zerocopy\n")}},
		"another package":   {have: map[string][]byte{"a.go": []byte("package zerocopy\n")}, err: ErrOccupied},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for file, text := range test.have {
				require.NoError(t, os.MkdirAll(filepath.Join(root, Dir), 0o755))
				require.NoError(t, os.WriteFile(filepath.Join(root, Dir, file), text, 0o644))
			}
			writes, err := Sync(root, os.ReadFile)
			require.ErrorIs(t, err, test.err)
			assert.Len(t, writes, test.writes)
			for _, f := range writes {
				assert.Equal(t, test.have[filepath.Base(f.Path)], f.Old)
				got, unedited := revisionOf(f.New)
				assert.True(t, unedited)
				assert.Equal(t, revision, got)
			}
		})
	}
}
