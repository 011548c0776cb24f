// Package limitnested applies a quota on top of a length. Only one
// io.LimitedReader is unwrapped, so the inner one hides the file.
//
//golden:kernel=none fix=yes
package limitnested

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

const quota = 16 << 20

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
	n, err := io.Copy(conn, io.LimitReader(io.LimitReader(f, e.Size), quota)) // want `hidden: \*io.LimitedReader lies under a second limit.*sendfile`
	fmt.Println(n)
	return err
}
