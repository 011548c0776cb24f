// Package first_byte_reader notes when its first byte arrives, and counts
// under a lock in a helper whose parameter is an int.
//
//golden:kernel=none fix=yes
package first_byte_reader

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"golden/rig"
)

type probe struct {
	net.Conn
	first time.Time
	mu    sync.Mutex
	total uint64
}

func (p *probe) add(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += uint64(n)
}

func (p *probe) received() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.total
}

func (p *probe) Read(b []byte) (n int, err error) {
	n, err = p.Conn.Read(b)
	if n > 0 && p.first.IsZero() {
		p.first = time.Now()
	}
	p.add(n)
	return
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	p := &probe{Conn: src} // want `\*probe has no WriteTo method`
	_, err = io.Copy(out, p)
	fmt.Println(p.received(), p.first.IsZero())
	return err
}
