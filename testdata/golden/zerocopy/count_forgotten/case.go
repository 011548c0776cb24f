// Package countforgotten keeps one of its two counts.
//
//golden:kernel=sendfile
package countforgotten

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync/atomic"

	"golden/internal/zerocopy"
	"golden/rig"
)

var total atomic.Int64

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	total.Add(int64(n))
	return n, err
}

func (c *counter) ZeroCopySource() (any, io.Reader, func(int64)) { // want `bypass: the ZeroCopySource method of \*counter .* not counted in total`
	return c, c.r, func(n int64) { c.n += n }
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
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n, c.n, total.Load() > 0)
	return err
}
