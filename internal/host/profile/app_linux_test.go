package profile

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

func analyze(t *testing.T, d *driver.Driver, dir string) *driver.Outcome {
	t.Helper()
	graph, err := driver.List(t.Context(), driver.Query{Dir: dir, Patterns: []string{"."}}, nil)
	require.NoError(t, err)
	o, err := d.Analyze(t.Context(), nil, graph)
	require.NoError(t, err)
	require.Empty(t, o.Errors)
	return o
}

// profileApp runs testdata/app, and returns its profile.
func profileApp(t *testing.T) *Profile {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer ln.Close()
	go func() {
		for c, err := ln.Accept(); err == nil; c, err = ln.Accept() {
			go func() {
				defer c.Close()
				_, _ = io.Copy(io.Discard, c)
			}()
		}
	}()
	dir := t.TempDir()
	out, err := exec.Command("go", "run", "-C", "testdata/app", ".", dir, ln.Addr().String()).CombinedOutput()
	require.NoError(t, err, "%s", out)
	p, err := Open(filepath.Join(dir, "cpu.pprof"))
	require.NoError(t, err)
	return p
}

func TestApp(t *testing.T) {
	p := profileApp(t)
	original := drivertest.Read(t, "testdata/app/main.go")
	// at returns the dearest copy on the line that ends in a comment.
	at := func(r *Report, text, comment string) *Copy {
		before, _, ok := strings.Cut(text, " // "+comment+"\n")
		require.True(t, ok, comment)
		var found *Copy
		for _, c := range r.Copies {
			if c.Place.Line == strings.Count(before, "\n")+1 && (found == nil || c.CPU > found.CPU) {
				found = c
			}
		}
		return found
	}

	t.Run("alone", func(t *testing.T) {
		r := p.Report(nil)
		for comment, want := range map[string]string{
			"generic":   "lost sendfile: a file, behind *main.counter > a socket",
			"kernel":    "kernel sendfile",
			"promoted":  "lost sendfile: a file > a socket",
			"loop":      "lost sendfile: a file > a socket",
			"reflected": "lost sendfile: a file > a socket, behind main.tagged",
			"hashed":    "needed the bytes are hashed or encrypted",
			"zipped":    "needed the bytes are compressed or decompressed",
			"scrambled": "needed main.scrambler spends much time in its own code, and so seems to work on the bytes",
		} {
			assert.Equal(t, want, summary(at(r, original, comment)), comment)
		}
		i := slices.IndexFunc(r.Copies, func(c *Copy) bool { return c.Place == Place{} })
		require.GreaterOrEqual(t, i, 0, "go io.Copy has no caller")
		assert.Equal(t, "lost sendfile: a file > a socket, behind main.tagged", summary(r.Copies[i]))
	})

	// The source lies in another folder than the one that was built, and then moves on.
	d := driver.New(engine.New(engine.Options{}))
	dir := drivertest.Tree(t, "-- go.mod --\n"+drivertest.Read(t, "testdata/app/go.mod"))
	drifted := strings.NewReplacer("\nfunc ", "\n\n\n\nfunc ", "defer c.Close()\n", "defer c.Close()\n\n").Replace(original)
	for name, text := range map[string]string{"same source": original, "drifted source": drifted} {
		t.Run(name, func(t *testing.T) {
			drivertest.Write(t, filepath.Join(dir, "main.go"), text)
			o := analyze(t, d, dir)
			r := p.Report(o)
			for comment, want := range map[string][2]string{
				"generic":  {"lost sendfile: a file, behind *main.counter > a TCP connection", "counter"},
				"promoted": {"lost sendfile: a file > a TCP connection, behind app.promoted (not in the stacks)", "promoted"},
				"go":       {"lost sendfile: a file > a TCP connection, behind main.tagged", "tagged"},
				"loop":     {"lost sendfile: a file > a TCP connection", "loop"},
			} {
				c := at(r, text, comment)
				require.Equal(t, want[0], summary(c), comment)
				assert.Equal(t, filepath.Join(dir, "main.go"), c.Place.File)
				require.Len(t, c.Findings, 1, comment)
				assert.Contains(t, c.Findings[0].Message, want[1])
				assert.Equal(t, text != original && comment != "go", strings.Contains(strings.Join(c.Notes, ""), "has changed"), comment)
			}
			assert.Equal(t, "kernel sendfile", summary(at(r, text, "kernel")))
			assert.Nil(t, at(r, text, "no loop"))
			assert.Contains(t, r.notes(at(r, text, "reflected")), "seen at run time; zcvet has no finding about it")

			ranked := r.Rank(o)
			assert.Len(t, ranked.Findings, len(o.Findings))
			dearest := r.Copies[slices.IndexFunc(r.Copies, func(c *Copy) bool { return len(c.Findings) > 0 })]
			assert.Regexp(t, ` \[\d+\.\d% of the profile]$`, ranked.Findings[0].Message)
			assert.Equal(t, dearest.Findings[0].Span, ranked.Findings[0].Span)
		})
	}

	t.Run("another program", func(t *testing.T) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\n\nfunc main() {}\n"), 0o644))
		r := p.Report(analyze(t, d, dir))
		assert.Contains(t, r.Notes[0], "what the profile alone shows")
		assert.Equal(t, "kernel sendfile", summary(at(r, original, "kernel")))
	})
}
