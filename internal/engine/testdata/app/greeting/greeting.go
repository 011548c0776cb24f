// Package greeting has wrappers that use bytes of their own under a sync.Once.
package greeting

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync"
)

type first struct {
	net.Conn
	hello sync.Once
}

func (c *first) Write(p []byte) (int, error) {
	c.hello.Do(func() { fmt.Fprint(c.Conn, "HELLO\n") })
	return c.Conn.Write(p)
}

type preamble struct {
	net.Conn
	skip sync.Once
}

func (c *preamble) Read(p []byte) (int, error) {
	c.skip.Do(func() { io.ReadFull(c.Conn, make([]byte, 8)) })
	return c.Conn.Read(p)
}

// late may write its mark on any call.
type late struct {
	net.Conn
	mark sync.Once
}

func (c *late) Write(p []byte) (int, error) {
	if len(p) < 100 {
		c.mark.Do(func() { fmt.Fprint(c.Conn, "SHORT\n") })
	}
	return c.Conn.Write(p)
}

// each has a new Once for each call.
type each struct{ net.Conn }

func (c each) Write(p []byte) (int, error) {
	var hello sync.Once
	hello.Do(func() { fmt.Fprint(c.Conn, "FRAME\n") })
	return c.Conn.Write(p)
}

func Send(conn, peer *net.TCPConn) {
	f, _ := os.Open("big")
	io.Copy(&first{Conn: conn}, f)       // want `hidden: \*first has no ReadFrom.*sendfile.*after its first call`
	io.Copy(peer, &preamble{Conn: conn}) // want `hidden: \*preamble has no WriteTo.*splice.*after its first call`
	io.Copy(&late{Conn: conn}, f)
	io.Copy(each{conn}, f)
}

// opening fails for good once a Write has. That is no reason to take another instance's stream for a second branch.
type opening struct {
	net.Conn
	begun bool
	err   error
}

func (c *opening) Write(p []byte) (int, error) {
	if c.err != nil {
		return 0, c.err
	}
	if !c.begun {
		c.begun = true
		fmt.Fprint(c.Conn, "HELLO\n")
	}
	return c.Conn.Write(p)
}

func SendEitherWay(conn net.Conn, secure func(net.Conn) net.Conn) {
	if secure != nil {
		conn = secure(conn)
	}
	f, _ := os.Open("big")
	io.Copy(&opening{Conn: conn}, f) // want `hidden: \*opening has no ReadFrom`
}
