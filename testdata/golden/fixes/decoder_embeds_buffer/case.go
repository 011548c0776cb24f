// Package decoderembedsbuffer uses a read counter over a decoder that embeds *bytes.Reader.
//
//golden:kernel=none
package decoderembedsbuffer

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"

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

type masked struct{ *bytes.Reader }

func (m masked) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	for i := range p[:n] {
		p[i] ^= 0x20
	}
	return n, err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	c := &counter{r: f} // want `hidden: \*counter has no WriteTo method`
	if _, err := io.Copy(conn, c); err != nil {
		return err
	}
	t := &counter{r: masked{bytes.NewReader([]byte("trailer"))}}
	_, err = io.Copy(conn, t)
	fmt.Println(c.n, t.n)
	return err
}
