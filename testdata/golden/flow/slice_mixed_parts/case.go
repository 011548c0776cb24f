// Package slice_mixed_parts joins a wrapped header and a bare file from one
// slice with io.MultiReader, whose WriteTo copies each part by itself and
// keeps sendfile.
//
//golden:kernel=sendfile
package slice_mixed_parts

import (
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

	header := &counter{r: strings.NewReader("begin\n")}
	var parts []io.Reader
	parts = append(parts, header)
	parts = append(parts, f)
	n, err := io.Copy(conn, io.MultiReader(parts...))
	fmt.Println(header.n, n)
	return err
}
