package driver_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

// useCache gives the drivers that are made from now on an empty cache.
func useCache(t *testing.T) (dir string) {
	dir = t.TempDir()
	t.Setenv(driver.CacheVariable, dir)
	return dir
}

func entries(t *testing.T, cache string) []string {
	paths, err := filepath.Glob(filepath.Join(cache, "*", "*-[ad]"))
	require.NoError(t, err)
	return paths
}

func (s *session) rerun() *driver.Outcome {
	s.restart()
	o, _ := s.analyze()
	return o
}

// replace edits a file on disk, and leaves its time as it was.
func (s *session) replace(name, old, replacement string) {
	info, err := os.Stat(s.path(name))
	require.NoError(s.t, err)
	drivertest.Write(s.t, s.path(name), strings.Replace(drivertest.Read(s.t, s.path(name)), old, replacement, 1))
	require.NoError(s.t, os.Chtimes(s.path(name), time.Time{}, info.ModTime()))
}

func TestTheNextRunRedoesOnlyWhatChanged(t *testing.T) {
	useCache(t)
	s := newSession(t, chain)
	first := s.rerun()
	require.Len(t, first.Findings, 1)
	assert.Equal(t, first, s.rerun())
	assert.Empty(t, s.visited)

	s.replace("mid/mid.go", "slow", "fast")
	assert.Empty(t, s.rerun().Findings)
	assert.Equal(t, []string{"m/mid", "m/top"}, s.visited)
	s.replace("mid/mid.go", "fast", "slow")
	assert.Equal(t, first, s.rerun())
	assert.Empty(t, s.visited)

	drivertest.Write(t, s.path("top/top_test.go"), "package top\n")
	s.rerun()
	assert.Equal(t, []string{"m/top"}, s.visited, "a test can rule a fix out")

	s.restart()
	require.NoError(t, s.analyzer.Flags.Set("check", "loop"))
	o, _ := s.analyze()
	assert.Equal(t, "loop", o.Findings[0].Check)
	assert.Equal(t, []string{"m/top"}, s.visited, "facts depend on no option")

	s.replace("go.mod", "1.22", "1.23")
	s.rerun()
	assert.Len(t, s.visited, 3)
}

func TestDamageToAnyEntryChangesNothing(t *testing.T) {
	cache := useCache(t)
	s := newSession(t, chain)
	want := s.rerun()
	paths := entries(t, cache)
	require.NotEmpty(t, paths)
	for name, damage := range map[string]func(string) string{
		"emptied":   func(string) string { return "" },
		"truncated": func(text string) string { return text[:len(text)/2] },
		"altered":   strings.NewReplacer("F", "G", "a", "b").Replace,
	} {
		for _, path := range paths {
			drivertest.Write(t, path, damage(drivertest.Read(t, path)))
			// A new option finds no result, and so needs the other entries.
			for _, check := range []string{"hidden", name + path} {
				s.restart()
				require.NoError(t, s.analyzer.Flags.Set("check", check))
				got, err := s.driver.Analyze(t.Context(), nil, s.graph)
				require.NoError(t, err)
				require.Empty(t, got.Errors, name)
				require.Equal(t, want.Copies, got.Copies, name)
				require.Len(t, got.Findings, 1, name)
				require.Equal(t, want.Findings[0].Fix, got.Findings[0].Fix, name)
			}
		}
	}
}

func TestACacheThatCannotBeWrittenChangesNothing(t *testing.T) {
	s := newSession(t, chain)
	want := s.rerun()
	t.Setenv(driver.CacheVariable, s.path("go.mod/cache"))
	assert.Equal(t, want, s.rerun())

	cache := useCache(t)
	s.restart()
	require.NoError(t, os.RemoveAll(cache))
	got, _ := s.analyze()
	assert.Equal(t, want, got)
}

func TestRunsAtOnceAndRunsCutShort(t *testing.T) {
	s := newSession(t, chain)
	want := s.rerun()
	useCache(t)

	ctx, cancel := context.WithCancel(t.Context())
	_, err := driver.New(drivertest.Analyzer(func(string) { cancel() })).Analyze(ctx, nil, s.graph)
	require.ErrorIs(t, err, context.Canceled)

	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			got, err := driver.New(drivertest.Analyzer(nil)).Analyze(t.Context(), nil, s.graph)
			assert.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
	wg.Wait()
}

func TestAFileThatChangesDuringARunPoisonsNothing(t *testing.T) {
	useCache(t)
	s := newSession(t, chain)
	s.onVisit = func(pkg string) {
		if pkg == "m/low" {
			s.replace("mid/mid.go", "slow", "fast")
		}
	}
	require.Empty(t, s.rerun().Findings)
	s.onVisit = nil
	s.replace("mid/mid.go", "fast", "slow")
	o, _ := s.analyze()
	assert.Len(t, o.Findings, 1, "from memory")
	assert.Len(t, s.rerun().Findings, 1, "from disk")
}

func TestUnsavedTextStartsFromTheCacheAndAddsNothing(t *testing.T) {
	cache := useCache(t)
	s := newSession(t, chain)
	s.rerun()
	before := entries(t, cache)
	s.edit("low/low.go", drivertest.Read(t, s.path("low/low.go")))
	s.edit("mid/mid.go", "package mid\nimport \"m/low\"\nfunc F() { low.F() }\n")
	assert.Empty(t, s.rerun().Findings)
	assert.Equal(t, []string{"m/mid", "m/top"}, s.visited)
	assert.Equal(t, before, entries(t, cache))
}

func TestTheCacheTrimsItself(t *testing.T) {
	cache := useCache(t)
	s := newSession(t, chain)
	s.rerun()
	all := entries(t, cache)
	weekAgo := time.Now().Add(-7 * 24 * time.Hour)
	for _, path := range all {
		require.NoError(t, os.Chtimes(path, weekAgo, weekAgo))
	}
	require.NoError(t, os.Remove(filepath.Join(cache, "trim.txt")))
	s.rerun()
	assert.Less(t, len(entries(t, cache)), len(all))
	s.rerun()
	assert.Empty(t, s.visited, "what the last run used is still there")
}
