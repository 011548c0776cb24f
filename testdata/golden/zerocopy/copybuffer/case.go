// Package copybuffer counts an upload on its way to a file.
//
//golden:kernel=splice
package copybuffer

import (
	"fmt"
	"io"
	"net"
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
	src, err := net.Dial("tcp", e.Source)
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
	n, err := zerocopy.CopyBuffer(dst, c, make([]byte, 16<<10))
	fmt.Println(n, c.n)
	return err
}
