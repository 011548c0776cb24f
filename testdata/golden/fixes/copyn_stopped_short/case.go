// Package copyn_stopped_short asks io.CopyN for more than an inner limit
// allows, and gets io.EOF. With the smaller size it would get nil.
//
//golden:kernel=none
package copyn_stopped_short

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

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
	n, err := io.CopyN(conn, io.LimitReader(f, e.Size-1), e.Size) // want `\*io.LimitedReader lies under a second limit`
	fmt.Println(n, err)
	return nil
}
