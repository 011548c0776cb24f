//go:build go1.22

package zerocopy

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// No function in this file waits for a peer or returns an error. Whatever stops
// a move will also stop the next Read or Write, where the wrappers see it.

const haveKernelPath = true

const (
	minBacklog = 64 << 10 // less does not pay for starting a burst
	minMove    = 16 << 10 // less is cheaper to copy
	pipeSize   = 1 << 20  // the most that Linux allows by default
)

// maxMove returns how much may move before the wrappers are asked again. A quota
// that is only checked then is overrun by as much, so it starts small. But moves
// that stay small cost up to half as much CPU again as those of io.Copy.
//
// It grows in whole steps, so that the pieces of a file that are reported end
// where a loop's buffers would have.
func maxMove(done int64) int64 {
	const step = 256 << 10
	return min(max(done/16/step, 1)*step, pipeSize)
}

// burst moves bytes until the source has none ready, the destination is full, a
// wrapper objects, or maxBurst is over. The copy has already done the given
// count. It returns any bytes that it took and the destination refused.
func burst(dst io.Writer, src io.Reader, done int64) (written int64, refused []byte) {
	var p pipe
	defer p.close()
	least := int64(minBacklog)
	for start := time.Now(); time.Since(start) < maxBurst; {
		from, to := sourceStack(src, askAll), destinationStack(dst, askAll)
		most := min(from.limit, to.limit, maxMove(done+written))
		var sent int64
		if isResponse(to.end) {
			sent = serve(to.end, from, most)
		} else {
			sent, refused = move(to.end, from.end, least, most, &p)
		}
		report(from, to, sent+int64(len(refused)), sent)
		written += sent
		if sent == 0 || len(refused) > 0 {
			break
		}
		least = minMove
	}
	return written, refused
}

// move makes one move of at most the given size, if the source has at least the
// given backlog.
func move(dst, src any, least, most int64, p *pipe) (sent int64, refused []byte) {
	if !isDescriptor(src) || !isDescriptor(dst) || most < minMove {
		return 0, nil
	}
	in, out := descriptorOf(src), descriptorOf(dst)
	backlog := in.backlog()
	if backlog < least {
		return 0, nil
	}
	n := min(backlog, most)
	if in.isFile && !out.isFile {
		return direct(sendfile, out, in, n), nil // what does not fit stays in the file
	}
	n = min(n, out.room())
	if n < minMove {
		return 0, nil
	}
	if in.isFile {
		return direct(copyFileRange, out, in, n), nil
	}
	return p.splice(out, in, n)
}

// direct makes a system call that needs no pipe.
func direct(call func(dst, src int, n int64) int64, out, in descriptor, n int64) (sent int64) {
	in.read(func(src int) {
		out.write(func(dst int) { sent = call(dst, src, n) })
	})
	return sent
}

// serve moves part of a file to a response. That has to count the bytes, so
// they go through its ReadFrom.
func serve(response any, from stack, most int64) (sent int64) {
	file, ok := from.end.(*os.File)
	if !ok {
		return 0
	}
	conn, owed := inspect(response)
	if conn == nil || owed <= bufferSize {
		return 0
	}
	if min(descriptorOf(file).backlog(), from.limit) != owed {
		return 0 // Write decides what becomes of a body of the wrong length
	}
	// Whole buffers, and never the last: the reply then ends with the very
	// Write that it would have ended with.
	n := min(owed-bufferSize, descriptorOf(conn).room(), most)
	n -= n % bufferSize
	if n <= 0 {
		return 0
	}
	slice := &io.LimitedReader{R: file, N: n}
	sent, _ = response.(io.ReaderFrom).ReadFrom(slice)
	if unsent := n - slice.N - sent; unsent > 0 {
		// It had to copy after all, and a write failed.
		_, _ = file.Seek(-unsent, io.SeekCurrent)
	}
	return sent
}

// A descriptor is a file or a stream socket. The zero value is one that never
// has a backlog or room.
type descriptor struct {
	raw    syscall.RawConn
	isFile bool
}

func descriptorOf(end any) descriptor {
	if c, ok := end.(*net.UnixConn); ok {
		if addr := c.LocalAddr(); addr == nil || addr.Network() != "unix" {
			return descriptor{} // it carries packets
		}
	}
	raw, _ := end.(syscall.Conn).SyscallConn()
	_, isFile := end.(*os.File)
	return descriptor{raw, isFile}
}

// read calls f as the one reader of d, unless d is closed or past its deadline.
func (d descriptor) read(f func(fd int)) {
	if d.raw != nil {
		_ = d.raw.Read(func(fd uintptr) bool { f(int(fd)); return true })
	}
}

// write calls f as the one writer of d, unless d is closed or past its deadline.
func (d descriptor) write(f func(fd int)) {
	if d.raw != nil {
		_ = d.raw.Write(func(fd uintptr) bool { f(int(fd)); return true })
	}
}

// backlog returns how many bytes the kernel may take from d without waiting.
func (d descriptor) backlog() (n int64) {
	d.read(func(fd int) {
		if !d.isFile {
			n = ioctl(fd, syscall.TIOCINQ) // FIONREAD, which stops at an urgent byte
			return
		}
		// A socket goes on referring to the pages that sendfile gave it, so a
		// file that is open for writing could change what was already sent.
		size, flags, ok := regularFile(fd)
		if !ok || flags&syscall.O_ACCMODE != syscall.O_RDONLY {
			return
		}
		if offset, err := syscall.Seek(fd, 0, io.SeekCurrent); err == nil {
			n = size - offset
		}
	})
	return n
}

// room estimates how many bytes the kernel may give to d without waiting.
func (d descriptor) room() (n int64) {
	d.write(func(fd int) {
		if !d.isFile {
			n = min(sendSpace(fd), unsentSpace(fd))
		} else if _, flags, ok := regularFile(fd); ok && flags&syscall.O_APPEND == 0 {
			n = math.MaxInt64
		}
	})
	return n
}

// A pipe carries bytes from one splice to the next. It is opened on first use,
// lasts for one burst, and is empty between moves.
type pipe struct {
	open bool
	r, w int
}

// splice moves up to n bytes from a socket. It returns those that the
// destination refused.
func (p *pipe) splice(out, in descriptor, n int64) (sent int64, refused []byte) {
	if !p.open {
		var fds [2]int
		if syscall.Pipe2(fds[:], syscall.O_CLOEXEC|syscall.O_NONBLOCK) != nil {
			return 0, nil
		}
		*p = pipe{open: true, r: fds[0], w: fds[1]}
		// If this is refused, the moves are merely smaller.
		_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, uintptr(p.w), syscall.F_SETPIPE_SZ, pipeSize)
	}
	// n is no more than is queued. A splice from an empty socket would use up
	// the report of a reset, and the next Read would see a clean EOF.
	var taken int64
	in.read(func(fd int) { taken = splice(p.w, fd, n) })
	if taken == 0 {
		return 0, nil
	}
	out.write(func(fd int) { sent = splice(fd, p.r, taken) })
	if sent < taken {
		// One read empties a pipe, and cannot fail while the pipe has bytes.
		refused = make([]byte, taken-sent)
		_, _ = syscall.Read(p.r, refused)
	}
	return sent, refused
}

func (p *pipe) close() {
	if p.open {
		_ = syscall.Close(p.r)
		_ = syscall.Close(p.w)
	}
}

// The system calls. Each counts a failure as no bytes.

func splice(dst, src int, n int64) int64 {
	const nonblock = 2 // SPLICE_F_NONBLOCK
	moved, _ := syscall.Splice(src, nil, dst, nil, int(n), nonblock)
	return max(int64(moved), 0) //nolint:unconvert // an int on 32-bit systems
}

func sendfile(dst, src int, n int64) int64 {
	moved, _ := syscall.Sendfile(dst, src, nil, int(n))
	return max(int64(moved), 0)
}

// sysCopyFileRange is missing from package syscall.
var sysCopyFileRange = map[string]uintptr{
	"386": 377, "amd64": 326, "arm": 391, "arm64": 285, "loong64": 285,
	"mips": 4360, "mipsle": 4360, "mips64": 5320, "mips64le": 5320,
	"ppc64": 379, "ppc64le": 379, "riscv64": 285, "s390x": 375,
}[runtime.GOARCH]

func copyFileRange(dst, src int, n int64) int64 {
	if sysCopyFileRange == 0 {
		return 0
	}
	moved, _, errno := syscall.Syscall6(sysCopyFileRange, uintptr(src), 0, uintptr(dst), 0, uintptr(n), 0)
	switch errno {
	case 0:
		return int64(moved)
	case syscall.EXDEV: // two file systems
		return sendfile(dst, src, n)
	}
	return 0
}

// regularFile returns the size and open flags of fd, if it is a regular file.
func regularFile(fd int) (size int64, flags uintptr, ok bool) {
	var st syscall.Stat_t
	if syscall.Fstat(fd, &st) != nil || st.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return 0, 0, false
	}
	flags, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETFL, 0)
	return st.Size, flags, errno == 0
}

// ioctl makes a request that returns a count.
func ioctl(fd int, request uintptr) int64 {
	var n int32
	_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(&n)))
	return int64(n)
}

// sendSpace returns the free part of a socket's send buffer, less an eighth for
// the kernel's own records.
func sendSpace(fd int) int64 {
	const soMeminfo = 55
	const wmemAlloc, sndbuf, wmemQueued = 2, 3, 5 // its SK_MEMINFO_ indexes
	// This is package syscall's only getsockopt for an array of uint32.
	info, err := syscall.GetsockoptICMPv6Filter(fd, syscall.SOL_SOCKET, soMeminfo)
	if err != nil {
		return 0
	}
	used := max(info.Data[wmemAlloc], info.Data[wmemQueued]) // Unix sockets use the first, TCP the second
	return (int64(info.Data[sndbuf]) - int64(used)) * 7 / 8
}

// unsentSpace returns how much more a socket takes under TCP_NOTSENT_LOWAT, with
// which tuned servers keep their send buffers nearly empty.
func unsentSpace(fd int) int64 {
	const tcpNotsentLowat, siocOutqNsd = 25, 0x894b
	own, err := syscall.GetsockoptInt(fd, syscall.IPPROTO_TCP, tcpNotsentLowat)
	limit := cmp.Or(uint32(own), systemNotsentLowat())
	if err != nil || limit == math.MaxUint32 {
		return math.MaxInt64 // not TCP, or not set
	}
	return int64(limit) - ioctl(fd, siocOutqNsd)
}

var systemNotsentLowat = sync.OnceValue(func() uint32 {
	limit := uint32(math.MaxUint32)
	text, _ := os.ReadFile("/proc/sys/net/ipv4/tcp_notsent_lowat")
	_, _ = fmt.Sscan(string(text), &limit)
	return limit
})
