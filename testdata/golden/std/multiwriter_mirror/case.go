// Package multiwritermirror writes one stream to a connection and to a file.
// Two destinations need the bytes in memory.
//
//golden:kernel=none
package multiwritermirror

import (
	"fmt"
	"io"
	"net"
	"os"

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
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	n, err := io.Copy(io.MultiWriter(conn, out), src)
	fmt.Println(n)
	return err
}
