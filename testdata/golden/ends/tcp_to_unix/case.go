// Package tcptounix relays TCP to a Unix stream socket, the one pair that
// TCPConn.WriteTo splices by itself.
//
//golden:kernel=splice
package tcptounix

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	conn, err := net.Dial("unix", e.UnixSink)
	if err != nil {
		return err
	}
	defer conn.Close()
	n, err := io.Copy(conn, src)
	fmt.Println(n)
	return err
}
