// Package forwardreadfrom forwards ReadFrom when the connection has one. The
// fallback hides the wrapper's own ReadFrom only to avoid recursion.
//
//golden:kernel=sendfile
package forwardreadfrom

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type countingConn struct {
	net.Conn
	sent int64
}

func (c *countingConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.sent += int64(n)
	return n, err
}

func (c *countingConn) ReadFrom(r io.Reader) (int64, error) {
	rf, ok := c.Conn.(io.ReaderFrom)
	if !ok {
		return io.Copy(struct{ io.Writer }{c}, r)
	}
	n, err := rf.ReadFrom(r)
	c.sent += n
	return n, err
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
	c := &countingConn{Conn: conn}
	n, err := io.Copy(c, f)
	fmt.Println(n, c.sent)
	return err
}
