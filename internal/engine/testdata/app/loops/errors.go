package loops

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

// Pasted is the loop of io.Copy, with a deadline.
func Pasted(dst, src *net.TCPConn) (written int64, err error) {
	buf := make([]byte, 32<<10)
	for { // want `loop: this loop only copies, and sets a deadline`
		src.SetReadDeadline(time.Now().Add(time.Minute))
		nr, er := src.Read(buf)
		if nr > 0 {
			nw, ew := dst.Write(buf[:nr])
			if nw < 0 || nr < nw {
				nw = 0
				if ew == nil {
					ew = errors.New("invalid write result")
				}
			}
			written += int64(nw)
			if ew != nil {
				return written, ew
			}
			if nr != nw {
				return written, io.ErrShortWrite
			}
		}
		if er != nil {
			return written, er
		}
	}
}

func AfterTimeouts(dst, src *net.TCPConn) error {
	buf := make([]byte, 32<<10)
	for { // want `loop: this loop only copies, and sets a deadline`
		src.SetReadDeadline(time.Now().Add(time.Second))
		n, err := src.Read(buf)
		if err != nil {
			if ne, ok := err.(net.Error); ok && ne.Timeout() {
				continue
			}
			if os.IsTimeout(err) || strings.Contains(err.Error(), "again") {
				continue
			}
			return err
		}
		if _, err := dst.Write(buf[:n]); err != nil {
			return err
		}
	}
}

// AfterTenReads stops for a reason that io.Copy cannot be given.
func AfterTenReads(dst, src *net.TCPConn) {
	buf := make([]byte, 32<<10)
	for left := 10; left > 0; left-- {
		n, err := src.Read(buf)
		if _, werr := dst.Write(buf[:n]); err != nil || werr != nil {
			return
		}
	}
}
