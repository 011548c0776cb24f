// Package errorofunknownsource asserts the type of the error of another copy, whose source is unknown.
//
//golden:kernel=none
package errorofunknownsource

import (
	"fmt"
	"io"
	"net"
	"net/http"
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
	body := http.MaxBytesReader(nil, io.NopCloser(strings.NewReader("0123456789")), 4)
	_, err = io.Copy(c, body)
	_, tooBig := err.(*http.MaxBytesError)
	fmt.Println(tooBig)
	return nil
}
