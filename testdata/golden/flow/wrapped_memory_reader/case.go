// Package wrapped_memory_reader reads the file into memory and sends a
// wrapped bytes.Reader. There is no descriptor behind the wrapper, so nothing
// is lost by it.
//
//golden:kernel=none
package wrapped_memory_reader

import (
	"bytes"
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

func load(path string) (io.Reader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	return bytes.NewReader(bytes.TrimSpace(data)), err
}

func Run(e rig.Env) error {
	r, err := load(e.File)
	if err != nil {
		return err
	}
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	c := &counter{r: r}
	_, err = io.Copy(conn, c)
	fmt.Println(c.n)
	return err
}
