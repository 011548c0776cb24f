// Package movewrapped gives Move a wrapper that has not opted in.
//
//golden:kernel=none
package movewrapped

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

type plain struct{ r io.Reader }

func (p plain) Read(b []byte) (int, error) { return p.r.Read(b) }

func pump(dst io.Writer, src io.Reader, progress func(int64)) error {
	buf := make([]byte, 32<<10)
	for {
		n, err := src.Read(buf)
		if n > 0 {
			if _, err := dst.Write(buf[:n]); err != nil {
				return err
			}
			progress(int64(n))
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		if n == len(buf) {
			moved, err := zerocopy.Move(dst, src)
			progress(moved)
			if err != nil {
				return err
			}
		}
	}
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
	var total int64
	err = pump(dst, plain{src}, func(n int64) { total += n }) // want `hidden: plain has no ZeroCopySource method, so zerocopy.Move .* cannot use sendfile`
	fmt.Println(total)
	return err
}
