// Package books counts for the wrappers of other packages.
package books

import "io"

// Read reads from r, and adds to total.
func Read(r io.Reader, p []byte, total *int) (int, error) {
	n, err := r.Read(p)
	*total += n
	return n, err
}

// Mask writes p with each bit flipped.
func Mask(w io.Writer, p []byte) (int, error) {
	for i := range p {
		p[i] = ^p[i]
	}
	return w.Write(p)
}
