// Package once_value_dial dials once through sync.OnceValues, and counts what
// is written.
//
//golden:kernel=none
package once_value_dial

import (
	"io"
	"net"
	"os"
	"sync"

	"golden/rig"
)

type tally struct {
	w io.Writer
	n int64
}

func (t *tally) Write(p []byte) (int, error) {
	n, err := t.w.Write(p)
	t.n += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	var raw net.Conn
	dial := sync.OnceValues(func() (io.Writer, error) {
		c, err := net.Dial("tcp", e.Sink)
		raw = c
		return &tally{w: c}, err // want `hidden: \*tally has no ReadFrom.*sendfile`
	})
	w, err := dial()
	if err != nil {
		return err
	}
	defer raw.Close()
	_, err = io.Copy(w, f)
	return err
}
