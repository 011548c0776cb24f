// Package inner_swapped_midway has a source that points the writer at another
// destination in the middle of a copy.
//
//golden:kernel=none
package inner_swapped_midway

import (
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

type switcher struct {
	c    *counter
	next []io.Writer
}

func (s *switcher) Read(p []byte) (int, error) {
	if len(s.next) == 0 {
		return 0, io.EOF
	}
	s.c.w, s.next = s.next[0], s.next[1:]
	return copy(p, "x"), nil
}

func Run(e rig.Env) error {
	var first, second strings.Builder
	side := &counter{w: io.Discard}
	io.Copy(side, &switcher{side, []io.Writer{&first, &second}})
	fmt.Println(first.Len(), second.Len())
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
	_, err = io.Copy(&counter{w: conn}, f) // want `\*counter has no ReadFrom method`
	return err
}
