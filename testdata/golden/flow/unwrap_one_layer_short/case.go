// Package unwrap_one_layer_short unwraps its source with a type switch before
// the copy, but there are two layers and the switch takes off only the outer
// one.
//
//golden:kernel=none
package unwrap_one_layer_short

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type labelled struct {
	io.Reader
	label string
}

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

func send(w io.Writer, r io.Reader) error {
	switch v := r.(type) {
	case labelled:
		fmt.Println("sending", v.label)
		r = v.Reader
	case *counter:
		r = v.r
	}
	_, err := io.Copy(w, r)
	return err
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

	c := &counter{r: f} // want `hidden: \*counter has no WriteTo.*sendfile`
	err = send(conn, labelled{c, "payload"})
	fmt.Println(c.n)
	return err
}
