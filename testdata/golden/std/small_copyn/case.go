// Package smallcopyn relays a 16-byte preamble from a bufio.Reader with
// io.CopyN and then the rest with io.Copy. Only the preamble misses splice.
//
//golden:kernel=splice
package smallcopyn

import (
	"bufio"
	"fmt"
	"io"
	"net"

	"golden/rig"
)

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	br := bufio.NewReader(src)
	if _, err := io.CopyN(conn, br, 16); err != nil {
		return err
	}
	n, err := io.Copy(conn, br)
	fmt.Println(n)
	return err
}
