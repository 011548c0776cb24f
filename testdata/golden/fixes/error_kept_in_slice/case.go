// Package errorkeptinslice keeps the errors of its copies in a slice, and asserts their types.
//
//golden:kernel=none
package errorkeptinslice

import (
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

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

func isDir(err error) bool {
	pe, ok := err.(*os.PathError)
	return ok && pe.Err == syscall.EISDIR
}

func Run(e rig.Env) error {
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	c := &counter{w: conn} // want `hidden: \*counter has no ReadFrom method`
	var errs []error
	for _, path := range []string{e.File, e.Dir} {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(c, f)
		f.Close()
		errs = append(errs, err)
	}
	for _, err := range errs {
		fmt.Println(c.n, isDir(err))
	}
	return nil
}
