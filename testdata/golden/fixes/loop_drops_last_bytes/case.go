// Package loop_drops_last_bytes tests for the end before it writes, and is
// also given a reader that returns its last bytes with io.EOF.
//
//golden:kernel=none
package loop_drops_last_bytes

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing/iotest"

	"golden/rig"
)

func pump(dst io.Writer, src io.Reader) error {
	buf := make([]byte, 32<<10)
	for { // want `this loop does only what io.Copy does`
		n, err := src.Read(buf)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := dst.Write(buf[:n]); err != nil {
			return err
		}
	}
}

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
	fmt.Println(pump(conn, iotest.DataErrReader(strings.NewReader("last"))))
	return pump(conn, f)
}
