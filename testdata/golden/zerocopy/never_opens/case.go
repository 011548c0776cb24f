// Package neveropens has an opt-in method that never gives a stream.
//
//golden:kernel=none
package neveropens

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
	return c, nil, nil
}

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	c := &counter{r: src} // want `hidden: the ZeroCopySource method of \*counter keeps the copy in user space`
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n, c.n)
	return err
}
