//go:build go1.23

// Package iterator_fresh_limits ranges over an iterator that yields a new
// limit over the same file each time. The limits are never nested, so every
// chunk uses sendfile.
//
//golden:kernel=sendfile
package iterator_fresh_limits

import (
	"fmt"
	"io"
	"iter"
	"net"
	"os"

	"golden/rig"
)

func chunks(r io.Reader, size, step int64) iter.Seq[io.Reader] {
	return func(yield func(io.Reader) bool) {
		for ; size > 0; size -= step {
			if !yield(io.LimitReader(r, min(step, size))) {
				return
			}
		}
	}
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

	for chunk := range chunks(f, e.Size, 1<<20) {
		n, err := io.Copy(conn, chunk)
		if err != nil {
			return err
		}
		fmt.Println(n)
	}
	return nil
}
