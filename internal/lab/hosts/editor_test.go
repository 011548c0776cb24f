package hosts

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/host/lsp"
	"github.com/zcvet/zcvet/internal/host/lsp/lsptest"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

// startServer runs "zcvet lsp" until the test ends, when it must exit cleanly.
func startServer(t *testing.T, program string) *lsptest.Editor {
	cmd := exec.Command(program, "lsp")
	cmd.Stderr = t.Output()
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		in.Close()
		assert.NoError(t, cmd.Wait())
	})
	e := lsptest.Connect(t, out, in)
	e.Initialize(nil)
	return e
}

func TestNeovim(t *testing.T) {
	t.Parallel()
	nvim := observetest.NeedProgram(t, "nvim")
	_, setup, _ := strings.Cut(drivertest.Read(t, filepath.Join(root, "docs", "editors.md")), "```lua\n")
	setup, _, _ = strings.Cut(setup, "```")
	home := t.TempDir()
	drivertest.Write(t, filepath.Join(home, "init.lua"), setup)
	script, err := filepath.Abs(filepath.Join("testdata", "neovim.lua"))
	require.NoError(t, err)

	sh := lossy(t).with("XDG_STATE_HOME="+home, "XDG_DATA_HOME="+home,
		"PATH="+filepath.Dir(zcvet(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	sh.expect(0, nvim, "--headless", "--clean", "-n", "-u", filepath.Join(home, "init.lua"), "-l", script)
	sh.requireMended("ZeroCopySource")
}

var editedFile = flag.String("edit", filepath.Join("testdata", "send.go"), "the `file` that BenchmarkEdit edits")

// BenchmarkEdit measures the time from an edit to its diagnostics, against an
// uncached run on the same package, and the server's live heap after the
// first edit and the last. The file on disk is not changed.
func BenchmarkEdit(b *testing.B) {
	file, err := filepath.Abs(*editedFile)
	require.NoError(b, err)
	text := drivertest.Read(b, file)

	sh, program := shell{t: b, dir: filepath.Dir(file)}, zcvet(b)
	var runs []time.Duration
	for range 5 {
		start := time.Now()
		sh.with("ZCVET_CACHE=off").expect(0, program, "-json", ".")
		runs = append(runs, time.Since(start))
	}
	slices.Sort(runs)

	serverIn, editorOut := io.Pipe()
	editorIn, serverOut := io.Pipe()
	defer editorOut.Close()
	go func() { _ = lsp.Serve(b.Context(), serverIn, serverOut, engine.Analyzer) }() // the editor notices a failure
	e := lsptest.Connect(b, editorIn, editorOut)
	e.Initialize(nil)
	e.Open(file, text)
	findings := len(e.Await(file))
	require.NotZero(b, findings, "choose a file with a finding, to show that each edit is analysed")
	edits := 0
	edit := func() {
		edits++
		e.Change(file, fmt.Sprintf("%s\nfunc edit%d() {}\n", text, edits))
		e.Notify("textDocument/didSave", lsptest.Object{"textDocument": lsptest.Document(file)}) // ends the pause for typing
		require.Len(b, e.Await(file), findings)
	}
	edit()
	first := liveMebibytes()
	for b.Loop() {
		edit()
	}
	b.ReportMetric(runs[2].Seconds(), "standalone-s")
	b.ReportMetric(runs[2].Seconds()/b.Elapsed().Seconds()*float64(b.N), "standalone/edit")
	b.ReportMetric(first, "first-MiB")
	b.ReportMetric(liveMebibytes(), "last-MiB")
}

func liveMebibytes() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pools
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / (1 << 20)
}
