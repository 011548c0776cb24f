// Package embedtcpbypassed relays between two values that embed *net.TCPConn
// and count in Read and Write. The promoted WriteTo and ReadFrom splice, and
// both counters stay at zero.
//
//golden:kernel=splice
package embedtcpbypassed

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

type statConn struct {
	*net.TCPConn
	in, out int64
}

func (c *statConn) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	c.in += int64(n)
	return n, err
}

func (c *statConn) Write(p []byte) (int, error) {
	n, err := c.TCPConn.Write(p)
	c.out += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	from := &statConn{TCPConn: src.(*net.TCPConn)} // want `bypass: .*WriteTo method of \*statConn .*round its Read`
	to := &statConn{TCPConn: conn.(*net.TCPConn)}  // want `bypass: .*ReadFrom method of \*statConn .*round its Write`
	n, err := io.Copy(to, from)
	fmt.Println(n, from.in, to.out)
	return err
}
