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

// stallListener makes its connections fail once the peer has taken nothing for
// the timeout. It is for net/http, whose copies cannot be resumed.
type stallListener struct {
	net.Listener
	timeout time.Duration
}

func (ln stallListener) Accept() (net.Conn, error) {
	conn, err := ln.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		// The kernel keeps the time, and net/http gets the bare connection.
		setUserTimeout(tcp, ln.timeout)
		return tcp, nil
	}
	return deadlineConn{conn, ln.timeout}, nil
}
