package refserver

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// sendSendfile makes by hand the calls that io.Copy would make, with two hints.
func sendSendfile(dst net.Conn, src *os.File, size int64) (int64, error) {
	socket, err := rawConn(dst)
	if err != nil {
		return 0, err
	}
	file := int(src.Fd())
	_ = unix.Fadvise(file, 0, 0, unix.FADV_SEQUENTIAL) // a hint: read further ahead
	cork(socket, 1)
	defer cork(socket, 0)

	var sent int64
	var callErr error
	waitErr := socket.Write(func(fd uintptr) (done bool) {
		for sent < size {
			// With a nil offset the kernel advances the file's own.
			n, err := unix.Sendfile(int(fd), file, nil, int(min(size-sent, 1<<30)))
			switch {
			case err == unix.EINTR:
			case err == unix.EAGAIN:
				return false // park until the socket has room
			case err != nil:
				callErr = os.NewSyscallError("sendfile", err)
				return true
			case n == 0:
				return true // the file ended early; to retry would spin
			default:
				sent += int64(n)
			}
		}
		return true
	})
	return sent, cmp.Or(callErr, waitErr)
}

// cork, while on, holds back TCP segments that are not full.
func cork(socket syscall.RawConn, on int) {
	// Only a hint, and one that a Unix socket refuses.
	_ = socket.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_CORK, on)
	})
}

// rawConn gives access to conn's descriptor. Unlike a descriptor from File, it
// works with the runtime's poller, deadlines and Close.
func rawConn(conn net.Conn) (syscall.RawConn, error) {
	sc, ok := conn.(syscall.Conn)
	if !ok {
		return nil, fmt.Errorf("%T has no descriptor: %w", conn, errors.ErrUnsupported)
	}
	return sc.SyscallConn()
}
