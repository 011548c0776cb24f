// Package own_buffer_sets_frames also copies through its counting reader with
// a small buffer, which sets the size of each frame. A WriteTo would pass
// over that buffer.
//
//golden:kernel=none
package own_buffer_sets_frames

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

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

// framer puts each Write's length before it.
type framer struct{ frames bytes.Buffer }

func (f *framer) Write(p []byte) (int, error) {
	fmt.Fprintf(&f.frames, "%d:%s", len(p), p)
	return len(p), nil
}

func Run(e rig.Env) error {
	var fr framer
	io.CopyBuffer(&fr, &counter{r: strings.NewReader("abcdefgh")}, make([]byte, 3))
	fmt.Println(fr.frames.String())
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
	_, err = io.Copy(conn, &counter{r: f}) // want `\*counter has no WriteTo method`
	return err
}
