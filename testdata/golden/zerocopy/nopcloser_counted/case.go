// Package nopclosercounted has a NopCloser whose WriteTo would give the file to
// Write.
//
//golden:kernel=copy_file_range
package nopclosercounted

import (
	"fmt"
	"io"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

type counter struct {
	w io.Writer
	n int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}

func (c *counter) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	return c, c.w, func(n int64) { c.n += n }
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
	c := &counter{w: dst}
	//zcvet:require
	n, err := zerocopy.Copy(c, io.NopCloser(src))
	fmt.Println(n, c.n)
	return err
}
