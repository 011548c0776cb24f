package lsp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/host/lsp/lsptest"
	"github.com/zcvet/zcvet/internal/host/settings"
)

func TestFixAsACommand(t *testing.T) {
	t.Parallel()
	file := filepath.Join(drivertest.Tree(t, module), "app.go")
	e, _, _ := connect(t, drivertest.Analyzer(nil))
	require.Nil(t, e.Call("initialize", object{"capabilities": object{"workspace": object{"applyEdit": true}}}, nil))
	e.Open(file, app)
	var commands []struct {
		Title, Command string
		Arguments      json.RawMessage
	}
	require.Nil(t, e.Call("textDocument/codeAction", object{
		"textDocument": lsptest.Document(file), "range": call, "context": object{"diagnostics": []any{}},
	}, &commands))
	require.Len(t, commands, 1)
	assert.Equal(t, "Comment it out", commands[0].Title)

	e.Send(fmt.Sprintf(`{"jsonrpc": "2.0", "id": "run", "method": "workspace/executeCommand", "params": {"command": %q, "arguments": %s}}`,
		commands[0].Command, commands[0].Arguments))
	m := e.Next()
	for m.Method != "workspace/applyEdit" {
		m = e.Next()
	}
	assert.Contains(t, string(m.Params), `"newText":"/* lib.F() */"`)
	e.Send(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %s, "result": {"applied": true}}`, m.ID))
	for string(m.ID) != `"run"` {
		m = e.Next()
	}
	assert.Nil(t, m.Error)
}

func TestLoneCarriageReturnEndsALine(t *testing.T) {
	e, file, _ := openApp(t, module)
	e.Change(file, strings.Replace(app, "; lib.F()", ";\r lib.F()", 1))
	below := lsptest.Range{Start: lsptest.Position{Line: 5, Character: 1}, End: lsptest.Position{Line: 5, Character: 8}}
	require.Len(t, e.Await(file), 1)
	assert.Equal(t, below, e.Await(file)[0].Range)
	var hover *struct{ Range lsptest.Range }
	require.Nil(t, e.Call("textDocument/hover", object{"textDocument": lsptest.Document(file), "position": below.Start}, &hover))
	require.NotNil(t, hover)
	assert.Equal(t, below, hover.Range)
	e.Edit(file, object{"range": below, "text": ""})
	assert.Empty(t, e.Await(file))
}

func TestSettingsFileIsReadAgain(t *testing.T) {
	e, file, _ := openApp(t, module)
	after := func(text string) []lsptest.Diagnostic {
		drivertest.Write(t, filepath.Join(filepath.Dir(file), settings.FileName), text)
		e.Change(file, app)
		return e.Await(file)
	}
	assert.Equal(t, "other", after("check: other")[0].Code)
	assert.Empty(t, after("exclude: app.go"))
	assert.Equal(t, "hidden", after("")[0].Code)
	assert.Empty(t, after("chek: other"))
	assert.Contains(t, strings.Join(e.Shown, ""), `:1: unknown setting "chek"`)
}

func TestImportersAreAnalysed(t *testing.T) {
	t.Parallel()
	dir := drivertest.Tree(t, module+"-- other/other.go --\npackage other\n\n// slow\nfunc F() { F() }\n")
	e, _, _ := connect(t, drivertest.Analyzer(nil))
	e.Initialize(nil)
	lib := filepath.Join(dir, "lib", "lib.go")
	for _, send := range []func(path, text string){e.Open, e.Change} { // the second shows that all of the first has come
		send(lib, slowLib)
		e.Await(lib)
	}
	assert.Len(t, e.Diagnostics[lsptest.URI(filepath.Join(dir, "app.go"))], 1)
	assert.Empty(t, e.Diagnostics[lsptest.URI(filepath.Join(dir, "other", "other.go"))])
}

func TestNewImporterIsSeen(t *testing.T) {
	t.Parallel()
	dir := drivertest.Tree(t, module+"-- go.work --\ngo 1.22\nuse .\nuse ./sibling\n-- sibling/go.mod --\nmodule sibling\ngo 1.22\n")
	e, _, _ := connect(t, drivertest.Analyzer(nil))
	e.Initialize(nil)
	lib := filepath.Join(dir, "lib", "lib.go")
	e.Open(lib, slowLib)
	e.Await(lib)
	for _, folder := range []string{"cmd/deep", "sibling/cmd"} {
		added := filepath.Join(dir, folder, "app.go")
		drivertest.Write(t, added, app)
		for range 2 { // the second shows that all of the first has come
			e.Change(lib, slowLib)
			e.Await(lib)
		}
		assert.Len(t, e.Diagnostics[lsptest.URI(added)], 1, folder)
	}
}
