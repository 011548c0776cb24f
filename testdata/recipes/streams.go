// Package recipes holds the code of docs/recipes.md and docs/zerocopy.md, and tests what it does.
// The tests of internal/lab/recipes run those, and watch their system calls.
package recipes

import (
	"bufio"
	"io"
	"net"
	"os"

	"github.com/zcvet/zcvet/zerocopy"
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

func (c *counter) ReadFrom(r io.Reader) (int64, error) {
	n, err := io.Copy(c.w, r)
	c.n += n // all that Write does with a count
	return n, err
}

func pump(dst io.Writer, src io.Reader, progress func(int64)) error {
	buf := make([]byte, 32<<10)
	for {
		n, readErr := src.Read(buf)
		if n > 0 {
			if _, err := dst.Write(buf[:n]); err != nil {
				return err
			}
			progress(int64(n))
		}
		if readErr == io.EOF {
			return nil
		} else if readErr != nil {
			return readErr
		}
		if n == len(buf) { // more may be waiting
			moved, err := zerocopy.Move(dst, src)
			if moved > 0 {
				progress(moved)
			}
			if err != nil {
				return err
			}
		}
	}
}

type sniffed struct {
	net.Conn
	r *bufio.Reader // reads from Conn
}

func (c *sniffed) Read(p []byte) (int, error) { return c.r.Read(p) }

func (c *sniffed) ZeroCopySource() (self any, beneath io.Reader, moved func(int64)) {
	if c.r.Buffered() > 0 {
		return c, nil, nil
	}
	return c, c.Conn, nil
}

func sendSection(w io.Writer, shared *os.File, offset, size int64) (int64, error) {
	if f, err := os.Open(shared.Name()); err == nil {
		defer f.Close()
		was, _ := shared.Stat()
		now, _ := f.Stat()
		if _, err := f.Seek(offset, io.SeekStart); err == nil && os.SameFile(was, now) {
			return io.Copy(w, io.LimitReader(f, size))
		}
	}
	return io.Copy(w, io.NewSectionReader(shared, offset, size)) //zcvet:ignore the name leads elsewhere
}
