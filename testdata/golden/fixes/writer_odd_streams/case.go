// Package writer_odd_streams also gives its counting writer an empty source,
// a source that fails midway, and a destination with no ReadFrom.
//
//golden:kernel=none fix=yes
package writer_odd_streams

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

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

func Run(e rig.Env) error {
	var kept strings.Builder
	for _, size := range []int{0, 100, 100_000} {
		side := &counter{w: &kept}
		n, err := io.Copy(side, &broken{size})
		fmt.Println(n, side.n, kept.Len(), errors.Is(err, errBroken))
		n, err = io.Copy(side, io.LimitReader(&broken{size}, 0))
		fmt.Println(n, side.n, err)
	}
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
	n, err := io.Copy(c, io.LimitReader(&broken{}, 0))
	fmt.Println(n, c.n, err)
	n, err = io.Copy(c, f)
	fmt.Println(n, c.n)
	return err
}
