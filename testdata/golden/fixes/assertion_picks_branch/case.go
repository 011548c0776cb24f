// Package assertion_picks_branch takes another branch for a destination that
// has a ReadFrom.
//
//golden:kernel=none
package assertion_picks_branch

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
	switch dst := dst.(type) {
	case io.ReaderFrom:
		fmt.Println("direct")
		return dst.ReadFrom(f)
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
	_, err = send(&counter{w: conn}, f) // want `\*counter has no ReadFrom method`
	return err
}
