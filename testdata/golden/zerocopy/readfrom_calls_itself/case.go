// Package readfromcallsitself has a ReadFrom that Copy would call again.
//
//golden:kernel=sendfile
package readfromcallsitself

import (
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

func (c *counter) ReadFrom(r io.Reader) (int64, error) {
	return zerocopy.Copy(c, r) // want `bypass: .*recurses until the stack overflows`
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
	if _, err := (&counter{w: dst}).Write(nil); err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return err
}
