package refserver

import (
	"net"
	"time"
)

// deadlineConn renews the deadline at each Write. That costs any kernel path, so
// it goes only where there is none: under TLS, and under HTTP on a Unix socket.
type deadlineConn struct {
	net.Conn
	timeout time.Duration
}

func (c deadlineConn) Write(b []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(b)
}
