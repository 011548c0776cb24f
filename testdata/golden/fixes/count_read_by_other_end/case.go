// Package count_read_by_other_end has a source that looks at the
// destination's count on each Read.
//
//golden:kernel=none
package count_read_by_other_end

import (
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

type spy struct {
	c    *counter
	left int
}

func (s *spy) Read(p []byte) (int, error) {
	if s.left--; s.left < 0 {
		return 0, io.EOF
	}
	fmt.Println(s.c.n)
	return copy(p, "x"), nil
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
	c := &counter{w: conn} // want `\*counter has no ReadFrom method`
	_, err = io.Copy(c, &spy{c, 3})
	if err != nil {
		return err
	}
	_, err = io.Copy(c, f)
	return err
}
