// Package levels_two_callers sends a wrapped buffer and then a bare file down
// the same four calls, one of which adds a limit. The file arrives under that
// one limit and keeps sendfile.
//
//golden:kernel=sendfile
package levels_two_callers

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

func publish(w io.Writer, name string, r io.Reader) error {
	if _, err := fmt.Fprintln(w, name); err != nil {
		return err
	}
	return capped(w, r)
}

func capped(w io.Writer, r io.Reader) error { return describe(io.LimitReader(r, 1<<30), w) }

func describe(r io.Reader, w io.Writer) error {
	n, err := transfer(w, r)
	fmt.Println("sent", n)
	return err
}

func transfer(w io.Writer, r io.Reader) (int64, error) { return io.Copy(w, r) }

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

	index := &counter{r: bytes.NewBufferString("payload.bin\n")}
	if err := publish(conn, "index", index); err != nil {
		return err
	}
	fmt.Println("index", index.n)
	return publish(conn, "payload.bin", f)
}
