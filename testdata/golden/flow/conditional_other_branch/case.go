// Package conditional_other_branch copies either a bare file or a wrapped
// placeholder text. The wrapper and the file meet in one variable but never
// in one value.
//
//golden:kernel=sendfile
package conditional_other_branch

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
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	var src io.Reader
	if f, err := os.Open(e.File); err == nil {
		defer f.Close()
		src = f
	} else {
		src = strings.NewReader("not available\n")
		c := &counter{r: src}
		defer func() { fmt.Println("placeholder", c.n) }()
		src = c
	}
	n, err := io.Copy(conn, src)
	fmt.Println(n)
	return err
}
