// Package copyntounix sends a known length of a file to a Unix socket. The
// limit has no WriteTo and the socket no ReadFrom, so even one limit loses
// sendfile, and no bounded form keeps it.
//
//golden:kernel=none
package copyntounix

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
	conn, err := net.Dial("unix", e.UnixSink)
	if err != nil {
		return err
	}
	defer conn.Close()
	n, err := io.CopyN(conn, f, e.Size)
	fmt.Println(n)
	return err
}
