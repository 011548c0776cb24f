package refserver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"syscall"
	"time"
)

// A sendFunc sends src, from its current offset, to dst. The file had size bytes
// left when it was last looked at. The result counts the bytes that dst took,
// even beside an error.
type sendFunc func(dst net.Conn, src *os.File, size int64) (int64, error)

type fileServer struct {
	path string
	send sendFunc
	tls  *tls.Config // nil but for mode TLS
	opts Options
}

// NewFile returns a server that sends the file at path to each client and then
// closes the connection. It opens the file anew for each.
func NewFile(mode Mode, path string, opts Options) (Server, error) {
	if err := checkMode(mode, FileModes); err != nil {
		return nil, err
	}
	f, _, err := openRegular(os.OpenFile, path)
	if err != nil {
		return nil, err
	}
	f.Close()

	s := &fileServer{path: path, opts: opts.withDefaults()}
	switch mode {
	case Raw:
		s.send = sendRaw
	case Wrapped:
		s.send = sendWrapped
	case Limit:
		s.send = sendLimit
	case Counted:
		s.send = s.sendCounted
	case Metered:
		s.send = s.sendMetered
	case ZeroCopy:
		s.send = s.sendZeroCopy
	case Sendfile:
		s.send = sendSendfile
	case Splice:
		s.send = sendSplice
	case Uring:
		s.send = sendUring
	case Pooled:
		s.send = sendPooled
	case Mmap:
		s.send = sendMmap
	case Auto:
		s.send = sendAuto
	case TLS:
		// The same io.Copy, but encryption needs the bytes.
		s.send = sendRaw
		s.tls, err = tlsConfig(opts.Certificate)
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *fileServer) Serve(ctx context.Context, ln net.Listener) error {
	return serveConns(ctx, ln, s.opts, s.handle)
}

func (s *fileServer) handle(_ context.Context, conn net.Conn) error {
	dst := conn
	if s.tls != nil {
		// A tls.Conn does not survive a timeout, so it cannot be resumed.
		if err := conn.SetReadDeadline(time.Now().Add(s.opts.Timeout)); err != nil {
			return err
		}
		secure := tls.Server(deadlineConn{conn, s.opts.Timeout}, s.tls)
		if err := secure.Handshake(); err != nil {
			return err
		}
		dst = secure
	}
	f, info, err := openRegular(os.OpenFile, s.path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := s.sendWhole(dst, f, info.Size()); err != nil {
		return err
	}
	if err := closeWrite(dst); err != nil {
		return err
	}
	err = linger(conn, s.opts.Timeout)
	logIfCut(s.opts.Log, conn.RemoteAddr().String(), f, info.Size())
	return err
}

// sendWhole sends the file, and gives up on a client that takes nothing for a
// whole timeout. To renew the deadline at each Write would take a wrapper, so it
// lets the deadline interrupt the copy, and resumes if there was progress.
func (s *fileServer) sendWhole(dst net.Conn, f *os.File, size int64) error {
	for sent := int64(0); sent < size; {
		if err := dst.SetWriteDeadline(time.Now().Add(s.opts.Timeout)); err != nil {
			return err
		}
		n, err := s.send(dst, f, size-sent)
		sent += n
		switch {
		case n > 0 && errors.Is(err, os.ErrDeadlineExceeded):
			// The mode may have read more than it sent.
			if _, err := f.Seek(sent, io.SeekStart); err != nil {
				return err
			}
		case err != nil:
			return err
		case sent < size:
			return fmt.Errorf("%w: sent %d of %d bytes", errCutShort, sent, size)
		}
	}
	return nil
}

var (
	errCutShort   = errors.New("file was cut short")
	errNotRegular = errors.New("not a regular file")
)

// openRegular opens name for reading with open, which is [os.OpenFile] or the
// like, and refuses anything but a regular file.
func openRegular(open func(string, int, os.FileMode) (*os.File, error), name string) (*os.File, os.FileInfo, error) {
	f, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a FIFO would wait for a writer
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &os.PathError{Op: "open", Path: name, Err: errNotRegular}
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

// logIfCut says so if f is no longer of the size that was sent. A kernel path only
// lends the file's pages to the socket, and a cut zeroes the rest of its last page.
func logIfCut(log *log.Logger, client string, f *os.File, size int64) {
	if info, err := f.Stat(); err == nil && info.Size() < size {
		log.Printf("%s: %v, from %d to %d bytes: if the kernel was sending it, the client may get zeros", client, errCutShort, size, info.Size())
	}
}

// linger discards what the client says until it has the whole payload. A closed
// socket answers any input with a reset, which drops the bytes still on their way.
// Once they are delivered, the client has a second to read them and hang up.
func linger(conn net.Conn, timeout time.Duration) error {
	left, progressed := -1, time.Now()
	for {
		if err := conn.SetReadDeadline(time.Now().Add(min(timeout, time.Second))); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, conn)
		isGone := err != nil && !errors.Is(err, os.ErrDeadlineExceeded)
		isDone := err == nil || left <= 0 // it has hung up, or has had its second
		switch now := undelivered(conn); {
		case isGone, now == 0 && isDone:
			return nil
		case now != left:
			left, progressed = now, time.Now()
		case time.Since(progressed) >= timeout:
			return fmt.Errorf("the client stopped reading: %w", os.ErrDeadlineExceeded)
		}
		if err == nil { // it has half-closed, so there is no read to wait in
			time.Sleep(50 * time.Millisecond)
		}
	}
}
