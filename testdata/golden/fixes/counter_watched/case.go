// Package counter_watched has a sender that waits on the receiver's counter
// before each block, as flow control. A forwarding ReadFrom would splice, but
// the counter would stand still until the end.
//
//golden:kernel=none fix=yes
package counter_watched

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"golden/rig"
)

const block = 1 << 20

type gauge struct {
	w io.Writer
	n atomic.Int64
}

func (g *gauge) Write(p []byte) (int, error) {
	n, err := g.w.Write(p)
	g.n.Add(int64(n))
	return n, err
}

func feed(addr string, data []byte, stored *gauge) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer conn.Close()
	for sent := 0; sent < len(data); sent += block {
		for wait := 0; stored.n.Load() < int64(sent); wait++ {
			if wait == 500 {
				fmt.Println("receiver stalled")
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		conn.Write(data[sent:min(sent+block, len(data))])
	}
}

func Run(e rig.Env) error {
	data, err := os.ReadFile(e.File)
	if err != nil {
		return err
	}
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer ln.Close()

	g := &gauge{w: out} // want `hidden: \*gauge has no ReadFrom.*splice`
	go feed(ln.Addr().String(), data, g)
	conn, err := ln.Accept()
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.Copy(g, conn)
	fmt.Println("stored", g.n.Load())
	return err
}
