//go:build go1.22

// Package zerocopy copies as [io.Copy] does, but keeps sendfile, splice and
// copy_file_range when the ends are wrapped for a count, a deadline, a context
// or a quota.
//
// The wrappers stay in charge. Their own Read and Write handle the first
// bytes, every small message, every wait and every error, and run at least
// every 10 ms. In between, the kernel moves bulk that needs no waiting, and
// each wrapper is told the count. A wrapper allows that by implementing
// [Source] or [Destination].
//
// On systems other than Linux, every copy is io.Copy.
package zerocopy

import (
	"cmp"
	"errors"
	"io"
	"net"
	"os"
	"time"
)

const (
	bufferSize = 32 << 10              // io.Copy's, and so the largest count that a wrapper expects
	maxBurst   = 10 * time.Millisecond // Read and Write run again after this long
)

// Copy is [io.Copy], except that the kernel moves bulk data past wrappers that
// are a [Source] or a [Destination], and past any number of
// [io.LimitedReader]s and [io.NopCloser]s. Beneath them must be a regular
// [os.File], a [net.TCPConn] or a stream [net.UnixConn]; see also [Reply].
//
// It leaves the copy to io.Copy if none of those hides an end from that, or if
// src has a WriteTo or dst a ReadFrom other than those of the types above.
func Copy(dst io.Writer, src io.Reader) (written int64, err error) {
	return CopyBuffer(dst, src, nil)
}

// CopyN is to [Copy] as [io.CopyN] is to io.Copy.
func CopyN(dst io.Writer, src io.Reader, n int64) (written int64, err error) {
	written, err = Copy(dst, io.LimitReader(src, n))
	if written == n {
		return n, nil
	}
	if written < n && err == nil {
		err = io.EOF
	}
	return written, err
}

// CopyBuffer is to [Copy] as [io.CopyBuffer] is to io.Copy.
func CopyBuffer(dst io.Writer, src io.Reader, buf []byte) (written int64, err error) {
	emptyBuffer := buf != nil && len(buf) == 0 // io.CopyBuffer panics
	if emptyBuffer || !mayHelp(dst, src) {
		return io.CopyBuffer(dst, src, buf)
	}
	if isResponse(dst) {
		return copyToResponse(dst, src)
	}
	if _, ok := dst.(io.ReaderFrom); ok || hasWriteTo(src) {
		buf = nil // as in io.CopyBuffer, those methods do not use it
	}
	if buf == nil {
		buf = make([]byte, bufferSize)
	}
	return copyLoop(dst, src, buf)
}

// Move lets the kernel move what src has ready and dst has room for, for up to
// 10 ms. It belongs at the end of a hand-written copy loop's body, after a Read
// that filled the buffer and a Write that succeeded.
//
// The ends may be bare, or wrapped as for [Copy]. Move does not wait for src,
// and leaves EOF and read errors for the loop's next Read. If there is no
// backlog or no kernel path, it returns 0, nil. Should dst refuse bytes that
// were already taken from src, they go to dst.Write, whose error is the only
// one that Move returns.
func Move(dst io.Writer, src io.Reader) (written int64, err error) {
	written, refused := burst(dst, src, 0)
	n, err := write(dst, refused, bufferSize)
	return written + n, err
}

// mayHelp reports whether something hides an end from io.Copy that need not from
// this package, in a copy that no one else's WriteTo or ReadFrom would take over.
// It goes by types alone, since no wrapper may be asked yet.
func mayHelp(dst io.Writer, src io.Reader) bool {
	if !haveKernelPath {
		return false
	}
	if l, ok := src.(*io.LimitedReader); ok && l.N <= bufferSize {
		return false // one Read will do, and io.Copy makes its buffer no larger
	}
	if hasWriteTo(src) && !isDescriptor(writerTo(src)) {
		return false
	}
	if _, ok := dst.(io.ReaderFrom); ok && !isDescriptor(dst) && !isResponse(dst) {
		return false
	}
	from, to := sourceStack(src, askNone), destinationStack(dst, askNone)
	_, isSource := from.end.(Source)
	_, isDestination := to.end.(Destination)
	return isSource || isDestination || from.hides(src)
}

// canHelp reports whether the kernel may come to move bytes, by what the wrappers
// say lies beneath them.
func canHelp(dst io.Writer, src io.Reader) bool {
	from, to := sourceStack(src, askAll), destinationStack(dst, askAll)
	if !from.optedIn && !to.optedIn && !from.hides(src) {
		return false
	}
	if isResponse(to.end) {
		return mayServe(to.end, from)
	}
	return from.mayOpen() && to.mayOpen()
}

// hides reports whether the standard layers of src, whose stack is s, are more
// than io.Copy sees through: one limit, or a NopCloser that has a WriteTo.
func (s stack) hides(src io.Reader) bool {
	return len(s.moved) > 1 || s.hasNopCloser && !hasWriteTo(src)
}

func hasWriteTo(r io.Reader) bool {
	_, ok := r.(io.WriterTo)
	return ok
}

// writerTo returns the reader whose WriteTo a call of r's would come to.
func writerTo(r io.Reader) io.Reader {
	if inner, ok := underNopCloser(r); ok {
		return writerTo(inner)
	}
	return r
}

func isDescriptor(end any) bool {
	switch end.(type) {
	case *os.File, *net.TCPConn, *net.UnixConn:
		return true
	}
	return false
}

// copyLoop is io.Copy's loop, with a burst after each full buffer. If the first
// of those shows that there can be none, it leaves the rest to io.CopyBuffer.
func copyLoop(dst io.Writer, src io.Reader, buf []byte) (written int64, err error) {
	var tries backoff
	for asked := false; err == nil; {
		n, readErr := src.Read(buf)
		var sent int64
		sent, err = write(dst, buf[:max(n, 0)], len(buf))
		written += sent
		switch {
		case err != nil:
		case readErr == io.EOF:
			return written, nil
		case readErr != nil:
			err = readErr
		case n < min(len(buf), bufferSize): // so there is no backlog
		case !asked && !canHelp(dst, src):
			sent, err = io.CopyBuffer(dst, src, buf)
			return written + sent, err
		default:
			asked = true
			moved, refused := tries.burst(dst, src, written)
			sent, err = write(dst, refused, len(buf))
			written += moved + sent
		}
	}
	return written, wrapError(dst, src, err)
}

// A backoff spaces out the bursts of a copy in which they keep moving nothing,
// as with a paced sender, or a file that the kernel cannot copy.
type backoff struct{ failures, skipped int }

func (b *backoff) burst(dst io.Writer, src io.Reader, done int64) (written int64, refused []byte) {
	const failuresPerSkip, maxSkips = 8, 32
	if b.skipped < min(b.failures/failuresPerSkip, maxSkips) {
		b.skipped++
		return 0, nil
	}
	written, refused = burst(dst, src, done)
	b.skipped = 0
	b.failures++
	if written > 0 {
		b.failures = 0
	}
	return written, refused
}

// write gives p to dst.Write, in pieces of at most the given size, and judges
// the results as io.Copy does.
func write(dst io.Writer, p []byte, size int) (written int64, err error) {
	for len(p) > 0 {
		piece := p[:min(size, len(p))]
		n, err := dst.Write(piece)
		if n < 0 || n > len(piece) {
			return written, cmp.Or(err, errInvalidWrite)
		}
		written += int64(n)
		if err != nil || n < len(piece) {
			return written, cmp.Or(err, io.ErrShortWrite)
		}
		p = p[n:]
	}
	return written, nil
}

var errInvalidWrite = errors.New("invalid write result")

// wrapError gives err the form that it has from io.Copy, which runs inside the
// ReadFrom or WriteTo of a bare TCP connection, by passing it through them.
func wrapError(dst io.Writer, src io.Reader, err error) error {
	if c, ok := dst.(*net.TCPConn); ok && err != nil {
		_, err = c.ReadFrom(failing{err})
	}
	if c, ok := writerTo(src).(*net.TCPConn); ok && err != nil {
		_, err = c.WriteTo(failing{err})
	}
	return err
}

// A failing is a reader and writer that has only an error to give.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error)          { return 0, f.err }
func (f failing) Write([]byte) (int, error)         { return 0, f.err }
func (f failing) ReadFrom(io.Reader) (int64, error) { return 0, f.err }
