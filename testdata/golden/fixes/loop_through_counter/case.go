// Package loop_through_counter has a loop and a counting writer on one copy.
// Each finding's fix must mend both.
//
//golden:kernel=none fix=yes
package loop_through_counter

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
	var buf [8192]byte
	for { // want `this loop does only what io.Copy does`
		n, err := f.Read(buf[:])
		if err == io.EOF {
			break
		}
		if err != nil {
			return err
		}
		if _, err = c.Write(buf[:n]); err != nil {
			return err
		}
	}
	fmt.Println(c.n)
	return nil
}
