// Package wakes_careless_method has an outer writer whose ReadFrom forgets to
// count, but only once the writer beneath has a ReadFrom.
//
//golden:kernel=none
package wakes_careless_method

import (
	"fmt"
	"io"
	"net"
	"os"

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

type audit struct {
	w io.Writer
	n int64
}

func (a *audit) Write(p []byte) (int, error) {
	n, err := a.w.Write(p)
	a.n += int64(n)
	return n, err
}

func (a *audit) ReadFrom(r io.Reader) (int64, error) { // want `the ReadFrom method of \*audit goes round its Write`
	if fast, ok := a.w.(io.ReaderFrom); ok {
		return fast.ReadFrom(r)
	}
	return io.Copy(struct{ io.Writer }{a}, r)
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
	a := &audit{w: &counter{w: conn}} // want `\*counter has no ReadFrom method`
	_, err = io.Copy(a, f)
	fmt.Println(a.n)
	return err
}
