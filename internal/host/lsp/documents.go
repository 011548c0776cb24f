package lsp

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// A document is a Go file that is open in the editor.
type document struct {
	uri     uri.URI // as the editor spells it
	version int32
	text    []byte
}

// documents are keyed by path. Once in a snapshot they do not change.
type documents map[string]document

func (docs documents) overlay() driver.Overlay {
	files := driver.Overlay{}
	for path, d := range docs {
		files[path] = d.text
	}
	return files
}

// uri returns the editor's name for a file.
func (docs documents) uri(path string) uri.URI {
	if d, ok := docs[path]; ok {
		return d.uri
	}
	return uri.File(path)
}

// sourcePath returns the path of a Go file that zcvet analyses, or "".
func sourcePath(u uri.URI) string {
	u, err := uri.Parse(string(u))
	if err != nil || !u.IsFile() || !driver.IsSource(u.Path()) {
		return ""
	}
	path := filepath.Clean(u.FsPath())
	if volume := filepath.VolumeName(path); runtime.GOOS == "windows" && len(volume) == len("c:") {
		path = strings.ToUpper(volume) + path[len(volume):] // as the go command spells it
	}
	return path
}

func (s *server) DidOpen(_ context.Context, p *protocol.DidOpenTextDocumentParams) error {
	if d, path := p.TextDocument, sourcePath(p.TextDocument.URI); path != "" {
		docs := maps.Clone(s.current().docs)
		docs[path] = document{d.URI, d.Version, []byte(d.Text)}
		s.update(docs, 0)
	}
	return nil
}

func (s *server) DidChange(_ context.Context, p *protocol.DidChangeTextDocumentParams) error {
	path := sourcePath(p.TextDocument.URI)
	if path == "" {
		return nil
	}
	docs := maps.Clone(s.current().docs)
	d, ok := docs[path]
	if !ok {
		return errors.New("the document is not open")
	}
	for _, change := range p.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d.text = []byte(change.Text)
		case *protocol.TextDocumentContentChangePartial: // not asked for, but clear enough
			t := newText(d.text, false)
			from, to := t.offset(change.Range.Start), t.offset(change.Range.End)
			if from > to {
				return errors.New("the range ends before it starts")
			}
			d.text = slices.Concat(d.text[:from], []byte(change.Text), d.text[to:])
		}
	}
	d.version = p.TextDocument.Version
	docs[path] = d
	s.update(docs, s.pause)
	return nil
}

func (s *server) DidClose(_ context.Context, p *protocol.DidCloseTextDocumentParams) error {
	docs := maps.Clone(s.current().docs)
	delete(docs, sourcePath(p.TextDocument.URI))
	s.update(docs, 0)
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.update(s.current().docs, 0)
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.update(s.current().docs, s.pause)
	return nil
}
