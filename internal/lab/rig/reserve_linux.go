package rig

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// reservePort returns a loopback address for a program to listen on. Until the
// reservation is closed, the kernel gives the port to nobody who asks for a free one.
func reservePort() (addr string, reservation io.Closer, err error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return "", nil, os.NewSyscallError("socket", err)
	}
	err = unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	if err == nil {
		// A socket that does not listen shares its port with one that does.
		err = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	}
	var bound unix.Sockaddr
	if err == nil {
		bound, err = unix.Getsockname(fd)
	}
	if err != nil {
		unix.Close(fd)
		return "", nil, fmt.Errorf("reserving a port: %w", err)
	}
	return fmt.Sprint("127.0.0.1:", bound.(*unix.SockaddrInet4).Port), os.NewFile(uintptr(fd), "reservation"), nil
}
