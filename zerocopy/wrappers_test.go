//go:build linux

package zerocopy_test

// The kinds of wrapper that programs have.

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

// A tally counts bytes by the way that they took, and calls its hooks.
type tally struct {
	copied, moved atomic.Int64

	beforeCall func() error // Read or Write
	onAsk      func()
	onMoved    func(n int64)
}

func (c *tally) total() int64 { return c.copied.Load() + c.moved.Load() }

func (c *tally) call(f func([]byte) (int, error), p []byte) (int, error) {
	if c.beforeCall != nil {
		if err := c.beforeCall(); err != nil {
			return 0, err
		}
	}
	n, err := f(p)
	c.copied.Add(int64(n))
	return n, err
}

func (c *tally) ask() (moved func(int64)) {
	if c.onAsk != nil {
		c.onAsk()
	}
	return func(n int64) {
		if n < 1 || n > 32*kib {
			panic("a count that io.Copy would never give")
		}
		c.moved.Add(n)
		if c.onMoved != nil {
			c.onMoved(n)
		}
	}
}

type countedReader struct {
	r io.Reader
	tally
}

func (c *countedReader) Read(p []byte) (int, error) { return c.call(c.r.Read, p) }

func (c *countedReader) ZeroCopySource() (any, io.Reader, func(int64)) { return c, c.r, c.ask() }

type countedWriter struct {
	w io.Writer
	tally
}

func (c *countedWriter) Write(p []byte) (int, error) { return c.call(c.w.Write, p) }

func (c *countedWriter) ZeroCopyDestination() (any, io.Writer, func(int64)) { return c, c.w, c.ask() }

var errQuota = errors.New("over quota")

type quotaReader struct {
	r    io.Reader
	left int64
}

func (q *quotaReader) Read(p []byte) (int, error) {
	if q.left == 0 {
		return 0, errQuota
	}
	n, err := q.r.Read(p[:min(int64(len(p)), q.left)])
	q.left -= int64(n)
	return n, err
}

func (q *quotaReader) ZeroCopySource() (any, io.Reader, func(int64)) {
	return q, io.LimitReader(q.r, q.left), func(n int64) { q.left -= n }
}

type quotaWriter struct {
	w    io.Writer
	left int64
}

func (q *quotaWriter) Write(p []byte) (int, error) {
	n, err := q.w.Write(p[:min(int64(len(p)), q.left)])
	q.left -= int64(n)
	if n < len(p) && err == nil {
		err = errQuota
	}
	return n, err
}

func (q *quotaWriter) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	return q, zerocopy.LimitWriter(q.w, q.left), func(n int64) { q.left -= n }
}

// A prefixed serves bytes of its own first.
type prefixed struct {
	head []byte
	r    io.Reader
}

func (s *prefixed) Read(p []byte) (int, error) {
	if len(s.head) == 0 {
		return s.r.Read(p)
	}
	n := copy(p, s.head)
	s.head = s.head[n:]
	return n, nil
}

func (s *prefixed) ZeroCopySource() (any, io.Reader, func(int64)) {
	if len(s.head) > 0 {
		return s, nil, nil
	}
	return s, s.r, nil
}

// An inverter needs each byte, and has an opt-in method only by promotion.
type inverter struct{ *countedReader }

func (v inverter) Read(p []byte) (int, error) {
	n, err := v.countedReader.Read(p)
	for i := range n {
		p[i] = ^p[i]
	}
	return n, err
}

// An idle renews a deadline at each call. Its methods have value receivers.
type idle struct {
	net.Conn
	timeout time.Duration
}

func (c idle) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.timeout))
	return c.Conn.Read(p)
}

func (c idle) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(p)
}

func (c idle) ZeroCopySource() (any, io.Reader, func(int64))      { return c, c.Conn, nil }
func (c idle) ZeroCopyDestination() (any, io.Writer, func(int64)) { return c, c.Conn, nil }
