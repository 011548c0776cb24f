// Package blobexport exports a stored blob through a ReaderAt interface and a
// section reader, which hide the file from copy_file_range.
//
//golden:kernel=none
package blobexport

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

func contents(b blob) io.Reader { return io.NewSectionReader(b, 0, b.Size()) } // want `hidden: \*io.SectionReader has no WriteTo.*copy_file_range`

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
