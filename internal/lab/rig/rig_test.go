package rig

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

const sender = `package p

import (
	"fmt"
	"io"
	"net"
	"os"

	"example/rig"
)

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	n, err := %s
	fmt.Println(%s)
	return err
}
`

func TestCompareFindsEachDifference(t *testing.T) {
	observetest.NeedTracing(t)
	m, err := Create(t.TempDir(), "example")
	require.NoError(t, err)
	m.PayloadSize = 1 << 18
	files := map[string][]byte{
		"wrapped/case.go":  fmt.Appendf(nil, sender, "io.Copy(conn, struct{ io.Reader }{f})", "n"),
		"mended/case.go":   fmt.Appendf(nil, sender, "io.Copy(conn, f)", "n"),
		"short/case.go":    fmt.Appendf(nil, sender, "io.CopyN(conn, f, e.Size-1)", "n+1"),
		"miscount/case.go": fmt.Appendf(nil, sender, "io.Copy(conn, f)", "n*0"),
		"failing/case.go":  fmt.Appendf(nil, sender, "io.CopyN(conn, f, e.Size+1)", "n"),
		"broken/case.go":   fmt.Appendf(nil, sender, "io.Copy(conn)", "n"),
		"future/case.go":   []byte("//go:build go1.999\n\npackage p\n"),
	}
	require.NoError(t, m.Write(files))
	m, err = m.Copy(t.TempDir())
	require.NoError(t, err)
	names, err := m.Programs()
	require.NoError(t, err)
	require.Len(t, names, len(files))

	got, err := m.Run(t.Context(), names)
	require.NoError(t, err)
	assert.Equal(t, names, slices.Sorted(maps.Keys(got)))
	before := got["wrapped"]
	assert.Equal(t, observe.None, before.Carrier)
	assert.Equal(t, observe.Sendfile, got["mended"].Carrier)
	require.Len(t, before.Delivered, 1)
	assert.Equal(t, m.PayloadSize, before.Delivered[0].Intact)

	assert.NoError(t, Compare(before, got["mended"]))
	assert.ErrorContains(t, Compare(before, before), "user space")
	assert.ErrorContains(t, Compare(before, got["short"]), "delivers")
	assert.ErrorContains(t, Compare(before, got["miscount"]), "prints")
	assert.ErrorContains(t, Compare(before, got["failing"]), "EOF")
	assert.ErrorIs(t, Compare(before, got["broken"]), ErrBuild)
	assert.ErrorIs(t, got["future"].Err, ErrExcluded)
}

func TestIntact(t *testing.T) {
	p := newPayload(1000)
	damaged := slices.Clone(p)
	damaged[900]++
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(p)
	require.NoError(t, err)
	require.NoError(t, zipper.Close())

	assert.Equal(t, 1000, p.intactIn(p))
	large := newPayload(100_000)
	flawed := slices.Clone(large)
	flawed[10_000]++
	flawed[90_001]++
	assert.Equal(t, 80_000, large.intactIn(flawed))
	assert.Equal(t, 1000, p.intactIn(slices.Concat([]byte("header"), p, []byte("trailer"))))
	assert.Equal(t, 1000, p.intactIn(zipped.Bytes()))
	assert.Equal(t, 900, p.intactIn(damaged))
	assert.Equal(t, 990, p.intactIn(p[10:]))
	assert.Zero(t, p.intactIn(p[:400]))
}
