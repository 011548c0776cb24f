// Package lock_held_across_write locks around each Write, and has a source
// that takes the same lock. A ReadFrom that held it would deadlock.
//
//golden:kernel=none
package lock_held_across_write

import (
	"fmt"
	"io"
	"net"
	"os"
	"sync"

	"golden/rig"
)

type locked struct {
	mu *sync.Mutex
	w  io.Writer
}

func (l locked) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

type tester struct{ mu *sync.Mutex }

func (t tester) Read([]byte) (int, error) {
	free := t.mu.TryLock()
	if fmt.Println(free); free {
		t.mu.Unlock()
	}
	return 0, io.EOF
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
	l := locked{new(sync.Mutex), conn} // want `locked has no ReadFrom method`
	io.Copy(l, tester{l.mu})
	_, err = io.Copy(l, f)
	return err
}
