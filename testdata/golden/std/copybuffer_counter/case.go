// Package copybuffer_counter gives io.CopyBuffer a counting reader. The reader
// is there for its count, not to force the buffer, and it costs sendfile.
//
//golden:kernel=none
package copybuffer_counter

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
	src := &counter{r: f} // want `hidden: \*counter has no WriteTo.*sendfile`
	_, err = io.CopyBuffer(conn, src, make([]byte, 256<<10))
	fmt.Println(src.n)
	return err
}
