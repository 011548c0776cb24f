// Package limit uses the one wrapper that the standard library unwraps.
//
//golden:kernel=sendfile
package limit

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
	n, err := io.Copy(conn, io.LimitReader(f, e.Size))
	fmt.Println(n)
	return err
}
