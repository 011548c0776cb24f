// Package tcptofile accepts an upload and stores it. File.ReadFrom splices
// from any stream socket.
//
//golden:kernel=splice
package tcptofile

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	ln, err := net.Listen("tcp", e.Push)
	if err != nil {
		return err
	}
	defer ln.Close()
	conn, err := ln.Accept()
	if err != nil {
		return err
	}
	defer conn.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	n, err := io.Copy(out, conn)
	fmt.Println(n)
	return err
}
