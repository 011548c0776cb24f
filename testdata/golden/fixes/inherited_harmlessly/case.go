// Package inherited_harmlessly copies to a type that only embeds a counting
// writer. The method belongs on the writer.
//
//golden:kernel=none fix=yes
package inherited_harmlessly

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

type session struct {
	counter
	name string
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
	s := &session{counter{w: conn}, "first"} // want `\*session has no ReadFrom method`
	_, err = io.Copy(s, f)
	fmt.Println(s.name, s.n)
	return err
}
