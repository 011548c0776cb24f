// Package buffertakenback stages a record in a bufio.Writer over the counter and drops it on failure.
//
//golden:kernel=none
package buffertakenback

import (
	"bufio"
	"fmt"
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

	c := &counter{w: conn} // want `hidden: \*counter has no ReadFrom method`
	if _, err := io.Copy(c, f); err != nil {
		return err
	}
	bw := bufio.NewWriterSize(c, 64<<10)
	rec := strings.NewReader("half a record")
	if _, err := io.CopyN(bw, rec, 100); err != nil {
		bw.Reset(c) // short record: send none of it
	}
	err = bw.Flush()
	fmt.Println(c.n)
	return err
}
