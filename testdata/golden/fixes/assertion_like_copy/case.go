// Package assertion_like_copy looks for a ReadFrom just as io.Copy does.
//
//golden:kernel=none fix=yes
package assertion_like_copy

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

func send(dst io.Writer, f *os.File) (int64, error) {
	if fast, ok := dst.(io.ReaderFrom); ok {
		return fast.ReadFrom(f)
	}
	return io.Copy(dst, f)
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
	_, err = send(c, f)
	fmt.Println(c.n)
	return err
}
