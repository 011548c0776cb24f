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
