// Package blobexportstreams lets a blob offer a sequential reader and keeps
// the section reader for those that cannot. The blob on disk offers a limited
// file, so copy_file_range is kept.
//
//golden:kernel=copy_file_range
package blobexportstreams

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

type blob interface {
	io.ReaderAt
	Size() int64
}

type diskBlob struct {
	f    *os.File
	size int64
}

func (b diskBlob) ReadAt(p []byte, off int64) (int, error) { return b.f.ReadAt(p, off) }

func (b diskBlob) Size() int64 { return b.size }

func (b diskBlob) Stream() io.Reader { return io.LimitReader(b.f, b.size) }

func contents(b blob) io.Reader {
	if s, ok := b.(interface{ Stream() io.Reader }); ok {
		return s.Stream()
	}
	return io.NewSectionReader(b, 0, b.Size())
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	n, err := io.Copy(out, contents(diskBlob{f, e.Size}))
	fmt.Println(n)
	return err
}
