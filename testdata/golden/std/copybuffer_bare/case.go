// Package copybufferbare passes its own buffer to io.CopyBuffer. The buffer
// goes unused, because WriteTo and ReadFrom are still tried first.
//
//golden:kernel=splice
package copybufferbare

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
	n, err := io.CopyBuffer(conn, src, make([]byte, 256<<10))
	fmt.Println(n)
	return err
}
