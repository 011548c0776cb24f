// Package reassign_wrapped wraps a reader variable in place, so the file that
// it first held never reaches io.Copy.
//
//golden:kernel=none
package reassign_wrapped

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

	var r io.Reader = f
	t := &tally{src: r} // want `hidden: \*tally has no WriteTo.*sendfile`
	r = t
	_, err = io.Copy(conn, r)
	fmt.Println("read", t.total)
	return err
}
