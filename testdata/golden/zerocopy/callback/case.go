// Package callback hands its progress callback the count, under a lock.
//
//golden:kernel=copy_file_range
package callback

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golden/internal/zerocopy"
	"golden/rig"
)

type progress struct {
	mu     sync.Mutex
	w      io.Writer
	done   int64
	report func(done int64)
}

func (p *progress) Write(b []byte) (int, error) {
	n, err := p.w.Write(b)
	p.add(int64(n))
	return n, err
}

func (p *progress) add(n int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += n
	p.report(p.done)
}

func (p *progress) ZeroCopyDestination() (any, io.Writer, func(int64)) { return p, p.w, p.add }

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer dst.Close()
	var last int64
	p := &progress{w: dst, report: func(done int64) { last = done }}
	//zcvet:require
	n, err := zerocopy.Copy(p, src)
	fmt.Println(n, last)
	return err
}
