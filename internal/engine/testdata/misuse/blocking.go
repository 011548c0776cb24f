package misuse

import (
	"net"
	"os"
	"os/exec"
	"syscall"
)

func Blocks(conn *net.TCPConn) {
	f, _ := conn.File()
	defer f.Close()
	_ = syscall.SetsockoptInt(int(f.Fd()), syscall.SOL_SOCKET, syscall.SO_KEEPALIVE, 1) // want `blocking: Fd puts the socket behind conn into blocking mode`
	_ = syscall.SetsockoptInt(int(f.Fd()), syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)
}

func BlocksAListener(ln net.Listener) uintptr {
	f, _ := ln.(interface{ File() (*os.File, error) }).File()
	return f.Fd() // want `behind ln`
}

func BlocksAndReads(conn net.Conn, buf []byte) {
	defer conn.Close()
	tcp := conn.(*net.TCPConn)
	f, _ := tcp.File()
	_ = f.Fd() // want `blocking`
	_, _ = conn.Read(buf)
}

func TakesOver(conn net.Conn) uintptr {
	defer conn.Close()
	f, _ := conn.(*net.TCPConn).File()
	return f.Fd()
}

func socketOf(conn *net.TCPConn) int {
	f, _ := conn.File()
	return int(f.Fd())
}

func Restores(conn *net.TCPConn) error { return syscall.SetNonblock(socketOf(conn), true) }

func NotASocket(holder interface{ File() *os.File }) uintptr { return holder.File().Fd() }

func SharesWithChild(conn *net.TCPConn, child *exec.Cmd) {
	f, _ := conn.File()
	child.ExtraFiles = append(child.ExtraFiles, f) // want `blocking: starting the child calls Fd, which puts the socket behind conn`
	_ = child.Run()
	_, _ = conn.Read(make([]byte, 1))
}

func LeavesToChild(conn *net.TCPConn) {
	f, _ := conn.File()
	_ = (&exec.Cmd{Path: "/bin/cat", Stdin: f}).Run()
}

func RestartsOnListener(ln *net.TCPListener, child *exec.Cmd) {
	f, _ := ln.File()
	child.ExtraFiles = []*os.File{f}
	_ = child.Start()
	_, _ = ln.Accept()
}
