// Package prefixbufio goes round its bufio.Reader while that is empty.
//
//golden:kernel=splice
package prefixbufio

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

func (c *peeked) ZeroCopySource() (any, io.Reader, func(int64)) {
	if c.r.Buffered() > 0 {
		return c, nil, nil
	}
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
	//zcvet:require
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n)
	return err
}
