package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"
)

// The tests in internal/lab/hosts unpack the other format, and run what is in it.
func TestZipHoldsTheFiles(t *testing.T) {
	var archive bytes.Buffer
	require.NoError(t, writeZip(&archive, []file{{"zcvet.exe", 0o755, []byte("MZ")}, {"README.md", 0o644, []byte("# zcvet")}}))
	r, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	require.NoError(t, err)
	require.Len(t, r.File, 2)
	data, err := fs.ReadFile(r, "zcvet.exe")
	require.NoError(t, err)
	require.Equal(t, "MZ", string(data))
}
