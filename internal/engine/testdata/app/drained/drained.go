// Package drained has wrappers with a buffer, which is at fault only if all the bytes go through it.
package drained

import (
	"bufio"
	"io"
	"net"
)

type sniffed struct {
	net.Conn
	br *bufio.Reader
}

func (s *sniffed) Read(p []byte) (int, error) {
	if s.br.Buffered() > 0 {
		return s.br.Read(p)
	}
	return s.Conn.Read(p)
}

func Past(dst, src *net.TCPConn) {
	br := bufio.NewReader(src)
	br.Peek(4)
	io.CopyN(dst, &sniffed{src, br}, 1<<30) // want `hidden: \*sniffed hides the connection[^(]*\([^(]*$`
}

type buffered struct {
	net.Conn
	br *bufio.Reader
}

func (b *buffered) Read(p []byte) (int, error) { return b.br.Read(p) }

func Through(dst, src *net.TCPConn) {
	br := bufio.NewReader(src)               // want `hidden: \*bufio.Reader hides the connection`
	io.CopyN(dst, &buffered{src, br}, 1<<30) // want `hidden: \*buffered hides the connection.*also blocked by \*bufio.Reader`
}
