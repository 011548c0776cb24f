// Package ownwriteto has a WriteTo of its own, which takes the copy as it does
// from io.Copy.
//
//golden:kernel=none
package ownwriteto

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

func (c *counter) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, struct{ io.Reader }{c}) }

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
	c := &counter{r: src} // want `hidden: the WriteTo method of \*counter keeps the copy in user space`
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n, c.n)
	return err
}
