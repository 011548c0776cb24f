// Package accept_any_network listens on a network that is chosen at run time,
// and sends each client a file through a reader that logs how much was read.
//
//golden:kernel=none
package accept_any_network

import (
	"io"
	"log/slog"
	"net"
	"os"

	"golden/rig"
)

type logged struct{ r io.Reader }

func (l logged) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	slog.Debug("read", "asked", len(p), "got", n, "err", err)
	return n, err
}

func handle(conn net.Conn, path string) error {
	defer conn.Close()
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(conn, logged{f}) // want `hidden: logged has no WriteTo.*sendfile, if the destination`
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
	return handle(conn, e.File)
}
