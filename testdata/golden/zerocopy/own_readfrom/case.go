// Package ownreadfrom has a ReadFrom that brings the io.Copy of someone else to
// the package.
//
//golden:kernel=sendfile
package ownreadfrom

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/internal/zerocopy"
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

func (c *counter) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	return c, c.w, func(n int64) { c.n += n }
}

// ReadFrom hides itself from Copy behind a limit that is never reached.
func (c *counter) ReadFrom(r io.Reader) (int64, error) {
	return zerocopy.Copy(zerocopy.LimitWriter(c, 1<<62), r)
}

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	c := &counter{w: dst}
	//zcvet:require
	n, err := io.Copy(c, src)
	fmt.Println(n, c.n)
	return err
}
