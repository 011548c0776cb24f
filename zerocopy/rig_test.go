//go:build linux

package zerocopy_test

// These tests use only the standard library of Go 1.22, so that they can be run
// with that release. See observer_test.go for the exception.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/zcvet/zcvet/zerocopy"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	// patience bounds what should happen at once, on however busy a machine.
	patience = 30 * time.Second
)

var payload = func() []byte {
	b := make([]byte, 4*mib)
	rand.New(rand.NewSource(1)).Read(b)
	return b
}()

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func sameBytes(t testing.TB, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("got %d bytes that are not the %d wanted", len(got), len(want))
	}
}

// A socket is a *net.TCPConn or a *net.UnixConn.
type socket interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
	SetReadBuffer(int) error
	SetWriteBuffer(int) error
}

// connect returns the two ends of a connection.
func connect(t testing.TB, network string) (near, far socket) {
	addr := "127.0.0.1:0"
	if network != "tcp" {
		dir := must(os.MkdirTemp("", "zc")) // t.TempDir may be too long for a socket
		defer os.RemoveAll(dir)
		addr = filepath.Join(dir, "s")
	}
	ln := must(net.Listen(network, addr))
	defer ln.Close()
	near = must(net.Dial(network, ln.Addr().String())).(socket)
	far = must(ln.Accept()).(socket)
	t.Cleanup(func() { near.Close(); far.Close() })
	return near, far
}

// fileOf returns a file with the given content, opened read-only.
func fileOf(t testing.TB, data []byte) *os.File {
	name := filepath.Join(t.TempDir(), "in.bin")
	check(os.WriteFile(name, data, 0o600))
	return open(t, name, os.O_RDONLY)
}

func open(t testing.TB, name string, flag int) *os.File {
	f := must(os.OpenFile(name, flag, 0o600))
	t.Cleanup(func() { f.Close() })
	return f
}

// source returns a "file", "tcp" or "unix" end that gives data, and then EOF.
func source(t testing.TB, kind string, data []byte) io.Reader {
	if kind == "file" {
		return fileOf(t, data)
	}
	near, far := connect(t, kind)
	go func() {
		_, _ = far.Write(data)
		_ = far.CloseWrite()
	}()
	return near
}

// backlog is enough for a move after the first Read, and fits any socket.
var backlog = payload[:160*kib]

// queued returns a connection on which data has already arrived.
func queued(t testing.TB, network string, data []byte) (near, far socket) {
	near, far = connect(t, network)
	check(errors.Join(near.SetReadBuffer(mib), far.SetWriteBuffer(mib)))
	must(far.Write(data))
	await(t, "the data to arrive", func() bool { return queue(near, syscall.TIOCINQ) == len(data) })
	return near, far
}

// ready is like source, but a socket gives nothing until it has all of backlog.
func ready(t testing.TB, kind string) io.Reader {
	if kind == "file" {
		return fileOf(t, backlog)
	}
	near, far := queued(t, kind, backlog)
	check(far.CloseWrite())
	return near
}

// queue returns the bytes that wait in a socket: TIOCINQ to be read, TIOCOUTQ to be acknowledged.
func queue(c syscall.Conn, request uintptr) int {
	var n int32
	_ = must(c.SyscallConn()).Control(func(fd uintptr) {
		_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(&n)))
	})
	return int(n)
}

func reset(c socket) {
	_ = c.(*net.TCPConn).SetLinger(0)
	c.Close()
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// descriptors counts the open descriptors whose target starts with prefix.
func descriptors(prefix string) (n int) {
	for _, entry := range must(os.ReadDir("/proc/self/fd")) {
		if target, _ := os.Readlink("/proc/self/fd/" + entry.Name()); strings.HasPrefix(target, prefix) {
			n++
		}
	}
	return n
}

// leavesNothing fails the test if it ends with more descriptors or goroutines than it has now.
func leavesNothing(t *testing.T) {
	t.Run("start the poller", func(t *testing.T) { connect(t, "tcp") })
	files, goroutines := descriptors(""), runtime.NumGoroutine()
	t.Cleanup(func() {
		await(t, "descriptors to close", func() bool { return descriptors("") <= files })
		await(t, "goroutines to end", func() bool { return runtime.NumGoroutine() <= goroutines })
	})
}

// shape returns all of an error but its addresses and paths.
func shape(err error) string {
	switch e := err.(type) {
	case nil:
		return "nil"
	case *net.OpError:
		return fmt.Sprintf("net %s %s: %s", e.Op, e.Net, shape(e.Err))
	case *os.PathError:
		return fmt.Sprintf("path %s: %s", e.Op, shape(e.Err))
	}
	return fmt.Sprintf("%T %v", err, err)
}

// sink returns a "file", "tcp" or "unix" end, and a function that finishes it
// and returns all that it was given.
func sink(t testing.TB, kind string) (io.Writer, func() []byte) {
	if kind == "file" {
		f := open(t, filepath.Join(t.TempDir(), "out.bin"), os.O_WRONLY|os.O_CREATE)
		return f, func() []byte { return must(os.ReadFile(f.Name())) }
	}
	near, far := connect(t, kind)
	got := make(chan []byte, 1)
	go func() { got <- drain(far) }()
	return near, func() []byte {
		_ = near.CloseWrite()
		return <-got
	}
}

func drain(r io.Reader) []byte {
	var b bytes.Buffer
	_, _ = b.ReadFrom(r)
	return b.Bytes()
}

var kinds = []string{"file", "tcp", "unix"}

type copyFunc func(io.Writer, io.Reader) (int64, error)

// loop returns a hand-written copy loop, which ends in Move if move is set.
func loop(size int, move bool) copyFunc {
	return func(dst io.Writer, src io.Reader) (total int64, _ error) {
		buf := make([]byte, size)
		for {
			n, readErr := src.Read(buf)
			if n > 0 {
				sent, err := dst.Write(buf[:n])
				total += int64(sent)
				if err != nil {
					return total, err
				}
			}
			if readErr == io.EOF {
				return total, nil
			}
			if readErr != nil {
				return total, readErr
			}
			if move && n == len(buf) {
				moved, err := zerocopy.Move(dst, src)
				total += moved
				if err != nil {
					return total, err
				}
			}
		}
	}
}
