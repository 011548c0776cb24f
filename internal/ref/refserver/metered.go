package refserver

import (
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

// meteredConn is what real servers wrap a connection in: counts that can be read
// at any time, and a timeout for when nothing moves either way. Neither would
// survive a ReadFrom or WriteTo that gave the whole copy to the kernel.
type meteredConn struct {
	net.Conn
	timeout time.Duration
	in, out atomic.Int64
}

func (c *meteredConn) Read(b []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(b)
	c.in.Add(int64(n))
	return n, err
}

func (c *meteredConn) Write(b []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Write(b)
	c.out.Add(int64(n))
	return n, err
}

// ZeroCopySource lets zerocopy move bulk data past Read. The deadline needs no
// mention, since Read still does all the waiting.
func (c *meteredConn) ZeroCopySource() (self any, beneath io.Reader, moved func(n int64)) {
	return c, c.Conn, func(n int64) { c.in.Add(n) }
}

// ZeroCopyDestination does the same for Write.
func (c *meteredConn) ZeroCopyDestination() (self any, beneath io.Writer, moved func(n int64)) {
	return c, c.Conn, func(n int64) { c.out.Add(n) }
}

// sendMetered loses sendfile, because io.Copy knows nothing of those two methods.
func (s *fileServer) sendMetered(dst net.Conn, src *os.File, _ int64) (int64, error) {
	conn := &meteredConn{Conn: dst, timeout: s.opts.Timeout}
	n, err := io.Copy(conn, src)
	s.opts.Log.Printf("%v: sent %d bytes", dst.RemoteAddr(), conn.out.Load())
	return n, err
}

// sendZeroCopy is sendMetered with one word changed, and keeps sendfile.
func (s *fileServer) sendZeroCopy(dst net.Conn, src *os.File, _ int64) (int64, error) {
	conn := &meteredConn{Conn: dst, timeout: s.opts.Timeout}
	n, err := zerocopy.Copy(conn, src)
	s.opts.Log.Printf("%v: sent %d bytes", dst.RemoteAddr(), conn.out.Load())
	return n, err
}

// relayMetered loses splice.
func (p *proxy) relayMetered(dst, src net.Conn) error {
	from, to := p.meter(src), p.meter(dst)
	_, err := io.Copy(to, from)
	p.logRelayed(dst, src, to.out.Load())
	return err
}

// relayZeroCopy is relayMetered with one word changed, and keeps splice.
func (p *proxy) relayZeroCopy(dst, src net.Conn) error {
	from, to := p.meter(src), p.meter(dst)
	_, err := zerocopy.Copy(to, from)
	p.logRelayed(dst, src, to.out.Load())
	return err
}

func (p *proxy) meter(conn net.Conn) *meteredConn {
	return &meteredConn{Conn: conn, timeout: p.opts.Timeout}
}
