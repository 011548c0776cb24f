// Package callbackforgotten never tells its callback of what the kernel moves.
//
//golden:kernel=sendfile
package callbackforgotten

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

type progress struct {
	r      io.Reader
	report func(n int)
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.r.Read(b)
	p.report(n)
	return n, err
}

func (p *progress) ZeroCopySource() (any, io.Reader, func(int64)) { return p, p.r, nil } // want `bypass: .* not counted in report`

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
	var seen int
	p := &progress{src, func(n int) { seen += n }}
	n, err := zerocopy.Copy(dst, p)
	fmt.Println(n, seen > 0)
	return err
}
