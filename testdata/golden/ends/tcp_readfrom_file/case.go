// Package tcpreadfromfile calls ReadFrom on a TCP connection itself, which
// finds the file's descriptor just as io.Copy would.
//
//golden:kernel=sendfile
package tcpreadfromfile

import (
	"fmt"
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
	n, err := conn.(*net.TCPConn).ReadFrom(f)
	fmt.Println(n)
	return err
}
