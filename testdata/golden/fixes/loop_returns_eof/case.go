// Package loop_returns_eof forwards a connection with a plain loop that
// returns io.EOF to its caller. A bare io.Copy would splice but return nil
// instead.
//
//golden:kernel=none
package loop_returns_eof

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

func forward(dst, src net.Conn) error {
	buf := make([]byte, 32<<10)
	for { // want `loop: .*splice`
		n, err := src.Read(buf)
		if _, err := dst.Write(buf[:n]); err != nil {
			return err
		}
		if err != nil {
			return err
		}
	}
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()

	err = forward(dst, src)
	if err == io.EOF {
		fmt.Println("source hung up")
		return nil
	}
	return err
}
