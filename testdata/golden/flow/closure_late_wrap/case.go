// Package closure_late_wrap builds a closure while its source variable still
// holds the bare file, but wraps that variable before the closure runs.
//
//golden:kernel=none
package closure_late_wrap

import (
	"fmt"
	"io"
	"net"
	"os"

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

func retry(attempts int, op func() error) (err error) {
	for range attempts {
		if err = op(); err == nil {
			break
		}
	}
	return err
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

	var src io.Reader = f
	send := func() error {
		_, err := io.Copy(conn, src)
		return err
	}
	c := &counter{r: f} // want `hidden: \*counter has no WriteTo.*sendfile`
	src = c
	err = retry(3, send)
	fmt.Println(c.n)
	return err
}
