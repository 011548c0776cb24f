// Package relay has a live count, an idle timeout and a context on both ends,
// in two layers.
//
//golden:kernel=splice
package relay

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"golden/internal/zerocopy"
	"golden/rig"
)

type metered struct {
	net.Conn
	in, out atomic.Int64
}

func (c *metered) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.in.Add(int64(n))
	return n, err
}

func (c *metered) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.out.Add(int64(n))
	return n, err
}

func (c *metered) ZeroCopySource() (self any, beneath io.Reader, moved func(n int64)) {
	return c, c.Conn, func(n int64) { c.in.Add(n) }
}

func (c *metered) ZeroCopyDestination() (self any, beneath io.Writer, moved func(n int64)) {
	return c, c.Conn, func(n int64) { c.out.Add(n) }
}

type idle struct {
	net.Conn
	ctx context.Context
}

func (c idle) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	c.SetReadDeadline(time.Now().Add(time.Minute))
	return c.Conn.Read(p)
}

func (c idle) Write(p []byte) (int, error) {
	c.SetWriteDeadline(time.Now().Add(time.Minute))
	return c.Conn.Write(p)
}

func (c idle) ZeroCopySource() (any, io.Reader, func(int64)) {
	if c.ctx.Err() != nil {
		return c, nil, nil
	}
	return c, c.Conn, nil
}

func (c idle) ZeroCopyDestination() (any, io.Writer, func(int64)) { return c, c.Conn, nil }

//zcvet:require
func relay(dst, src net.Conn) error {
	_, err := zerocopy.Copy(dst, src)
	return err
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
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	in, out := &metered{Conn: idle{src, ctx}}, &metered{Conn: dst}
	err = relay(idle{out, ctx}, in)
	fmt.Println(in.in.Load(), out.out.Load())
	return err
}
