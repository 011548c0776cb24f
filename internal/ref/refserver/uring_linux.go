package refserver

import (
	"cmp"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// sendUring makes the two splices of sendSplice through io_uring, in one system call.
func sendUring(dst net.Conn, src *os.File, size int64) (int64, error) {
	socket, err := rawConn(dst)
	if err != nil {
		return 0, err
	}
	p, err := getPipe()
	if err != nil {
		return 0, err
	}
	defer putPipe(p)

	file := int(src.Fd())
	var sent int64
	var callErr error
	waitErr := socket.Write(func(fd uintptr) (done bool) {
		for sent < size {
			// The second splice runs only if the first moves all that it is asked to.
			// If not, or if the socket fills, the next round empties the pipe.
			n := int(min(size-sent, pipeSize))
			batch := []splice{{from: file, to: p.w, n: n}, {from: p.r, to: int(fd), n: n, flags: unix.SPLICE_F_NONBLOCK}}
			fill, drain := &batch[0], &batch[1]
			if p.held > 0 {
				batch, drain.n = batch[1:], p.held
			}
			callErr = runLinked(batch)
			if callErr != nil {
				p.held = pipeSize // it may hold anything, so it is not used again
				return true
			}
			p.held += fill.moved - drain.moved
			sent += int64(drain.moved)
			switch err := cmp.Or(fill.err, drain.err); {
			case err == unix.EAGAIN:
				return false // park until the socket has room
			case err == unix.ECANCELED && p.held == 0:
				return true // the file ended early
			case err != nil && err != unix.ECANCELED && err != unix.EINTR:
				callErr = os.NewSyscallError("splice", err)
				return true
			}
		}
		return true
	})
	return sent, cmp.Or(callErr, waitErr)
}
