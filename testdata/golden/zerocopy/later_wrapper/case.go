// Package laterwrapper has gained a wrapper that does not opt in, beneath one
// that does.
//
//golden:kernel=none
package laterwrapper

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

type plain struct{ r io.Reader }

func (p plain) Read(b []byte) (int, error) { return p.r.Read(b) }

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
	c := &counter{r: plain{src}} // want `hidden: plain has no ZeroCopySource method, so zerocopy.Copy .* cannot use sendfile`
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n, c.n)
	return err
}
