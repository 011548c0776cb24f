// Package once_unwraps replaces a counting writer by the bare connection under
// a sync.Once, before the copy.
//
//golden:kernel=sendfile
package once_unwraps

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

type uplink struct {
	once sync.Once
	conn net.Conn
	w    io.Writer
}

func (u *uplink) goRaw() { u.once.Do(func() { u.w = u.conn }) }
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
	u := &uplink{conn: conn, w: &tally{w: conn}}
	u.goRaw()
	_, err = io.Copy(u.w, f)
	return err
}
