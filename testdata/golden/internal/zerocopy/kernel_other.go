//go:build go1.22 && !linux

package zerocopy

import "io"

const haveKernelPath = false

func burst(io.Writer, io.Reader, int64) (written int64, refused []byte) { return 0, nil }
