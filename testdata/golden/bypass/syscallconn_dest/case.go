// Package syscallconndest wraps a connection and exposes SyscallConn for
// socket options. File.WriteTo finds the socket through it, and Write is
// bypassed.
//
//golden:kernel=sendfile
package syscallconndest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"golden/rig"
)

type tunedConn struct {
	net.Conn
	sent int64
}

func (c *tunedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.sent += int64(n)
	return n, err
}

func (c *tunedConn) SyscallConn() (syscall.RawConn, error) {
	sc, ok := c.Conn.(syscall.Conn)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	return sc.SyscallConn()
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	c := &tunedConn{Conn: conn} // want `bypass: .*SyscallConn method of \*tunedConn .*round its Write`
	n, err := io.Copy(c, f)
	fmt.Println(n, c.sent)
	return err
}
