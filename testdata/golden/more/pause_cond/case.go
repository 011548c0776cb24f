// Package pause_cond can be paused between reads, by a sync.Cond.
//
//golden:kernel=none
package pause_cond

import (
	"io"
	"net"
	"os"
	"sync"

	"golden/rig"
)

type pausable struct {
	r      io.Reader
	cond   *sync.Cond
	paused bool
}

func (p *pausable) Read(b []byte) (int, error) {
	p.cond.L.Lock()
	for p.paused {
		p.cond.Wait()
	}
	p.cond.L.Unlock()
	return p.r.Read(b)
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
	_, err = io.Copy(conn, &pausable{r: f, cond: sync.NewCond(new(sync.Mutex))})
	return err
}
