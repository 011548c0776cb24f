// Package countsetsoffset resumes from its read count after the first peer fails.
//
//golden:kernel=none
package countsetsoffset

import (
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

	dead, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	dead.Close()
	c := &counter{r: f} // want `hidden: \*counter has no WriteTo method`
	if _, err := io.Copy(dead, c); err != nil {
		// Put back what was read, and try the other peer.
		if _, err := f.Seek(-c.n, io.SeekCurrent); err != nil {
			return err
		}
	}
	_, err = io.Copy(conn, c)
	return err
}
