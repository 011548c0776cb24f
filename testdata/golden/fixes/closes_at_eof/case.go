// Package closes_at_eof has a reader that runs a hook when its stream ends.
//
//golden:kernel=none fix=yes
package closes_at_eof

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type finisher struct {
	io.Reader
	finished bool
}

func (f *finisher) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if err == io.EOF {
		f.finished = true
	}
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
	r := &finisher{Reader: f} // want `\*finisher has no WriteTo method`
	_, err = io.Copy(conn, r)
	fmt.Println(r.finished)
	return err
}
