// Package unread has copies that go round a Read, of which some change nothing that can be seen.
package unread

import (
	"io"
	"net"
	"os"
)

type unseen struct {
	*os.File
	n    int
	used bool
}

func (u *unseen) Read(p []byte) (int, error) {
	u.used = true
	n, err := u.File.Read(p)
	u.n += n
	return n, err
}

type seen struct {
	*os.File
	calls, n int
}

func (s *seen) Read(p []byte) (int, error) {
	s.calls++
	n, err := s.File.Read(p)
	s.n += n
	return n, err
}

type exported struct {
	*os.File
	Calls int
}

func (e *exported) Read(p []byte) (int, error) {
	e.Calls++
	return e.File.Read(p)
}

func Send(conn *net.TCPConn) int {
	f, _ := os.Open("big")
	io.Copy(conn, &unseen{File: f})
	io.Copy(conn, &exported{File: f}) // want `bypass: .*not counted in Calls;`
	s := &seen{File: f}               // want `bypass: .*not counted in n;`
	io.Copy(conn, s)
	return s.n
}
