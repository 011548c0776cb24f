// Package loop_with_io_renamed copies with a plain loop in a file that
// imports io under another name. The call that replaces the loop must use
// that name, and leaves the buffer and the errors import unused.
//
//golden:kernel=none fix=yes
package loop_with_io_renamed

import (
	"errors"
	"fmt"
	stdio "io"
	"net"
	"os"

	"golden/rig"
)

func send(dst net.Conn, src *os.File) error {
	buf := make([]byte, 32<<10)
	for { // want `loop: .*sendfile`
		n, err := src.Read(buf)
		if n > 0 {
			if _, err := dst.Write(buf[:n]); err != nil {
				return err
			}
		}
		if errors.Is(err, stdio.EOF) {
			return nil
		}
		if err != nil {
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

	err = send(conn, f)
	fmt.Println("sent:", err)
	return err
}
