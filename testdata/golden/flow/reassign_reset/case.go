// Package reassign_reset reads a header through a wrapper and then resets the
// variable to the file, so the copy uses sendfile.
//
//golden:kernel=sendfile
package reassign_reset

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type tally struct {
	src   io.Reader
	total int64
}

func (t *tally) Read(p []byte) (int, error) {
	n, err := t.src.Read(p)
	t.total += int64(n)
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

	t := &tally{src: f}
	var r io.Reader = t
	if _, err := io.ReadFull(r, make([]byte, 16)); err != nil {
		return err
	}
	r = f
	n, err := io.Copy(conn, r)
	fmt.Println("header", t.total, "body", n)
	return err
}
