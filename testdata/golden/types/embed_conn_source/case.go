// Package embedconnsource relays from a type that embeds net.Conn and counts
// in Read. The interface promotes no WriteTo, so splice is lost.
//
//golden:kernel=none fix=yes
package embedconnsource

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

type countingConn struct {
	net.Conn
	received int64
}

func (c *countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.received += int64(n)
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
	c := &countingConn{Conn: src} // want `hidden: \*countingConn has no WriteTo.*splice`
	n, err := io.Copy(conn, c)
	fmt.Println(n, c.received)
	return err
}
