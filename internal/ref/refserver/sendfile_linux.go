package refserver

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// sendSendfile makes by hand the calls that io.Copy would make, with a few hints.
func sendSendfile(dst net.Conn, src *os.File, size int64) (int64, error) {
	socket, err := rawConn(dst)
	if err != nil {
		return 0, err
	}
	file := int(src.Fd())
	_ = unix.Fadvise(file, 0, 0, unix.FADV_SEQUENTIAL) // a hint: read further ahead
	hint(socket, unix.IPPROTO_TCP, unix.TCP_CORK, 1)   // send only full segments
	defer hint(socket, unix.IPPROTO_TCP, unix.TCP_CORK, 0)
	if size >= hugeFile && mayWiden() {
		hint(socket, unix.SOL_SOCKET, unix.SO_SNDBUF, wideBuffer)
	}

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

// hint sets an option that the transfer can do without. A Unix socket, for one,
// refuses TCP's.
func hint(socket syscall.RawConn, level, option, value int) {
	_ = socket.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), level, option, value) })
}

// To park and wake costs Go more than it costs C, and a wide send buffer needs
// fewer. The kernel doubles the figure, to twice what it would reach by itself.
// Only a huge file is worth that much of the kernel's socket memory.
const (
	wideBuffer = 4 << 20
	hugeFile   = 64 << 20
)

// mayWiden reports whether the system allows wideBuffer. If not, asking for it
// would pin the buffer at the limit, which is below its natural size.
var mayWiden = sync.OnceValue(func() bool {
	text, _ := os.ReadFile("/proc/sys/net/core/wmem_max")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return limit >= wideBuffer
})

// rawConn gives access to conn's descriptor. Unlike a descriptor from File, it
// works with the runtime's poller, deadlines and Close.
func rawConn(conn net.Conn) (syscall.RawConn, error) {
	sc, ok := conn.(syscall.Conn)
	if !ok {
		return nil, fmt.Errorf("%T has no descriptor: %w", conn, errors.ErrUnsupported)
	}
	return sc.SyscallConn()
}
