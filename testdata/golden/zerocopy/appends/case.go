// Package appends copies to a file with O_APPEND, which has no kernel path to
// lose.
//
//golden:kernel=none
package appends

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
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.OpenFile(e.Out, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer dst.Close()
	c := &counter{r: src}
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n, c.n)
	return err
}
