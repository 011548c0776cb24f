package lsp

import (
	"maps"
	"os"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// canCreateFiles reports whether an editor takes a workspace edit that creates a file.
func canCreateFiles(c *protocol.WorkspaceClientCapabilities) bool {
	return c != nil && c.WorkspaceEdit != nil && slices.Contains(c.WorkspaceEdit.ResourceOperations, protocol.ResourceOperationKindCreate)
}

// workspaceEdit returns a fix in the protocol's terms. Only a fix that creates a
// file gets DocumentChanges, since not every editor takes those.
func (c converter) workspaceEdit(fix *driver.Fix) *protocol.WorkspaceEdit {
	changes, isNew := map[uri.URI][]protocol.TextEdit{}, map[uri.URI]bool{}
	for _, e := range fix.Edits {
		u := c.docs.uri(e.File)
		changes[u] = append(changes[u], protocol.TextEdit{Range: c.toRange(e.Span), NewText: e.Text})
		if !c.exists(e.File) {
			isNew[u] = true
		}
	}
	if len(isNew) == 0 {
		return &protocol.WorkspaceEdit{Changes: changes}
	}
	edit := new(protocol.WorkspaceEdit)
	for _, u := range slices.Sorted(maps.Keys(changes)) {
		if isNew[u] {
			edit.DocumentChanges = append(edit.DocumentChanges, &protocol.CreateFile{Kind: "create", URI: u})
		}
		change := new(protocol.TextDocumentEdit)
		change.TextDocument.URI = u
		if d, open := c.docs[sourcePath(u)]; open {
			change.TextDocument.Version = &d.version
		}
		for _, e := range changes[u] {
			change.Edits = append(change.Edits, &e)
		}
		edit.DocumentChanges = append(edit.DocumentChanges, change)
	}
	return edit
}

func (c converter) exists(path string) bool {
	_, open := c.docs[path]
	_, err := os.Stat(path)
	return open || err == nil
}
