// Package iopipe joins a file to a connection through io.Pipe. The bytes are
// only passed on, but each of the two copies has one end in memory.
//
//golden:kernel=none
package iopipe

import (
	"fmt"
	"io"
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
	pr, pw := io.Pipe()
	defer pr.Close()
	go func() {
		_, err := io.Copy(pw, f)
		pw.CloseWithError(err)
	}()
	n, err := io.Copy(conn, pr)
	fmt.Println(n)
	return err
}
