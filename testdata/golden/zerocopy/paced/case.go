// Package paced paces what the kernel moves as it does its reads.
//
//golden:kernel=sendfile
package paced

import (
	"fmt"
	"io"
	"net"
	"os"
	"time"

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
	time.Sleep(time.Duration(n))
	return n, err
}

func (c *counter) ZeroCopySource() (any, io.Reader, func(int64)) {
	return c, c.r, func(n int64) {
		c.n += n
		time.Sleep(time.Duration(n))
	}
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
	c := &counter{r: src}
	//zcvet:require
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n, c.n)
	return err
}
