// Package raw hands the file straight to io.Copy.
//
//golden:kernel=sendfile
package raw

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
	n, err := io.Copy(conn, f)
	fmt.Println(n)
	return err
}
