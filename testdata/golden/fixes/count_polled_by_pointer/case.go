// Package count_polled_by_pointer hands the address of a count to a function
// that polls it, while the source stays open.
//
//golden:kernel=none fix=yes
package count_polled_by_pointer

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
	n *int64
}

func newGauge(w io.Writer, n *int64) gauge { return gauge{w, n} } // want `gauge has no ReadFrom method`

func (g gauge) Write(p []byte) (int, error) {
	n, err := g.w.Write(p)
	atomic.AddInt64(g.n, int64(n))
	return n, err
}

func closeAt(c io.Closer, count *int64, want int64) {
	for i := 0; i < 500 && atomic.LoadInt64(count) < want; i++ {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Println(atomic.LoadInt64(count))
	c.Close()
}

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
	var stored int64
	go closeAt(src, &stored, e.Size)
	io.Copy(newGauge(out, &stored), src)
	return nil
}
