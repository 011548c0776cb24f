// Package promoted embeds a wrapper that has opted in, which does not opt in
// for it.
//
//golden:kernel=none
package promoted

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

type outer struct {
	*counter
	calls int
}

func (o *outer) Read(p []byte) (int, error) {
	o.calls++
	return o.counter.Read(p)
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
	o := &outer{counter: &counter{r: src}} // want `hidden: \*outer has no ZeroCopySource method`
	n, err := zerocopy.Copy(dst, o)
	fmt.Println(n, o.n)
	return err
}
