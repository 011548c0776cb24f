package refserver

import "io"

// plainReader has only Read, and so hides what r is from io.Copy.
type plainReader struct{ r io.Reader }

func (p plainReader) Read(b []byte) (int, error) { return p.r.Read(b) }

// countingReader counts bytes and keeps the kernel path under io.Copy. The price
// is that n moves only when the copy returns. Under io.CopyN, whose limit never
// asks for WriteTo, the path is still lost.
type countingReader struct {
	r io.Reader
	n int64
}

func (c *countingReader) Read(b []byte) (int, error) {
	n, err := c.r.Read(b)
	c.n += int64(n)
	return n, err
}

// WriteTo starts the copy again with the wrapper out of the way.
func (c *countingReader) WriteTo(w io.Writer) (int64, error) {
	n, err := io.Copy(w, c.r)
	c.n += n
	return n, err
}
