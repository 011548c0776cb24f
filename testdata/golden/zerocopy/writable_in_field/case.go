// Package writableinfield finds a file that is open for writing in a field, and
// the package leaves it to Read.
//
//golden:kernel=none
package writableinfield

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/internal/zerocopy"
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

func (c *counter) ZeroCopySource() (any, io.Reader, func(int64)) {
	return c, c.r, func(n int64) { c.n += n }
}

type spool struct{ f *os.File }

func (s *spool) open(name string) (err error) {
	s.f, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	return err
}

var spools = make(chan *spool, 1)

func Run(e rig.Env) error {
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	s := new(spool)
	if err := s.open(e.File); err != nil {
		return err
	}
	spools <- s
	src := (<-spools).f
	c := &counter{r: src} // want `hidden: .*open for writing`
	n, err := zerocopy.Copy(dst, c)
	fmt.Println(n, c.n)
	return err
}
