package driver_test

import (
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

// Tests that want the cache turn it on.
func TestMain(m *testing.M) {
	os.Setenv(driver.CacheVariable, "off")
	m.Run()
}

const chain = `-- go.mod --
module m
go 1.22
-- low/low.go --
package low

// slow
func F() {}
-- mid/mid.go --
package mid

import "m/low"

// slow
func F() { low.F() }
-- top/top.go --
package top

import "m/mid"

func F() { mid.F() }
`

// A session analyses ./top of a tree again and again.
type session struct {
	t        *testing.T
	dir      string
	files    driver.Overlay
	analyzer *analysis.Analyzer
	driver   *driver.Driver
	lister   driver.Lister
	graph    *driver.Graph

	mu      sync.Mutex
	visited []string
	onVisit func(pkg string)
}

func newSession(t *testing.T, archive string) *session {
	s := &session{t: t, dir: drivertest.Tree(t, archive), files: driver.Overlay{}}
	s.restart()
	return s
}

// restart starts afresh, as the next run of the command does.
func (s *session) restart() {
	s.analyzer = drivertest.Analyzer(func(pkg string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.visited = append(s.visited, pkg)
		if s.onVisit != nil {
			s.onVisit(pkg)
		}
	})
	s.driver, s.lister = driver.New(s.analyzer), driver.Lister{}
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }

func (s *session) edit(name, text string) { s.files[s.path(name)] = []byte(text) }

// analyze also reports whether the go command ran.
func (s *session) analyze() (outcome *driver.Outcome, listed bool) {
	s.visited = nil
	g, err := s.lister.List(s.t.Context(), driver.Query{Dir: s.dir, Patterns: []string{"./top"}}, s.files)
	require.NoError(s.t, err)
	listed, s.graph = g != s.graph, g
	outcome, err = s.driver.Analyze(s.t.Context(), s.files, g)
	require.NoError(s.t, err)
	return outcome, listed
}

func TestOnlyNamedPackagesHaveFindings(t *testing.T) {
	s := newSession(t, chain)
	o, _ := s.analyze()
	require.Empty(t, o.Errors)
	require.Len(t, o.Findings, 1)
	span := driver.Span{File: s.path("top/top.go"), Start: driver.Point{Line: 5, Column: 12}, End: driver.Point{Line: 5, Column: 19}}
	assert.Equal(t, span, o.Findings[0].Span)
	assert.Equal(t, span.File+":5:12", o.Findings[0].Shown.Start.String())
	assert.Equal(t, []driver.Edit{{Span: span, Shown: o.Findings[0].Shown, Text: "/* mid.F() */"}}, o.Findings[0].Fix.Edits)
	require.Len(t, o.Copies, 1)
	assert.Equal(t, span, o.Copies[0].Span)
}

func TestAnEditRedoesItsPackageAndImporters(t *testing.T) {
	s := newSession(t, chain)
	s.analyze()
	assert.Equal(t, []string{"m/low", "m/mid", "m/top"}, s.visited)
	s.analyze()
	assert.Empty(t, s.visited)

	s.edit("mid/mid.go", "// Package mid has a comment now.\npackage mid\nimport \"m/low\"\nfunc F() { low.F() }\n")
	o, listed := s.analyze()
	assert.Equal(t, []string{"m/mid", "m/top"}, s.visited)
	assert.False(t, listed)
	assert.Empty(t, o.Findings)
}

func TestDependenciesOutliveAHalfTypedImport(t *testing.T) {
	s := newSession(t, chain)
	s.analyze()
	s.edit("top/top.go", "package top\nimport \"m/mi")
	o, _ := s.analyze()
	require.NotEmpty(t, o.Errors)
	clear(s.files)
	o, _ = s.analyze()
	assert.Equal(t, []string{"m/top"}, s.visited)
	assert.Len(t, o.Findings, 1)
}

func TestCgo(t *testing.T) {
	if !build.Default.CgoEnabled {
		t.Skip("cgo is off")
	}
	observetest.NeedProgram(t, "cc")
	s := newSession(t, chain)
	const text = "package top\n\n// int one() { return 1; }\nimport \"C\"\nimport \"m/mid\"\n\nfunc F() { C.one() }\n"
	drivertest.Write(t, s.path("top/top.go"), text)
	o, _ := s.analyze()
	require.Empty(t, o.Findings)
	s.edit("top/top.go", text+"func G() { mid.F() }\n")
	o, _ = s.analyze()
	require.Empty(t, o.Errors)
	require.Len(t, o.Findings, 1)
	assert.Equal(t, s.path("top/top.go"), o.Findings[0].File)
	assert.Equal(t, driver.Point{Line: 8, Column: 12}, o.Findings[0].Start)
	assert.Nil(t, o.Findings[0].Fix)
}

func TestWhatMakesTheGoCommandRun(t *testing.T) {
	for name, change := range map[string]func(*session){
		"import":       func(s *session) { s.edit("mid/mid.go", "package mid\nfunc F() {}\n") },
		"constraint":   func(s *session) { s.edit("low/low.go", "//go:build never\n\npackage low\n") },
		"package name": func(s *session) { s.edit("low/low.go", "package other\n") },
		"unsaved file": func(s *session) { s.edit("low/new.go", "package low\n") },
		"new file":     func(s *session) { drivertest.Write(s.t, s.path("low/new.go"), "package low\n") },
		"removed file": func(s *session) { require.NoError(s.t, os.Remove(s.path("low/low.go"))) },
		"go.mod":       func(s *session) { drivertest.Write(s.t, s.path("go.mod"), "module m\n\ngo 1.23\n") },
		"go.work":      func(s *session) { drivertest.Write(s.t, s.path("go.work"), "go 1.22\nuse .\n") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSession(t, chain)
			s.analyze()
			change(s)
			_, listed := s.analyze()
			assert.True(t, listed)
		})
	}
}

func TestAMissingImportIsSoughtAgain(t *testing.T) {
	s := newSession(t, chain)
	require.NoError(t, os.Rename(s.path("low"), s.path("away")))
	o, _ := s.analyze()
	require.NotEmpty(t, o.Errors)
	require.NoError(t, os.Rename(s.path("away"), s.path("low")))
	o, _ = s.analyze()
	assert.Empty(t, o.Errors)
	assert.Len(t, o.Findings, 1)
}

func TestAnEditOfTheSameSizeOnDisk(t *testing.T) {
	s := newSession(t, chain)
	s.analyze()
	mid := s.path("mid/mid.go")
	drivertest.Write(t, mid, strings.Replace(drivertest.Read(t, mid), "slow", "fast", 1))
	require.NoError(t, os.Chtimes(mid, time.Time{}, time.Now().Add(-time.Hour)))
	o, _ := s.analyze()
	assert.Empty(t, o.Findings)
}

func TestErrorsAreTheCompilers(t *testing.T) {
	for text, want := range map[string]string{
		"package low\nfunc F() { x }\n":                    "low.go:2:12: undefined: x",
		"package low\nfunc F() {\n":                        "low.go:2:12: expected '}'",
		"package low\nfunc F() { for range F {} }\n":       "cannot range over F",
		"package low\nimport _ \"m/top\"\nfunc F() {}\n":   "import cycle",
		"package low\nimport _ \"m/nope\"\nfunc F() {}\n":  "m/nope",
		"package low\ntype A[T any] = []T\nfunc F() { }\n": "requires go1.23",
	} {
		s := newSession(t, chain)
		s.edit("low/low.go", text)
		o, _ := s.analyze()
		require.Contains(t, fmt.Sprint(o.Errors), want)
		assert.NotContains(t, fmt.Sprint(o.Errors), "mid.go", "an importer's errors only follow from it")
		assert.False(t, o.Errors[0].Internal)
		assert.Empty(t, s.visited)
	}
}

func TestLineCommentsDoNotMoveFindings(t *testing.T) {
	s := newSession(t, chain)
	s.edit("top/top.go", "package top\nimport \"m/mid\"\n//line top.y:100\nfunc F() { mid.F() }\n")
	o, _ := s.analyze()
	require.Len(t, o.Findings, 1)
	assert.Equal(t, s.path("top/top.go"), o.Findings[0].File)
	assert.Equal(t, 4, o.Findings[0].Start.Line)
	assert.Equal(t, s.path("top/top.y")+":100", o.Findings[0].Shown.Start.String())
}

func TestMemoryIsFlatOverManyEdits(t *testing.T) {
	s := newSession(t, chain)
	lines := strings.Repeat("\n", 5000) // 40 kB of line table, should a file be kept
	heapAfter := func(edits int) int64 {
		for i := range edits {
			s.edit("low/low.go", fmt.Sprint("package low\nfunc F() {}", lines, "//", i))
			s.analyze()
			require.Len(t, s.visited, 3)
		}
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	before := heapAfter(10)
	assert.Less(t, heapAfter(500)-before, int64(1<<20))
	runtime.KeepAlive(s)
}

func TestUTF16(t *testing.T) {
	texts := driver.NewTexts(driver.Overlay{"f": []byte("é😀x\r\n}\n")})
	for _, c := range []struct{ bytes, units driver.Point }{
		{driver.Point{Line: 1, Column: 3}, driver.Point{Line: 1, Column: 2}},
		{driver.Point{Line: 1, Column: 7}, driver.Point{Line: 1, Column: 4}},
		{driver.Point{Line: 2, Column: 2}, driver.Point{Line: 2, Column: 2}},
		{driver.Point{Line: 2, Column: 3}, driver.Point{Line: 3, Column: 1}}, // the end of the file
	} {
		assert.Equal(t, c.units, texts.UTF16("f", c.bytes))
	}
	assert.Equal(t, 6, driver.ByteOffset("é😀x", 3))
	assert.Equal(t, 7, driver.ByteOffset("é😀x", 99))
}

func TestSizesAreTheTargets(t *testing.T) {
	s := newSession(t, chain)
	s.edit("low/low.go", "package low\nconst _ int = 1 << 40\nfunc F() {}\n")
	for arch, errors := range map[string]int{"amd64": 0, "386": 1} {
		t.Setenv("GOOS", "linux")
		t.Setenv("GOARCH", arch)
		assert.Len(t, s.rerun().Errors, errors, arch)
	}
}
