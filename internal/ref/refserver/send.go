package refserver

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

// sendRaw is all that most programs need: io.Copy finds sendfile by itself.
func sendRaw(dst net.Conn, src *os.File, _ int64) (int64, error) {
	return io.Copy(dst, src)
}

// sendWrapped is the mistake. io.Copy cannot see the file behind plainReader, so
// it reads and writes 32 KiB at a time.
func sendWrapped(dst net.Conn, src *os.File, _ int64) (int64, error) {
	return io.Copy(dst, plainReader{src})
}

// sendLimit keeps sendfile on TCP, whose ReadFrom looks behind one limit. A Unix
// socket has no such method, so there the bytes pass through user space.
func sendLimit(dst net.Conn, src *os.File, size int64) (int64, error) {
	return io.Copy(dst, io.LimitReader(src, size))
}

// sendCounted keeps sendfile behind a wrapper, because that forwards WriteTo.
func (s *fileServer) sendCounted(dst net.Conn, src *os.File, _ int64) (int64, error) {
	counter := &countingReader{r: src}
	n, err := io.Copy(dst, counter)
	s.opts.Log.Printf("%v: sent %d bytes", dst.RemoteAddr(), counter.n)
	return n, err
}

type buffer [256 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// sendPooled copies through user space on purpose, in few and large calls.
func sendPooled(dst net.Conn, src *os.File, _ int64) (int64, error) {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	// CopyBuffer ignores its buffer if src has WriteTo or dst has ReadFrom.
	return io.CopyBuffer(struct{ io.Writer }{dst}, struct{ io.Reader }{src}, buf[:])
}

// smallFile is the size under which mode Auto does not bother with sendfile.
const smallFile = 64 << 10

// sendAuto writes a small file in one call, and gives a large one to sendfile.
func sendAuto(dst net.Conn, src *os.File, size int64) (int64, error) {
	if size < smallFile {
		return sendPooled(dst, src, size)
	}
	sent, err := sendSendfile(dst, src, size)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		// The kernel refuses this pair. The file's offset is where it stopped.
		rest, err := sendPooled(dst, src, size-sent)
		return sent + rest, err
	}
	return sent, err
}
