// Package limit_size_changes changes the variable that gave the inner limit
// its size before it puts on the outer one.
//
//golden:kernel=none
package limit_size_changes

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
	size := e.Size - 100
	inner := io.LimitReader(f, size) // want `\*io.LimitedReader lies under a second limit`
	size += 50
	n, err := io.Copy(conn, io.LimitReader(inner, size))
	fmt.Println(n)
	return err
}
