// Package steady has wrappers that need each call although they test a setting, and some that do not.
package steady

import (
	"io"
	"os"
	"time"
)

type bucket struct{ debt time.Duration }

func (b *bucket) draw(n int) {
	if b != nil {
		if b.debt += time.Duration(n); b.debt > time.Second {
			time.Sleep(b.debt)
		}
	}
}

type drawn struct {
	io.Reader
	from *bucket
}

func (d drawn) Read(p []byte) (int, error) {
	d.from.draw(len(p))
	return d.Reader.Read(p)
}

func onlyWithBucket(b *bucket) {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	if b != nil {
		io.Copy(out, drawn{f, b})
	}
}

func withOrWithout(b *bucket) {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	io.Copy(out, drawn{f, b}) // want `hidden: drawn has no WriteTo`
}

type delayed struct {
	io.Reader
	by time.Duration
}

func (d *delayed) Read(p []byte) (int, error) {
	if d.by > -1 {
		time.Sleep(d.by + time.Millisecond)
	}
	return d.Reader.Read(p)
}

func zeroWaitsToo(by time.Duration) {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	io.Copy(out, &delayed{f, by})
}

type extents struct {
	disk   *os.File
	starts []int64
	next   int
}

func (e *extents) Read(p []byte) (int, error) {
	e.next++
	return e.disk.ReadAt(p, 512*e.starts[e.next-1])
}

type extent struct {
	disk       *os.File
	sector, at int64
}

func (e *extent) Read(p []byte) (int, error) {
	n, err := e.disk.ReadAt(p, 512*e.sector+e.at)
	e.at += int64(n)
	return n, err
}

func blocks(starts []int64) {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	io.Copy(out, &extents{disk: f, starts: starts})
	io.Copy(out, &extent{disk: f, sector: starts[0]}) // want `hidden: \*extent has no WriteTo`
}

type paced struct {
	io.Reader
	rate int
}

func (p *paced) Read(b []byte) (int, error) {
	if p.rate > 0 {
		time.Sleep(time.Second * time.Duration(len(b)/p.rate))
	}
	return p.Reader.Read(b)
}

type settings struct{ kibs, burst int }

func bySetting() {
	s := &settings{len(os.Args), len(os.Environ())}
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	if s.kibs > 0 {
		io.Copy(out, &paced{f, s.kibs})
	}
	if s.kibs != 0 {
		io.Copy(out, &paced{f, s.kibs << 10})
	}
	if s.burst > 0 {
		io.Copy(out, &paced{f, s.kibs}) // want `hidden: \*paced has no WriteTo.*while rate is unset`
	}
}
