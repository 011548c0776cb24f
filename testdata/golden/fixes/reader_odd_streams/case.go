// Package reader_odd_streams also gives its counting reader an empty source,
// a source that fails midway, and a destination with no ReadFrom.
//
//golden:kernel=none fix=yes
package reader_odd_streams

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
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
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
	for _, r := range []io.Reader{strings.NewReader(""), &broken{0}, &broken{100_000}} {
		side := &counter{r: r}
		n, err := io.Copy(&kept, side)
		fmt.Println(n, side.n, kept.Len(), errors.Is(err, errBroken))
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
	c := &counter{r: f} // want `\*counter has no WriteTo method`
	n, err := io.Copy(conn, c)
	fmt.Println(n, c.n)
	n, err = io.Copy(conn, c)
	fmt.Println(n, c.n)
	return err
}
