// Package package_named_io calls Copy in a package of its own that is named
// io. That function encodes the stream as hex, so the bytes are needed.
//
//golden:kernel=none
package package_named_io

import (
	"fmt"
	"net"
	"os"

	"golden/flow/package_named_io/io"
	"golden/rig"
)

type dump struct {
	f    *os.File
	size int
}

func (d *dump) Read(p []byte) (int, error) {
	n, err := d.f.Read(p)
	d.size += n
	return n, err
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

	d := &dump{f: f}
	n, err := io.Copy(conn, d)
	fmt.Println(d.size, n)
	return err
}
