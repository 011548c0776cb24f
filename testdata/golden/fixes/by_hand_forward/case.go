// Package by_hand_forward gives a counting writer a ReadFrom.
//
//golden:kernel=sendfile
package by_hand_forward

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func (c *counter) ReadFrom(r io.Reader) (int64, error) {
	n, err := io.Copy(c.w, r)
	c.n += n // all that Write does with a count
	return n, err
}

type counter struct {
	w io.Writer
	n int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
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
	c := &counter{w: conn}
	if _, err := io.CopyN(c, f, e.Size); err != nil || c.n != e.Size {
		return fmt.Errorf("counted %d: %v", c.n, err)
	}
	return nil
}
