// Package count_read_after_wait reads an atomic count only after a helper has
// waited for the copy's goroutine.
//
//golden:kernel=none fix=yes
package count_read_after_wait

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"golden/rig"
)

var sent atomic.Uint64

type gauge struct{ net.Conn }

func (g gauge) Write(p []byte) (n int, err error) {
	defer func() { sent.Add(uint64(n)) }()
	return g.Conn.Write(p)
}

func send(dst net.Conn, f *os.File) {
	var wg sync.WaitGroup
	wg.Add(1)
	go func() {
		defer wg.Done()
		io.Copy(dst, f)
	}()
	wg.Wait()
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
	send(gauge{conn}, f) // want `gauge has no ReadFrom method`
	fmt.Println(sent.Load())
	return nil
}
