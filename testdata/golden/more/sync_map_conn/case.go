// Package sync_map_conn keeps a counted connection in a sync.Map.
//
//golden:kernel=none
package sync_map_conn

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
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	var peers sync.Map
	peers.Store("a", &tally{w: conn}) // want `hidden: \*tally has no ReadFrom.*sendfile`
	v, _ := peers.Load("a")
	_, err = io.Copy(v.(io.Writer), f)
	return err
}
