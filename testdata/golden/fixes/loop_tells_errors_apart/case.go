// Package loop_tells_errors_apart reports a failed Read and a failed Write in
// different words. io.Copy does not say which it was.
//
//golden:kernel=none
package loop_tells_errors_apart

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

var errBroken = errors.New("broken")

// broken yields some bytes, and then fails.
type broken struct{ left int }

func (b *broken) Read(p []byte) (int, error) {
	if b.left == 0 {
		return 0, errBroken
	}
	n := min(len(p), b.left)
	clear(p[:n])
	b.left -= n
	return n, nil
}

func pump(dst io.Writer, src io.Reader) error {
	buf := make([]byte, 32<<10)
	for { // want `this loop does only what io.Copy does`
		n, err := src.Read(buf)
		if _, err := dst.Write(buf[:n]); err != nil {
			return fmt.Errorf("write: %w", err)
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("read: %w", err)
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
	fmt.Println(pump(conn, &broken{10}))
	return pump(conn, f)
}
