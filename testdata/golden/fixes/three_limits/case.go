// Package three_limits has three limits, one in a variable, one as a literal,
// and one whose size is an untyped shift.
//
//golden:kernel=none fix=yes
package three_limits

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
	bits := 22
	part := &io.LimitedReader{R: f, N: e.Size - 7}                              // want `\*io.LimitedReader lies under a second limit`
	n, err := io.Copy(conn, io.LimitReader(io.LimitReader(part, 1<<bits), 1e9)) // want `\*io.LimitedReader lies under a second limit`
	fmt.Println(n)
	return err
}
