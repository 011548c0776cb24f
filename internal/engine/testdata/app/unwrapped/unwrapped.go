// Package unwrapped takes a wrapper off before it copies, from connections that only the value graph knows.
package unwrapped

import (
	"io"
	"net"
)

type counted struct {
	net.Conn
	n int
}

type tagged struct {
	net.Conn
	tag string
}

type session struct{ conn net.Conn }

func (s *session) Dial()  { s.conn, _ = net.Dial("tcp", "peer:80") }
func (s *session) Count() { s.conn = &counted{Conn: s.conn} }
func (s *session) Tag()   { s.conn = &tagged{Conn: s.conn} }

func bare(c net.Conn) net.Conn {
	if w, ok := c.(*tagged); ok {
		c = w.Conn
	}
	if w, ok := c.(*counted); ok {
		c = w.Conn
	}
	return c
}

func (s *session) Relay(to *net.TCPConn) { io.Copy(to, bare(s.conn)) }

type logged struct {
	net.Conn
	name string
}

type other struct{ conn net.Conn }

func (o *other) Dial() { o.conn, _ = net.Dial("tcp", "peer:80") }
func (o *other) Log()  { o.conn = &logged{Conn: o.conn} } // want `hidden: \*logged has no WriteTo`

// Relay only looks at the wrapper, and leaves it on.
func (o *other) Relay(to *net.TCPConn) {
	if w, ok := o.conn.(*logged); ok {
		println(w.name, w.Conn)
	}
	io.Copy(to, o.conn)
}
