package lsp

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/lsp/lsptest"
)

type object = lsptest.Object

const (
	slowLib = "package lib\n\n// slow\nfunc F() {}\n"
	fastLib = "package lib\n\nfunc F() {}\n"
	app     = "package app\n\nimport \"m/lib\"\n\nfunc _() { _ = \"é😀\"; lib.F() }\n"
	module  = "-- go.mod --\nmodule m\ngo 1.22\n-- lib/lib.go --\n" + slowLib + "-- app.go --\n" + app
)

// The call in app starts at byte 25, rune 21 and UTF-16 unit 22 of its line.
var call = lsptest.Range{Start: lsptest.Position{Line: 4, Character: 22}, End: lsptest.Position{Line: 4, Character: 29}}

// connect serves a, with no pause for typing. The channel gets serve's result.
func connect(t testing.TB, a *analysis.Analyzer) (*lsptest.Editor, io.WriteCloser, <-chan error) {
	serverIn, editorOut := io.Pipe()
	editorIn, serverOut := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- serve(t.Context(), serverIn, serverOut, a, 0)
		serverOut.Close()
	}()
	t.Cleanup(func() { editorOut.Close() })
	return lsptest.Connect(t, editorIn, editorOut), editorOut, ended
}

// openApp opens app.go of a tree, and waits for its one finding.
func openApp(t *testing.T, archive string) (e *lsptest.Editor, appFile, libFile string) {
	t.Parallel()
	dir := drivertest.Tree(t, archive)
	e, _, _ = connect(t, drivertest.Analyzer(nil))
	e.Initialize(nil)
	appFile, libFile = filepath.Join(dir, "app.go"), filepath.Join(dir, "lib", "lib.go")
	e.Open(appFile, app)
	require.Len(t, e.Await(appFile), 1)
	return e, appFile, libFile
}

func TestDiagnostic(t *testing.T) {
	e, file, _ := openApp(t, module)
	d := e.Await(file)[0]
	assert.Equal(t, call, d.Range)
	assert.Equal(t, []string{"zcvet", "hidden", "F is slow", "https://example.com/hidden"},
		[]string{d.Source, d.Code, d.Message, d.CodeDescription.Href})
	require.Len(t, d.RelatedInformation, 1)
	assert.Equal(t, lsptest.URI(file), d.RelatedInformation[0].Location.URI)
	assert.Equal(t, 8, d.RelatedInformation[0].Location.Range.Start.Character)
}

func TestUnsavedText(t *testing.T) {
	e, file, _ := openApp(t, module)
	e.Change(file, strings.ReplaceAll(app+"func _() { lib.F() }\n", "\n", "\r\n"))
	require.Len(t, e.Await(file), 2)
	assert.Equal(t, call, e.Await(file)[0].Range)
	e.Edit(file, object{"range": call, "text": ""})
	require.Len(t, e.Await(file), 1)
	assert.Equal(t, 5, e.Await(file)[0].Range.Start.Line)
	assert.Equal(t, app, drivertest.Read(t, file))
}

func TestEditInAnotherPackage(t *testing.T) {
	e, file, lib := openApp(t, module)
	e.Open(lib, fastLib)
	e.AwaitCount(file, 0)
	e.Notify("textDocument/didClose", object{"textDocument": lsptest.Document(lib)}) // the edit is thrown away
	e.AwaitCount(file, 1)
}

func TestChangeOnDiskIsSeenWithoutAWatcher(t *testing.T) {
	e, file, lib := openApp(t, module)
	require.NoError(t, os.Remove(lib))
	drivertest.Write(t, filepath.Join(filepath.Dir(lib), "moved.go"), fastLib+"\n// slow\nfunc G() {}\nfunc _() { G() }\n")
	e.Notify("textDocument/didSave", object{"textDocument": lsptest.Document(file)})
	e.AwaitCount(file, 0)
	e.Change(file, strings.Replace(app, "lib.F", "lib.G", 1))
	assert.Len(t, e.Await(file), 1)
}

func TestClosingTheLastFileClearsThePackage(t *testing.T) {
	e, file, _ := openApp(t, module)
	e.Notify("textDocument/didClose", object{"textDocument": lsptest.Document(file)})
	e.AwaitCount(file, 0)
}

func TestNewImportAndUnsavedPackage(t *testing.T) {
	e, file, _ := openApp(t, module)
	e.Change(file, "package app\nimport \"m/fresh\"\nfunc _() { fresh.F(); fresh.F() }\n")
	require.Empty(t, e.Await(file))
	e.Open(filepath.Join(filepath.Dir(file), "fresh", "fresh.go"), strings.Replace(slowLib, "lib", "fresh", 1))
	e.AwaitCount(file, 2)
}

func TestWorkspaceOfModules(t *testing.T) {
	e, file, lib := openApp(t, "-- go.work --\ngo 1.22\nuse .\nuse ./lib\n-- go.mod --\nmodule app\ngo 1.22\n"+
		"-- lib/go.mod --\nmodule m/lib\ngo 1.22\n-- lib/lib.go --\n"+slowLib+"-- app.go --\n"+app)
	e.Open(lib, fastLib)
	e.AwaitCount(file, 0)
}

func TestModuleThatTheWorkspaceLeavesOut(t *testing.T) {
	e, file, _ := openApp(t, module+"-- go.work --\ngo 1.22\nuse .\n-- other/go.mod --\nmodule other\ngo 1.22\n")
	other := filepath.Join(filepath.Dir(file), "other", "other.go")
	e.Open(other, slowLib+"func _() { F() }\n")
	assert.Empty(t, e.Await(other), "the go command refuses it")
	e.Change(file, app+"\n")
	assert.Len(t, e.Await(file), 1)
}

func TestFileOutsideAnyModule(t *testing.T) {
	e, _, _ := openApp(t, module)
	const text = slowLib + "func _() { F() }\n"
	loose := filepath.Join(drivertest.Tree(t, "-- loose.go --\n"+text), "loose.go")
	e.Open(loose, text)
	assert.Len(t, e.Await(loose), 1)
	nowhere := filepath.Join(t.TempDir(), "no", "folder", "x.go")
	e.Open(nowhere, text)
	assert.Empty(t, e.Await(nowhere))
	assert.Empty(t, e.Shown)
}

func TestStandardLibraryIsLeftAlone(t *testing.T) {
	e, _, _ := openApp(t, module)
	env, err := goenv.Read(t.Context(), "")
	require.NoError(t, err)
	file := filepath.Join(env.GOROOT, "src", "cmp", "cmp.go")
	e.Open(file, "package cmp\n// slow\nfunc F() { F() }\n")
	assert.Empty(t, e.Await(file))
}

func TestHalfTypedCode(t *testing.T) {
	e, file, _ := openApp(t, module)
	for n := 0; n < len(app)-2; n += 5 {
		e.Change(file, strings.ToValidUTF8(app[:n], ""))
		require.Empty(t, e.Await(file), app[:n])
	}
	e.Change(file, app)
	assert.Len(t, e.Await(file), 1)
	assert.Empty(t, e.Shown)
}

func TestQuickFix(t *testing.T) {
	e, file, _ := openApp(t, module)
	type edit struct {
		Range   lsptest.Range
		NewText string
	}
	type action struct {
		Title, Kind string
		Edit        struct{ Changes map[string][]edit }
	}
	ask := func(line int, only ...string) (actions []action) {
		at := lsptest.Position{Line: line}
		require.Nil(t, e.Call("textDocument/codeAction", object{
			"textDocument": lsptest.Document(file), "range": lsptest.Range{Start: at, End: at},
			"context": object{"diagnostics": []any{}, "only": append([]string{}, only...)},
		}, &actions))
		return actions
	}
	e.Change(file, strings.Replace(app, "lib.F()", "lib.F( )", 1)) // and ask at once
	actions := ask(4)
	require.Len(t, actions, 1)
	assert.Equal(t, "quickfix", actions[0].Kind)
	longer := call
	longer.End.Character++
	assert.Equal(t, map[string][]edit{lsptest.URI(file): {{longer, "/* lib.F( ) */"}}}, actions[0].Edit.Changes)
	assert.Empty(t, ask(3))
	assert.Empty(t, ask(5))
	assert.Empty(t, ask(4, "source.organizeImports"))
}

func TestHover(t *testing.T) {
	e, file, _ := openApp(t, module)
	var hover *struct {
		Contents struct{ Kind, Value string }
		Range    lsptest.Range
	}
	ask := func(at lsptest.Position) {
		hover = nil
		require.Nil(t, e.Call("textDocument/hover", object{"textDocument": lsptest.Document(file), "position": at}, &hover))
	}
	ask(call.Start)
	require.NotNil(t, hover)
	assert.Equal(t, call, hover.Range)
	assert.Equal(t, "plaintext", hover.Contents.Kind)
	assert.Contains(t, hover.Contents.Value, "F: user space")
	assert.Contains(t, hover.Contents.Value, "1. It is called.")
	for _, at := range []lsptest.Position{{Line: 4, Character: 21}, {Line: 99, Character: 99}} {
		ask(at)
		assert.Nil(t, hover, at)
	}
}

func TestOptions(t *testing.T) {
	t.Parallel()
	file := filepath.Join(drivertest.Tree(t, strings.Replace(module, slowLib, "//go:build special\n\n"+slowLib, 1)), "app.go")
	e, _, _ := connect(t, drivertest.Analyzer(nil))
	err := e.Call("initialize", object{"capabilities": object{}, "initializationOptions": object{"chek": "x"}}, nil)
	require.NotNil(t, err)
	assert.Contains(t, err.Message, `unknown setting "chek"; the settings are check, tags`)
	e.Initialize(object{"check": "loop", "tags": []string{"special"}})
	e.Open(file, app)
	require.Len(t, e.Await(file), 1)
	assert.Equal(t, "loop", e.Await(file)[0].Code)
}

func TestMalformedMessages(t *testing.T) {
	e, file, _ := openApp(t, module)
	for _, body := range []string{`{"jsonrpc":`, `[]`, `42`, `{}`, `{"jsonrpc":"1.0","id":1,"method":"x"}`, `{"jsonrpc":"2.0","id":{},"method":"x"}`, ``} {
		e.Send(body)
		m := e.Next()
		for m.Method != "" {
			m = e.Next()
		}
		require.NotNil(t, m.Error, body)
	}
	for _, method := range []string{"textDocument/didOpen", "textDocument/didChange", "textDocument/didClose", "$/cancelRequest", "no/such"} {
		for _, params := range []any{nil, []int{1}, object{}, object{"textDocument": 7}, object{"textDocument": object{"uri": "%"}}} {
			e.Notify(method, params)
		}
	}
	e.Change(filepath.Join(filepath.Dir(file), "unopened.go"), app)
	e.Edit(file, object{"range": lsptest.Range{Start: call.End, End: call.Start}, "text": ""})
	assert.Equal(t, -32602, e.Call("textDocument/hover", object{"position": "here"}, nil).Code)
	assert.Equal(t, -32601, e.Call("no/such", object{}, nil).Code)
	e.Change(file, app+"func _() { lib.F() }\n")
	assert.Len(t, e.Await(file), 2)
}

func TestAnalyzerPanicIsShownOnce(t *testing.T) {
	t.Parallel()
	file := filepath.Join(drivertest.Tree(t, module), "app.go")
	e, _, _ := connect(t, drivertest.Analyzer(func(string) { panic("out of cheese") }))
	e.Initialize(nil)
	e.Open(file, app)
	e.Await(file)
	e.Change(file, app+"\n")
	e.Await(file)
	require.Len(t, e.Shown, 1)
	assert.Contains(t, e.Shown[0], "internal error in package m/lib: out of cheese")
}

func TestNewerEditCancelsStaleWork(t *testing.T) {
	t.Parallel()
	file := filepath.Join(drivertest.Tree(t, module), "app.go")
	var appRuns atomic.Int32
	entered, release := make(chan struct{}), make(chan struct{})
	e, _, _ := connect(t, drivertest.Analyzer(func(pkg string) {
		if pkg == "m" {
			appRuns.Add(1)
			return
		}
		close(entered) // would panic if the finished dependency were not kept
		<-release
	}))
	e.Initialize(nil)
	e.Open(file, app)
	<-entered
	for i := range 10 {
		e.Change(file, fmt.Sprintln(app, "//", i))
	}
	require.NotNil(t, e.Call("no/such", object{}, nil)) // so the edits have been read
	close(release)
	assert.Len(t, e.Await(file), 1)
	assert.EqualValues(t, 1, appRuns.Load())
}

func TestLifeCycle(t *testing.T) {
	e, _, ended := connect(t, drivertest.Analyzer(nil))
	assert.Equal(t, -32002, e.Call("shutdown", nil, nil).Code)
	e.Initialize([]any{})
	assert.Equal(t, -32600, e.Call("initialize", object{"capabilities": object{}}, nil).Code)
	assert.Nil(t, e.Call("shutdown", nil, nil))
	assert.Equal(t, -32600, e.Call("textDocument/hover", object{}, nil).Code)
	e.Notify("exit", nil)
	assert.NoError(t, <-ended)

	e, _, ended = connect(t, drivertest.Analyzer(nil))
	e.Notify("exit", nil)
	assert.Error(t, <-ended)

	_, input, ended := connect(t, drivertest.Analyzer(nil))
	input.Close()
	assert.NoError(t, <-ended)
}
