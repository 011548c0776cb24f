// Package counter_under_copyn gives a counting reader to io.CopyN. The limit
// that CopyN adds would hide a forwarding WriteTo, and dropping the reader
// would lose the count.
//
//golden:kernel=none
package counter_under_copyn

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

	c := &counter{r: f} // want `hidden: \*counter hides the .*sendfile`
	_, err = io.CopyN(conn, c, e.Size)
	fmt.Println(c.n)
	return err
}
