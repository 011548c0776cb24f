// Package count_polled_by_starter starts the copy in a goroutine and polls
// its count through a method, while the source stays open.
//
//golden:kernel=none
package count_polled_by_starter

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"golden/rig"
)

type gauge struct {
	w io.Writer
	n atomic.Int64
}

func (g *gauge) Write(p []byte) (int, error) {
	n, err := g.w.Write(p)
	g.n.Add(int64(n))
	return n, err
}

func (g *gauge) stored() int64 { return g.n.Load() }

func start(g *gauge, src net.Conn) { go io.Copy(g, src) }

// hold relays the payload, but keeps the connection open until the program ends.
func hold(e rig.Env) (net.Conn, error) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		data, _ := os.ReadFile(e.File)
		if conn, err := ln.Accept(); err == nil {
			conn.Write(data)
			io.ReadAll(conn)
		}
	}()
	return net.Dial("tcp", ln.Addr().String())
}

func Run(e rig.Env) error {
	src, err := hold(e)
	if err != nil {
		return err
	}
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	g := &gauge{w: out} // want `\*gauge has no ReadFrom method`
	start(g, src)
	for i := 0; i < 500 && g.stored() < e.Size; i++ {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Println(g.stored())
	return nil
}
