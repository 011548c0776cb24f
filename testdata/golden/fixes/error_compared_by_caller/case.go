// Package error_compared_by_caller compares the error of a copy with ==, two
// calls away. A socket's ReadFrom would wrap it.
//
//golden:kernel=none
package error_compared_by_caller

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type counter struct {
	w io.Writer
	n int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}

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

func send(c *counter, r io.Reader) error {
	_, err := io.Copy(c, r)
	return err
}

func isBroken(err error) bool { return err == errBroken }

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
	c := &counter{w: conn} // want `\*counter has no ReadFrom method`
	fmt.Println(isBroken(send(c, &broken{10})))
	return send(c, f)
}
