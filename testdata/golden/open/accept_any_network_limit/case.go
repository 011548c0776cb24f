// Package accept_any_network_limit sends a limited file on a network that is
// chosen at run time. The limit would cost only a Unix socket its sendfile.
//
//golden:kernel=sendfile
package accept_any_network_limit

import (
	"io"
	"net"
	"os"

	"golden/rig"
)

func handle(conn net.Conn, path string, size int64) error {
	defer conn.Close()
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(conn, io.LimitReader(f, size))
	return err
}

func Run(e rig.Env) error {
	addr, err := net.ResolveTCPAddr("tcp", e.Pull)
	if err != nil {
		return err
	}
	ln, err := net.Listen(addr.Network(), e.Pull)
	if err != nil {
		return err
	}
	defer ln.Close()
	conn, err := ln.Accept()
	if err != nil {
		return err
	}
	return handle(conn, e.File, e.Size)
}
