package refserver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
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
	case Sendfile:
		s.send = sendSendfile
	case Splice:
		s.send = sendSplice
	case Pooled:
		s.send = sendPooled
	case Mmap:
		s.send = sendMmap
	case Auto:
		s.send = sendAuto
	case TLS:
		// The same io.Copy, but encryption needs the bytes.
		s.send = sendRaw
		if s.tls, err = tlsConfig(opts.Certificate); err != nil {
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
	if err := s.sendWhole(dst); err != nil {
		return err
	}
	if err := closeWrite(dst); err != nil {
		return err
	}
	discardInput(conn)
	return nil
}

// sendWhole sends the file, and gives up on a client that takes nothing for a
// whole timeout. To renew the deadline at each Write would take a wrapper, so it
// lets the deadline interrupt the copy, and resumes if there was progress.
func (s *fileServer) sendWhole(dst net.Conn) error {
	f, info, err := openRegular(os.OpenFile, s.path)
	if err != nil {
		return err
	}
	defer f.Close()

	for sent := int64(0); sent < info.Size(); {
		if err := dst.SetWriteDeadline(time.Now().Add(s.opts.Timeout)); err != nil {
			return err
		}
		n, err := s.send(dst, f, info.Size()-sent)
		sent += n
		switch {
		case n > 0 && errors.Is(err, os.ErrDeadlineExceeded):
			// The mode may have read more than it sent.
			if _, err := f.Seek(sent, io.SeekStart); err != nil {
				return err
			}
		case err != nil:
			return err
		case sent < info.Size():
			return fmt.Errorf("%w: sent %d of %d bytes", errCutShort, sent, info.Size())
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

// discardInput reads what the client has said, until it hangs up or for a second.
// Closing a socket with unread input resets it, which drops the unsent payload.
func discardInput(conn net.Conn) {
	if conn.SetReadDeadline(time.Now().Add(time.Second)) == nil {
		_, _ = io.Copy(io.Discard, conn) // the transfer is over, whatever this says
	}
}
