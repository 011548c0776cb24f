// Package tcptotcp relays one bare TCP connection to another. The net.Conn
// interface hides nothing, as the dynamic type is what counts.
//
//golden:kernel=splice
package tcptotcp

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
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	n, err := io.Copy(conn, src)
	fmt.Println(n)
	return err
}
