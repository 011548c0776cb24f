// Package loop_like_the_library has a loop with named results, a test for
// short writes, and a buffer from its caller.
//
//golden:kernel=none fix=yes
package loop_like_the_library

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func pump(dst net.Conn, src *os.File, buf []byte) (written int64, err error) {
	for { // want `this loop does only what io.Copy does`
		nr, er := src.Read(buf)
		if nr > 0 {
			nw, ew := dst.Write(buf[0:nr])
			written += int64(nw)
			if ew != nil {
				err = ew
				break
			}
			if nr != nw {
				err = io.ErrShortWrite
				break
			}
		}
		if er != nil {
			if er != io.EOF {
				err = er
			}
			break
		}
	}
	return written, err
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
	n, err := pump(conn, f, make([]byte, 4096))
	fmt.Println(n, err)
	f.Close()
	n, err = pump(conn, f, make([]byte, 4096))
	fmt.Println(n, errors.Is(err, os.ErrClosed))
	return nil
}
