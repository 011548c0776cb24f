// Package ownbufferonpurpose hides ReadFrom and WriteTo on purpose, so that
// io.CopyBuffer uses the pooled buffer. That also gives up copy_file_range.
//
//golden:kernel=none
package ownbufferonpurpose

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golden/rig"
)

var buffers = sync.Pool{New: func() any { return new([1 << 20]byte) }}

func pooledCopy(dst io.Writer, src io.Reader) (int64, error) {
	buf := buffers.Get().(*[1 << 20]byte)
	defer buffers.Put(buf)
	// Either optional method would allocate a buffer of its own.
	return io.CopyBuffer(struct{ io.Writer }{dst}, struct{ io.Reader }{src}, buf[:])
}

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer dst.Close()
	n, err := pooledCopy(dst, src)
	fmt.Println(n)
	return err
}
