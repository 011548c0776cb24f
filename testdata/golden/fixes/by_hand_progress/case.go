// Package by_hand_progress reports progress after each slice of a copy, under
// the limit of io.CopyN.
//
//golden:kernel=sendfile
package by_hand_progress

import (
	"fmt"
	"io"
	"math"
	"net"
	"os"

	"golden/rig"
)

func (p *progress) ReadFrom(r io.Reader) (total int64, err error) {
	rest, ok := r.(*io.LimitedReader)
	if !ok {
		rest = &io.LimitedReader{R: r, N: math.MaxInt64}
	}
	for rest.N > 0 {
		size := min(rest.N, 1<<20)
		n, err := io.Copy(p.w, io.LimitReader(rest.R, size))
		total, rest.N = total+n, rest.N-n
		p.report(n)
		if err != nil || n < size {
			return total, err
		}
	}
	return total, nil
}

type progress struct {
	w      io.Writer
	report func(int64)
}

func (p *progress) Write(b []byte) (int, error) {
	n, err := p.w.Write(b)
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
	_, err = io.CopyN(&progress{conn, func(n int64) { reports, sent = reports+1, sent+n }}, f, e.Size-1)
	if err == nil && (reports != e.Size>>20 || sent != e.Size-1) {
		return fmt.Errorf("%d reports of %d bytes", reports, sent)
	}
	return err
}
