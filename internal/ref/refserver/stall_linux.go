package refserver

import (
	"math"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// setUserTimeout has the kernel drop conn when its bytes have gone unacknowledged,
// or have waited on a closed window, for the timeout.
func setUserTimeout(conn *net.TCPConn, timeout time.Duration) {
	ms := int(min(max(timeout.Milliseconds(), 1), math.MaxInt32))
	// These fail only on a closed connection, which needs no timeout.
	if socket, err := conn.SyscallConn(); err == nil {
		_ = socket.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, ms)
		})
	}
}

// undelivered returns how much of what was written to conn is still on its way, or 0 if conn has failed.
func undelivered(conn net.Conn) (n int) {
	if socket, err := rawConn(conn); err == nil {
		_ = socket.Control(func(fd uintptr) {
			if errno, _ := unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_ERROR); errno == 0 {
				queued, _ := unix.IoctlGetUint32(int(fd), unix.SIOCOUTQ)
				n = int(queued)
			}
		})
	}
	return n
}
