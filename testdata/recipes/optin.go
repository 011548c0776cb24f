package recipes

import (
	"errors"
	"io"
	"math"
	"net"
	"sync/atomic"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

type metered struct {
	net.Conn
	idle time.Duration
	in   atomic.Int64
}

func (c *metered) Read(p []byte) (int, error) {
	c.SetReadDeadline(time.Now().Add(c.idle))
	n, err := c.Conn.Read(p)
	c.in.Add(int64(n))
	return n, err
}

func (c *metered) ZeroCopySource() (self any, beneath io.Reader, moved func(n int64)) {
	return c, c.Conn, func(n int64) { c.in.Add(n) }
}

func relay(dst net.Conn, src *metered) (int64, error) {
	return zerocopy.Copy(dst, src) // was io.Copy
}

var errQuota = errors.New("over quota")

type quota struct {
	w    io.Writer
	left int64
}

func (q *quota) Write(p []byte) (int, error) {
	if int64(len(p)) > q.left {
		return 0, errQuota
	}
	n, err := q.w.Write(p)
	q.left -= int64(n)
	return n, err
}

func (q *quota) ZeroCopyDestination() (self any, beneath io.Writer, moved func(n int64)) {
	return q, zerocopy.LimitWriter(q.w, q.left), func(n int64) { q.left -= n }
}

func (q *quota) ReadFrom(r io.Reader) (int64, error) {
	return zerocopy.Copy(zerocopy.LimitWriter(q, math.MaxInt64), r) // the limit hides this method
}
