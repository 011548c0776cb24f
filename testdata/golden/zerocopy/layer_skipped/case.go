// Package layerskipped gives a stream from beneath the counter that it reads
// through.
//
//golden:kernel=sendfile
package layerskipped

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

type outer struct{ c *counter }

func (o outer) Read(p []byte) (int, error) { return o.c.Read(p) }

func (o outer) ZeroCopySource() (any, io.Reader, func(int64)) { return o, o.c.r, nil } // want `bypass: .* never pass through the \*counter`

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
	n, err := zerocopy.Copy(dst, outer{c})
	fmt.Println(n, c.n > 0)
	return err
}
