// Package pipetotcpwrapped sends the output of an os.Pipe to TCP behind a
// wrapper. The bare pair has no kernel path either, since sendfile refuses a
// pipe as its source.
//
//golden:kernel=none
package pipetotcpwrapped

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type output struct{ io.Reader }

func Run(e rig.Env) error {
	data, err := os.ReadFile(e.File)
	if err != nil {
		return err
	}
	pr, pw, err := os.Pipe()
	if err != nil {
		return err
	}
	defer pr.Close()
	go func() {
		_, _ = pw.Write(data)
		pw.Close()
	}()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	n, err := io.Copy(conn, output{pr})
	fmt.Println(n)
	return err
}
