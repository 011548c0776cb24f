// Package prefixbufioforgotten goes round its bufio.Reader whatever that holds.
//
//golden:kernel=splice
package prefixbufioforgotten

import (
	"bufio"
	"fmt"
	"io"
	"net"

	"golden/internal/zerocopy"
	"golden/rig"
)

type peeked struct {
	net.Conn
	r *bufio.Reader
}

func (c *peeked) Read(p []byte) (int, error) { return c.r.Read(p) }

func (c *peeked) ZeroCopySource() (any, io.Reader, func(int64)) { // want `bypass: .* may come out of order`
	return c, c.Conn, nil
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	c := &peeked{src, bufio.NewReader(src)}
	if _, err := c.r.Peek(4); err != nil {
		return err
	}
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n)
	return err
}
