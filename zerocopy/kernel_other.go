//go:build go1.22 && !linux

package zerocopy

import "io"

const haveKernelPath = false

func burst(io.Writer, io.Reader) (written int64, refused []byte) { return 0, nil }
