// Package exposes_promoted_method also puts its counter over a writer that
// inherits a ReadFrom past its own Write. A forwarding ReadFrom would reach
// that one.
//
//golden:kernel=none
package exposes_promoted_method

import (
	"bytes"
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

type shouting struct{ *os.File }

func (s shouting) Write(p []byte) (int, error) { return s.File.Write(bytes.ToUpper(p)) }

func Run(e rig.Env) error {
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	_, err = io.Copy(&counter{w: shouting{out}}, io.LimitReader(strings.NewReader("quiet"), 9))
	if err != nil {
		return err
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
	_, err = io.Copy(&counter{w: conn}, f) // want `\*counter has no ReadFrom method`
	return err
}
