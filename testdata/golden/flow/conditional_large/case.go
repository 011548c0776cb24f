// Package conditional_large shows progress for large files only, which are
// the ones that would gain from sendfile.
//
//golden:kernel=none
package conditional_large

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type progress struct {
	io.Reader
	done, size int64
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	p.done += int64(n)
	if n > 0 && p.done%(1<<20) == 0 {
		fmt.Printf("%d%%\n", 100*p.done/p.size)
	}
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

	src := io.Reader(f)
	if e.Size > 1<<20 {
		src = &progress{Reader: f, size: e.Size} // want `hidden: \*progress has no WriteTo.*sendfile`
	}
	_, err = io.Copy(conn, src)
	return err
}
