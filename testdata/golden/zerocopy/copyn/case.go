// Package copyn counts a file under two limits, of which io.CopyN would see
// through one.
//
//golden:kernel=copy_file_range
package copyn

import (
	"fmt"
	"io"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

func (c *counter) ZeroCopySource() (any, io.Reader, func(int64)) {
	return c, c.r, func(n int64) { c.n += n }
}

func Run(e rig.Env) error {
	src, err := os.OpenFile(e.File, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer dst.Close()
	c := &counter{r: src}
	//zcvet:require
	n, err := zerocopy.CopyN(dst, io.LimitReader(c, e.Size), e.Size-1)
	fmt.Println(n, c.n)
	return err
}
