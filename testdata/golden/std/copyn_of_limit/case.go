// Package copynoflimit relays a known length from a connection that is already
// capped. io.CopyN adds a second limit, and the first then hides the
// connection.
//
//golden:kernel=none
package copynoflimit

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

const maxMessage = 64 << 20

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
	capped := io.LimitReader(src, maxMessage) // want `hidden: \*io.LimitedReader lies under a second limit.*splice`
	n, err := io.CopyN(conn, capped, e.Size)
	fmt.Println(n)
	return err
}
