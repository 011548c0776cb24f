package misuse

import (
	"bufio"
	"io"
	"os"
	"sync"
)

func Empty(dst io.Writer, src io.Reader) {
	_, _ = io.CopyBuffer(dst, src, make([]byte, 0, 1<<20)) // want `buffer: the buffer has length zero`
}

var emptyPool = sync.Pool{New: func() any {
	b := make([]byte, 0, 1<<20)
	return &b
}}

func EmptyFromPool(dst io.Writer, src io.Reader) {
	buf := emptyPool.Get().(*[]byte)
	defer emptyPool.Put(buf)
	_, _ = io.CopyBuffer(dst, src, *buf) // want `length zero \(buffer.go:15\)`
}

func Resliced(dst io.Writer, src io.Reader) {
	buf := emptyPool.Get().(*[]byte)
	*buf = (*buf)[:cap(*buf)]
	_, _ = io.CopyBuffer(dst, src, *buf)
}

var fullPool = sync.Pool{New: func() any {
	b := make([]byte, 1024)
	return &b
}}

func EmptiedThroughPointer(dst io.Writer, src io.Reader) {
	buf := fullPool.Get().(*[]byte)
	_, _ = io.CopyBuffer(dst, src, *buf) // want `length zero`
	*buf = (*buf)[:0]
	fullPool.Put(buf)
}

func RestoredThroughPointer(dst io.Writer, src io.Reader) {
	buf := fullPool.Get().(*[]byte)
	*buf = (*buf)[:cap(*buf)]
	_, _ = io.CopyBuffer(dst, src, *buf)
}

type copier struct{ pool *sync.Pool }

func newCopier() *copier {
	return &copier{pool: &sync.Pool{New: func() any { return make([]byte, 1024) }}}
}

func (c *copier) get() []byte { return c.pool.Get().([]byte) }

func (c *copier) EmptiedByPut(dst io.Writer, src io.Reader) {
	buf := c.get()
	_, _ = io.CopyBuffer(dst, src, buf) // want `length zero`
	c.pool.Put(buf[:0])
}

func Grown(dst io.Writer, src io.Reader, n int) {
	buf := make([]byte, 0, 1024)
	if n > 0 {
		buf = buf[:n]
	}
	_, _ = io.CopyBuffer(dst, src, buf)
	var none []byte
	_, _ = io.CopyBuffer(dst, src, none)
}

// A Gauge notes the largest write.
type Gauge struct{ Largest int }

func (g *Gauge) Write(p []byte) (int, error) {
	g.Largest = max(g.Largest, len(p))
	return len(p), nil
}

func Dropped(name string) int {
	f, _ := os.Open(name)
	defer f.Close()
	g := new(Gauge)
	_, _ = io.CopyBuffer(g, f, make([]byte, 1<<20)) // want `buffer: io.CopyBuffer does not use this buffer of 1024 KiB: the WriteTo method of \*os.File`
	return g.Largest
}

func NotDropped(name, to string) {
	f, _ := os.Open(name)
	out, _ := os.Create(to)
	buf := make([]byte, 1<<20)
	_, _ = io.CopyBuffer(out, f, buf)
	_, _ = io.CopyBuffer(new(Gauge), struct{ io.Reader }{f}, buf)
	_, _ = io.CopyBuffer(bufio.NewWriterSize(new(Gauge), 1<<20), f, buf)
	_, _ = io.CopyBuffer(new(Gauge), f, buf[:32<<10])
}

func MayBeASocket(dst io.Writer, name string) {
	f, _ := os.Open(name)
	_, _ = io.CopyBuffer(dst, f, make([]byte, 1<<20))
}
