// Package lsptest plays the editor in tests of the language server. It shares
// no code with the server, so that it sees what is really on the wire.
package lsptest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The protocol's types, as far as the tests look at them.
type (
	Object   = map[string]any
	Position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	Range struct {
		Start Position `json:"start"`
		End   Position `json:"end"`
	}
	Diagnostic struct {
		Range                 Range
		Code, Source, Message string
		CodeDescription       struct{ Href string }
		RelatedInformation    []struct {
			Location struct {
				URI   string
				Range Range
			}
			Message string
		}
	}
	Message struct {
		ID, Params, Result json.RawMessage
		Method             string
		Error              *Error
	}
	Error struct {
		Code    int
		Message string
	}
)

// An Editor is the client's end of a connection.
type Editor struct {
	// Diagnostics has the last that were read for each URI.
	Diagnostics map[string][]Diagnostic
	// Shown has the messages that were read for the user's eyes.
	Shown []string

	t        testing.TB
	out      io.Writer
	messages chan Message
	serial   int            // of requests and versions
	versions map[string]int // sent, by URI
	seen     map[string]int // versions with diagnostics, by URI
}

// Connect returns an editor that reads the server's output from in.
func Connect(t testing.TB, in io.Reader, out io.Writer) *Editor {
	e := &Editor{
		Diagnostics: map[string][]Diagnostic{},
		t:           t, out: out, messages: make(chan Message, 1<<12),
		versions: map[string]int{}, seen: map[string]int{},
	}
	go func() {
		defer close(e.messages)
		for r := textproto.NewReader(bufio.NewReader(in)); ; {
			header, err := r.ReadMIMEHeader()
			if err != nil {
				return
			}
			size, _ := strconv.Atoi(header.Get("Content-Length"))
			body := make([]byte, size)
			var m Message
			if _, err := io.ReadFull(r.R, body); err != nil || json.Unmarshal(body, &m) != nil {
				return
			}
			e.messages <- m
		}
	}()
	return e
}

// URI returns the URI of a path.
func URI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Document returns the identifier of a path.
func Document(path string) Object { return Object{"uri": URI(path)} }

// Initialize starts a session with no root folder, and no capability but for quick fixes, which may create files.
func (e *Editor) Initialize(options any) {
	e.t.Helper()
	literals := Object{"codeActionKind": Object{"valueSet": []string{"quickfix"}}}
	capabilities := Object{
		"textDocument": Object{"codeAction": Object{"codeActionLiteralSupport": literals}},
		"workspace":    Object{"workspaceEdit": Object{"resourceOperations": []string{"create"}}},
	}
	require.Nil(e.t, e.Call("initialize", Object{"capabilities": capabilities, "initializationOptions": options}, nil))
	e.Notify("initialized", Object{})
}

// Send writes one message, well-formed or not.
func (e *Editor) Send(body string) {
	e.t.Helper()
	_, err := fmt.Fprintf(e.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	require.NoError(e.t, err)
}

func (e *Editor) send(message Object) {
	e.t.Helper()
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	require.NoError(e.t, err)
	e.Send(string(body))
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.t.Helper()
	e.send(Object{"method": method, "params": params})
}

// Call sends a request, and decodes its result unless result is nil.
func (e *Editor) Call(method string, params, result any) *Error {
	e.t.Helper()
	e.serial++
	e.send(Object{"id": e.serial, "method": method, "params": params})
	for {
		if m := e.Next(); m.Method == "" && string(m.ID) == strconv.Itoa(e.serial) {
			if m.Error == nil && result != nil {
				require.NoError(e.t, json.Unmarshal(m.Result, result))
			}
			return m.Error
		}
	}
}

// Next reads the next message from the server.
func (e *Editor) Next() Message {
	e.t.Helper()
	select {
	case <-time.After(5 * time.Minute):
		e.t.Fatalf("the server fell silent; its last diagnostics were %v", e.Diagnostics)
		panic("unreachable")
	case m, ok := <-e.messages:
		require.True(e.t, ok, "the server hung up")
		var p struct {
			URI, Message string
			Version      int
			Diagnostics  []Diagnostic
		}
		switch m.Method {
		case "textDocument/publishDiagnostics":
			require.NoError(e.t, json.Unmarshal(m.Params, &p))
			require.NotNil(e.t, p.Diagnostics, "null clears nothing in some editors")
			e.Diagnostics[p.URI], e.seen[p.URI] = p.Diagnostics, p.Version
		case "window/showMessage":
			require.NoError(e.t, json.Unmarshal(m.Params, &p))
			e.Shown = append(e.Shown, p.Message)
		}
		return m
	}
}

// Open opens a file with the given text.
func (e *Editor) Open(path, text string) {
	e.t.Helper()
	e.Notify("textDocument/didOpen", Object{"textDocument": Object{
		"uri": URI(path), "languageId": "go", "version": e.nextVersion(path), "text": text,
	}})
}

// Change replaces the text of an open file.
func (e *Editor) Change(path, text string) {
	e.t.Helper()
	e.Edit(path, Object{"text": text})
}

// Edit sends one content change.
func (e *Editor) Edit(path string, change Object) {
	e.t.Helper()
	e.Notify("textDocument/didChange", Object{
		"textDocument":   Object{"uri": URI(path), "version": e.nextVersion(path)},
		"contentChanges": []Object{change},
	})
}

func (e *Editor) nextVersion(path string) int {
	e.serial++
	e.versions[URI(path)] = e.serial
	return e.serial
}

// Await returns the diagnostics for the last version of an open file.
func (e *Editor) Await(path string) []Diagnostic {
	e.t.Helper()
	for e.seen[URI(path)] != e.versions[URI(path)] {
		e.Next()
	}
	return e.Diagnostics[URI(path)]
}

// AwaitCount reads on until a file has n diagnostics.
func (e *Editor) AwaitCount(path string, n int) {
	e.t.Helper()
	for len(e.Diagnostics[URI(path)]) != n {
		e.Next()
	}
}
