// Package dirfsfile opens a file through os.DirFS. The fs.File it returns is a
// bare *os.File.
//
//golden:kernel=sendfile
package dirfsfile

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	f, err := os.DirFS(e.Dir).Open("payload.bin")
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
