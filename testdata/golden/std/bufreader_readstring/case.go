// Package bufreaderreadstring reads a greeting line from a Unix socket and
// relays the rest. The socket has no io.WriterTo, so bufio.Reader.WriteTo
// passes it bare to the destination's ReadFrom.
//
//golden:kernel=splice
package bufreaderreadstring

import (
	"bufio"
	"fmt"
	"io"
	"net"

	"golden/rig"
)

func Run(e rig.Env) error {
	src, err := net.Dial("unix", e.UnixSource)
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
	greeting, err := br.ReadString('\n')
	if err != nil {
		return err
	}
	n, err := io.Copy(conn, br)
	fmt.Println(len(greeting), n)
	return err
}
