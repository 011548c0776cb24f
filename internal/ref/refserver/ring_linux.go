package refserver

import (
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A splice is a request to a ring, and then its result.
type splice struct {
	from, to, n int
	flags       uint32

	moved int
	err   error
}

// The layouts and numbers of linux/io_uring.h.
type (
	ringParams struct {
		sqEntries, cqEntries uint32
		_                    [8]uint32
		sq                   struct{ head, tail, _, _, _, _, array, _, _, _ uint32 }
		cq                   struct{ head, tail, _, _, _, cqes, _, _, _, _ uint32 }
	}
	submission struct {
		opcode, flags    uint8
		out              int32
		outOff, inOff    int64 // -1 is the descriptor's own offset
		len, spliceFlags uint32
		userData         uint64
		_                uint32
		in               int32
		_                [2]uint64
	}
	completion struct {
		userData uint64
		result   int32
		_        uint32
	}
)

const (
	opSplice      = 30         // IORING_OP_SPLICE, of Linux 5.7
	linkToNext    = 1 << 2     // IOSQE_IO_LINK
	getEvents     = 1          // IORING_ENTER_GETEVENTS
	entriesOffset = 0x10000000 // IORING_OFF_SQES
	ringSize      = 2
)

// A ring is as little of io_uring as one batch at a time needs.
type ring struct {
	fd              int
	params          ringParams
	queues, entries []byte // shared with the kernel
}

func at[T any](memory []byte, offset uint32) *T { return (*T)(unsafe.Pointer(&memory[offset])) }

func newRing() (r *ring, err error) {
	r = new(ring)
	fd, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, ringSize, uintptr(unsafe.Pointer(&r.params)), 0)
	if errno != 0 {
		return nil, os.NewSyscallError("io_uring_setup", errno)
	}
	r.fd = int(fd)
	const readWrite = unix.PROT_READ | unix.PROT_WRITE
	// One mapping holds both queues, and ends with the indexes of the entries.
	r.queues, err = unix.Mmap(r.fd, 0, int(r.params.sq.array)+ringSize*4, readWrite, unix.MAP_SHARED)
	if err == nil {
		r.entries, err = unix.Mmap(r.fd, entriesOffset, int(unsafe.Sizeof([ringSize]submission{})), readWrite, unix.MAP_SHARED)
	}
	if err != nil {
		r.close()
		return nil, os.NewSyscallError("mmap", err)
	}
	*at[[ringSize]uint32](r.queues, r.params.sq.array) = [...]uint32{0, 1}
	return r, nil
}

func (r *ring) close() {
	_, _ = unix.Munmap(r.queues), unix.Munmap(r.entries) // these fail only if never mapped
	unix.Close(r.fd)
}

// run submits a batch in which each splice waits for the one before, and waits for them all.
func (r *ring) run(batch []splice) error {
	index := func(offset uint32) *atomic.Uint32 { return at[atomic.Uint32](r.queues, offset) }
	sqHead, sqTail, cqHead, cqTail := index(r.params.sq.head), index(r.params.sq.tail), index(r.params.cq.head), index(r.params.cq.tail)
	for i, s := range batch {
		entry := submission{
			opcode: opSplice, userData: uint64(i),
			in: int32(s.from), out: int32(s.to), inOff: -1, outOff: -1, len: uint32(s.n), spliceFlags: s.flags,
		}
		if i < len(batch)-1 {
			entry.flags = linkToNext
		}
		at[[ringSize]submission](r.entries, 0)[sqTail.Load()%ringSize] = entry
		sqTail.Add(1)
	}
	for int(cqTail.Load()-cqHead.Load()) < len(batch) {
		unsent := sqTail.Load() - sqHead.Load()
		_, _, errno := unix.Syscall6(unix.SYS_IO_URING_ENTER, uintptr(r.fd), uintptr(unsent), uintptr(len(batch)), getEvents, 0, 0)
		if errno != 0 && errno != unix.EINTR {
			return os.NewSyscallError("io_uring_enter", errno)
		}
	}
	for range batch {
		done := at[[2 * ringSize]completion](r.queues, r.params.cq.cqes)[cqHead.Load()%r.params.cqEntries]
		cqHead.Add(1)
		if s := &batch[done.userData]; done.result < 0 {
			s.err = syscall.Errno(-done.result)
		} else {
			s.moved = int(done.result)
		}
	}
	return nil
}

// idleRings is small, since a transfer holds no ring while it waits for its socket.
var idleRings = make(chan *ring, 4)

// runLinked runs a batch on an idle ring, or a new one.
func runLinked(batch []splice) (err error) {
	var r *ring
	select {
	case r = <-idleRings:
	default:
		r, err = newRing()
		if err != nil {
			return err
		}
	}
	err = r.run(batch)
	if err == nil {
		select {
		case idleRings <- r:
			return nil
		default:
		}
	}
	r.close()
	return err
}

// checkUring fails where a sysctl or a seccomp filter, as in most containers, forbids io_uring.
func checkUring() error {
	if err := runLinked(nil); err != nil {
		return fmt.Errorf("mode %s needs io_uring, which this system does not allow: %w", Uring, err)
	}
	return nil
}
