// Package twice makes two copies through a wrapper that may need the bytes. The first must not settle its flag for the second.
package twice

import (
	"hash"
	"io"
	"net"
	"os"
)

type entry struct {
	raw       bool
	sum       hash.Hash32
	out, bare io.Writer
}

func (e *entry) Write(p []byte) (int, error) {
	if e.raw {
		return e.bare.Write(p)
	}
	e.sum.Write(p)
	return e.out.Write(p)
}

func Send(raw bool, sum hash.Hash32, conn *net.TCPConn, f, g *os.File) {
	e := &entry{raw, sum, conn, struct{ io.Writer }{conn}}
	io.Copy(e, f)
	io.Copy(e, g)
}
