package refserver

import (
	"io"
	"math"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// sendMmap saves the read, but write still copies every byte into the socket.
//
// Only the kernel touches the mapping. If the file shrinks, write fails with
// EFAULT, where Go code that read the same page would die of SIGBUS.
func sendMmap(dst net.Conn, src *os.File, size int64) (int64, error) {
	start, err := src.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	end := start + size
	if end > math.MaxInt {
		return 0, os.NewSyscallError("mmap", unix.EOVERFLOW)
	}
	data, err := unix.Mmap(int(src.Fd()), 0, int(end), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return 0, os.NewSyscallError("mmap", err)
	}
	defer func() { _ = unix.Munmap(data) }()
	_ = unix.Madvise(data, unix.MADV_SEQUENTIAL) // a hint: read further ahead

	n, err := dst.Write(data[start:])
	// A cut within the last page is no fault: the lost bytes read as zeros.
	if info, statErr := src.Stat(); statErr == nil && info.Size() < end {
		err = errCutShort
	}
	return int64(n), err
}
