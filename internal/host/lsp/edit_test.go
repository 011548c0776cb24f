package lsp

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/zcvet/zcvet/internal/host/driver"
)

func TestFixThatCreatesAFile(t *testing.T) {
	dir := t.TempDir()
	open, added := filepath.Join(dir, "a.go"), filepath.Join(dir, "q", "q.go")
	insert := func(file, text string) driver.Edit {
		start := driver.Point{Line: 1, Column: 1}
		return driver.Edit{Span: driver.Span{File: file, Start: start, End: start}, Text: text}
	}
	c := newConverter(&snapshot{docs: documents{open: {uri.File(open), 7, []byte("package p")}}})
	sent, err := protocol.Marshal(c.workspaceEdit(&driver.Fix{Edits: []driver.Edit{insert(added, "package q"), insert(open, "//")}}))
	require.NoError(t, err)
	assert.JSONEq(t, fmt.Sprintf(`{"documentChanges": [
		{"textDocument": {"uri": %[1]q, "version": 7}, "edits": [{"range": %[3]s, "newText": "//"}]},
		{"kind": "create", "uri": %[2]q},
		{"textDocument": {"uri": %[2]q, "version": null}, "edits": [{"range": %[3]s, "newText": "package q"}]}]}`,
		uri.File(open), uri.File(added), `{"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}`), string(sent))
}
