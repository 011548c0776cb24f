// Package misuse has each fault of hand-written zero-copy, beside code that only looks like it.
package misuse

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A short count.

func OneCall(out, in, size int) error {
	_, err := syscall.Sendfile(out, in, nil, size) // want `syscall: sendfile may move fewer bytes`
	return err
}

func OnlyLogged(out, in, size int) error {
	var offset int64
	n, err := unix.Sendfile(out, in, &offset, size) // want `may move fewer bytes`
	if err != nil || n <= 0 {
		return fmt.Errorf("sent %d: %w", n, err)
	}
	log.Println("sent", n)
	fmt.Fprintln(os.Stderr, "sent", n)
	return nil
}

func TrustsTheChunk(out, in, size int) error {
	for ; size > 0; size -= 1 << 20 {
		if _, err := unix.Sendfile(out, in, nil, 1<<20); err != nil { // want `may move fewer bytes`
			return err
		}
	}
	return nil
}

func send(out, in, size int) (int, error) { return unix.Sendfile(out, in, nil, size) }

func DropsHelpersCount(out, in, size int) error {
	_, err := send(out, in, size) // want `may move fewer bytes`
	return err
}

func ReturnsCount(out, in, size int) (int, error) { return send(out, in, size) }

func ComparesCount(out, in, size int) error {
	for {
		n, err := unix.Sendfile(out, in, nil, size)
		if err != nil || n < size {
			return err
		}
	}
}

func OffsetLeaves(out, in int, offset *int64, size int) error {
	_, err := unix.Sendfile(out, in, offset, size)
	return err
}

func ChecksPosition(out int, in *os.File, size int) (int64, error) {
	_, _ = unix.Sendfile(out, int(in.Fd()), nil, size)
	return in.Seek(0, io.SeekCurrent)
}

func AlwaysFails(out, in, size int) syscall.Errno {
	_, _ = send(out, in, size)
	return syscall.ENOSYS
}

func Probe(out, in int) bool {
	_, err := unix.Sendfile(out, in, nil, 1)
	return err == nil
}

func EmptiesPipe(pipe, null, capacity int) {
	_, _ = unix.Splice(pipe, nil, null, nil, capacity, unix.SPLICE_F_NONBLOCK)
}

func DrainsOnce(out, in int, p [2]int) error {
	for {
		n, err := unix.Splice(in, nil, p[1], nil, 1<<16, 0)
		if err != nil || n == 0 {
			return err
		}
		if _, err := unix.Splice(p[0], nil, out, nil, int(n), 0); err != nil { // want `splice may move fewer bytes`
			return err
		}
	}
}

func Accepted(out, in, size int) {
	_, _ = unix.Sendfile(out, in, nil, size) //zcvet:ignore only warms the cache
}

// A count of zero.

func NeverEnds(out, in, left int, progress func(int)) error {
	for left > 0 {
		n, err := unix.Sendfile(out, in, nil, min(left, 1<<30)) // want `syscall: the loop never ends if sendfile returns 0`
		if err != nil {
			return err
		}
		left -= n
		progress(n)
	}
	return nil
}

func NeverEndsByOffset(out, in int, size int64) error {
	for offset := int64(0); offset < size; {
		if _, err := unix.Sendfile(out, in, &offset, int(size-offset)); err != nil { // want `never ends`
			return err
		}
	}
	return nil
}

type job struct {
	out, in int
	left    int64
	done    bool
}

func (j *job) step() (int, error) {
	n, _, errno := syscall.Syscall6(unix.SYS_COPY_FILE_RANGE, uintptr(j.in), 0, uintptr(j.out), 0, uintptr(j.left), 0) // want `never ends if copy_file_range`
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func (j *job) Run() error {
	for j.left > 0 {
		n, err := j.step()
		if err != nil {
			return err
		}
		j.left -= int64(n)
	}
	return nil
}

func (j *job) RunUntilTold(tell func(int)) {
	for !j.done {
		n, _ := unix.Sendfile(j.out, j.in, nil, 1<<20)
		tell(n)
	}
}

func StopsWithoutProgress(out, in int, size int64) error {
	for offset := int64(0); offset < size; {
		before := offset
		if _, err := unix.Sendfile(out, in, &offset, 1<<20); err != nil || offset == before {
			return err
		}
	}
	return nil
}

func CountsTries(out, in, left int) {
	for tries := 0; left > 0 && tries < 10; tries = tries + 1 {
		n, _ := unix.Sendfile(out, in, nil, left)
		left -= n
	}
}

func Tails(out, in int) error {
	for {
		n, err := unix.Sendfile(out, in, nil, 1<<20)
		if err != nil {
			return err
		} else if n == 0 {
			time.Sleep(time.Second)
		}
	}
}

func Serves(in int, accept func() int) (total int) {
	for {
		n, _ := unix.Sendfile(accept(), in, nil, 1)
		total += n
	}
}

func (j *job) OnWritable() {
	if n, err := unix.Sendfile(j.out, j.in, nil, 1<<20); err == nil && n == 0 {
		j.done = true
	}
}

func SetsAFlag(out, in int) (err error) {
	for n, eof := 0, false; !eof && err == nil; eof = n == 0 {
		n, err = unix.Sendfile(out, in, nil, 1<<20)
	}
	return err
}

// An offset.

func MovesTwice(out, in int, size int64) error {
	for offset := int64(0); offset < size; {
		n, err := unix.Sendfile(out, in, &offset, 1<<16)
		if err != nil || n == 0 {
			return err
		}
		offset += int64(n) // want `syscall: sendfile \(syscall.go:\d+\) has already advanced this offset`
	}
	return nil
}

func MovesTwiceByPointer(out, in int, offset *int64) {
	n, _, _ := syscall.Syscall6(syscall.SYS_SENDFILE, uintptr(out), uintptr(in), uintptr(unsafe.Pointer(offset)), 1<<16, 0, 0)
	*offset = *offset + int64(n) // want `already advanced`
}

func MovesACopy(out, in int, offset *int64) {
	at := *offset
	n, _ := unix.Sendfile(out, in, &at, 1<<16)
	*offset += int64(n)
}

func MovesElsewhere(out, in int, offset *int64) {
	before := *offset
	n, _ := unix.Sendfile(out, in, offset, 1<<16)
	if runtime.GOOS != "linux" {
		*offset += int64(n)
	}
	if *offset == before {
		*offset += int64(n)
	}
}

// EAGAIN.

func Spins(conn *net.TCPConn, in int, retries *int) {
	raw, _ := conn.SyscallConn()
	_ = raw.Control(func(fd uintptr) {
		for {
			n, err := unix.Sendfile(int(fd), in, nil, 1<<20) // want `syscall: sendfile is called again at once on EAGAIN`
			if errors.Is(err, unix.EAGAIN) {
				*retries++
			} else if n <= 0 {
				return
			}
		}
	})
}

func isTemporary(err error) bool { return err == unix.EAGAIN || err == unix.EINTR }

func SpinsOutside(raw syscall.RawConn, in int) {
	var n int
	var err error
	once := func(fd uintptr) bool {
		n, err = unix.Sendfile(int(fd), in, nil, 1<<20) // want `again at once`
		return true
	}
	for raw.Write(once) == nil && (n > 0 || isTemporary(err)) {
	}
}

func descriptorOf(conn syscall.Conn) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return -1, err
	}
	var lent int
	err = raw.Control(func(fd uintptr) { lent = int(fd) })
	return lent, err
}

func SpinsOnAHelpersDescriptor(conn syscall.Conn, pipe, held int) {
	fd, _ := descriptorOf(conn)
	for held > 0 {
		if n, err := unix.Splice(pipe, nil, fd, nil, held, 0); err == nil { // want `splice is called again at once`
			held -= int(n)
		}
	}
}

func GivesUp(conn net.Conn, in int) (err error) {
	raw, _ := conn.(syscall.Conn).SyscallConn()
	var socket int
	_ = raw.Control(func(fd uintptr) { socket = int(fd) })
	for n := 1; n > 0; {
		n, err = unix.Sendfile(socket, in, nil, 1<<20) // want `syscall: EAGAIN from sendfile is taken for a failure`
		if err != nil {
			return os.NewSyscallError("sendfile", err)
		}
	}
	return nil
}

func GivesUpQuietly(conn *net.TCPConn, in int) error {
	raw, _ := conn.SyscallConn()
	for {
		var n int
		var err error
		_ = raw.Control(func(fd uintptr) {
			n, err = syscall.Sendfile(int(fd), in, nil, 1<<20) // want `syscall: EAGAIN from sendfile is taken for a failure`
		})
		if err != nil || n == 0 {
			return nil
		}
	}
}

func Parks(conn *net.TCPConn, in int) (n int, err error) {
	raw, _ := conn.SyscallConn()
	_ = raw.Write(func(fd uintptr) bool {
		n, err = unix.Sendfile(int(fd), in, nil, 1<<20)
		return !isTemporary(err)
	})
	return n, err
}

func Polls(conn *net.TCPConn, in int) {
	raw, _ := conn.SyscallConn()
	_ = raw.Control(func(fd uintptr) {
		for {
			if n, err := unix.Sendfile(int(fd), in, nil, 1<<20); err == unix.EAGAIN {
				_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1)
			} else if n <= 0 {
				return
			}
		}
	})
}

func TriesOnce(conn *net.TCPConn, in int) (n int, err error) {
	raw, _ := conn.SyscallConn()
	_ = raw.Control(func(fd uintptr) { n, err = unix.Sendfile(int(fd), in, nil, 1<<20) })
	if err == unix.EAGAIN {
		return 0, nil
	}
	return n, err
}

func ToAFile(out *os.File, in int) (n int, err error) {
	raw, _ := out.SyscallConn()
	_ = raw.Control(func(fd uintptr) { n, err = unix.Sendfile(int(fd), in, nil, 1<<20) })
	return n, err
}

// A fallback.

func NoFallback(out *os.File, name string) error {
	in, err := os.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	for {
		n, err := unix.CopyFileRange(int(in.Fd()), nil, int(out.Fd()), nil, 1<<30, 0) // want `syscall: copy_file_range has no fallback`
		if err != nil {
			return fmt.Errorf("copying %s: %w", name, err)
		} else if n == 0 {
			return nil
		}
	}
}

func clone(out *os.File, name string) (int, error) {
	in, _ := os.Open(name)
	return unix.CopyFileRange(int(in.Fd()), nil, int(out.Fd()), nil, 1<<30, 0)
}

func CallerFallsBack(out *os.File, name string, slowly func(*os.File, string) int) int {
	if n, err := clone(out, name); err == nil {
		return n
	}
	return slowly(out, name)
}

func HandedItsFiles(out, in *os.File) (int, error) {
	return unix.CopyFileRange(int(in.Fd()), nil, int(out.Fd()), nil, 1<<30, 0)
}

func TellsItsCaller(out *os.File, name string) (n int, ok bool) {
	in, _ := os.Open(name)
	n, err := unix.CopyFileRange(int(in.Fd()), nil, int(out.Fd()), nil, 1<<30, 0)
	return n, err == nil
}
