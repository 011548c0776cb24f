// Package late wraps a file together with a second writer that is still nil. Whatever is there by the time of a copy gets the bytes too.
package late

import (
	"bytes"
	"hash"
	"io"
	"net"
	"os"
)

type env struct {
	log *bytes.Buffer
	sum hash.Hash
}

type summed struct {
	w   io.Writer
	sum hash.Hash
}

func (s *summed) Write(p []byte) (int, error) {
	s.sum.Write(p)
	return s.w.Write(p)
}

type optional summed

func (o *optional) Write(p []byte) (int, error) {
	if o.sum != nil {
		o.sum.Write(p)
	}
	return o.w.Write(p)
}

func Receive(f *os.File, c *net.TCPConn) {
	e := new(env)
	io.Copy(io.MultiWriter(f, e.log), c)
	io.Copy(f, io.TeeReader(c, e.sum))
	io.Copy(&summed{f, e.sum}, c)
	io.Copy(&optional{f, e.sum}, c) // want `hidden: \*optional has no ReadFrom`
}
