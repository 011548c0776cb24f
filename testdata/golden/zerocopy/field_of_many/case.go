// Package fieldofmany has a quota whose field may hold a file, a compressor or
// a buffer.
//
//golden:kernel=copy_file_range
package fieldofmany

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

var errQuota = errors.New("over quota")

type quota struct {
	w    io.Writer
	left int64
}

func (q *quota) Write(p []byte) (int, error) {
	if int64(len(p)) > q.left {
		return 0, errQuota
	}
	n, err := q.w.Write(p)
	q.left -= int64(n)
	return n, err
}

func (q *quota) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	return q, zerocopy.LimitWriter(q.w, q.left), func(n int64) { q.left -= n }
}

var sinks = make(chan io.Writer, 3)

func save(src io.Reader, limit int64) error {
	_, err := zerocopy.Copy(&quota{w: <-sinks, left: limit}, src)
	return err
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
	sinks <- dst
	sinks <- gzip.NewWriter(dst)
	sinks <- new(bytes.Buffer)
	return save(src, e.Size)
}
