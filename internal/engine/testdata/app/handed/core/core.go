// Package core hands its plugins a wrapper, over a socket or over a stream of its own.
package core

import (
	"bytes"
	"net"
)

type Conn struct {
	net.Conn
	written int
}

func (c *Conn) Write(p []byte) (int, error) {
	c.written += len(p)
	return c.Conn.Write(p)
}

var Plugin func(*Conn)

func handle(c net.Conn) { Plugin(&Conn{Conn: c}) } // want `hidden: \*core.Conn has no ReadFrom.*\(echo.go:\d+\)`

func Serve(l *net.TCPListener) {
	c, _ := l.Accept()
	handle(c)
}

type memory struct {
	net.Conn
	bytes.Buffer
}

func (m *memory) Read(p []byte) (int, error)  { return m.Buffer.Read(p) }
func (m *memory) Write(p []byte) (int, error) { return m.Buffer.Write(p) }

func Warm() { handle(new(memory)) }
