// Package by_hand_slices reports the progress of a source after each slice.
//
//golden:kernel=sendfile
package by_hand_slices

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func (p *progress) WriteTo(w io.Writer) (total int64, err error) {
	const size = 256 << 10
	for {
		n, err := io.Copy(w, io.LimitReader(p.r, size))
		total += n
		p.report(n)
		if err != nil || n < size {
			return total, err
		}
	}
}

type progress struct {
	r      io.Reader
	report func(int64)
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.r.Read(b)
	p.report(int64(n))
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
	var reports, sent int64
	_, err = io.Copy(conn, &progress{f, func(n int64) { reports, sent = reports+1, sent+n }})
	if err == nil && (reports < e.Size>>18 || sent != e.Size) {
		return fmt.Errorf("%d reports of %d bytes", reports, sent)
	}
	return err
}
