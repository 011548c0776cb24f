package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRatiosArePairedByRound(t *testing.T) {
	const s, mib = time.Second, 1 << 20
	floor := []sample{{1 * s, 10 * mib, 0}, {2 * s, 20 * mib, 0}, {4 * s, 10 * mib, 0}}
	zcvet := []sample{{3 * s, 15 * mib, 7}, {6 * s, 20 * mib, 7}, {4 * s, 40 * mib, 7}}
	// The ratio of the medians would be 2 for both.
	require.Equal(t, row{vet, "zcvet", 4, 20, 3, 1.5, 7}, summarize(vet, "zcvet", zcvet, floor))
}

func TestMedianOfEvenCount(t *testing.T) {
	require.Equal(t, 2.5, median([]float64{9, 1, 3, 2}))
}

func TestWarmUpIsNotMeasured(t *testing.T) {
	runs := 0
	samples, err := measure([]tool{{"counter", func() (sample, error) {
		runs++
		return sample{findings: runs}, nil
	}}}, 2, true)
	require.NoError(t, err)
	require.Equal(t, [][]sample{{{findings: 2}, {findings: 3}}}, samples)
}

func TestCachedRunsSeeTheRightState(t *testing.T) {
	w := work{dir: t.TempDir(), scratch: t.TempDir(), edit: "a.go"}
	file := filepath.Join(w.dir, w.edit)
	require.NoError(t, os.WriteFile(file, []byte("package a"), 0o644))
	type state struct{ cached, edited bool }
	var seen []state
	_, err := measure(w.cached(tool{"probe", func() (sample, error) {
		text, err := os.ReadFile(file)
		seen = append(seen, state{os.Mkdir(w.cache(), 0o755) != nil, string(text) != "package a"})
		return sample{}, err
	}}), 2, false)
	require.NoError(t, err)
	require.Equal(t, slices.Repeat([]state{{false, false}, {true, false}, {true, true}}, 2), seen)
}

func TestEachCopyOfAToolDiffers(t *testing.T) {
	src, dst := filepath.Join(t.TempDir(), "src"), filepath.Join(t.TempDir(), "dst")
	require.NoError(t, os.WriteFile(src, []byte("program"), 0o644))
	var copies [2][]byte
	for i := range copies {
		require.NoError(t, copyWithNewHash(dst, src))
		copies[i], _ = os.ReadFile(dst)
		require.Equal(t, "program", string(copies[i][:7]))
	}
	require.NotEqual(t, copies[0], copies[1])
}
