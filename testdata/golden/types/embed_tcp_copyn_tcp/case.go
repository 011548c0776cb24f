// Package embedtcpcopyntcp relays a known length from a type that embeds
// *net.TCPConn. The limit hides WriteTo, and splice to TCP wants exactly
// *net.TCPConn.
//
//golden:kernel=none
package embedtcpcopyntcp

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

type peer struct {
	*net.TCPConn
	name string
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
	p := &peer{TCPConn: src.(*net.TCPConn), name: "origin"} // want `hidden: \*peer hides the .*splice`
	n, err := io.CopyN(conn, p, e.Size)
	fmt.Println(p.name, n)
	return err
}
