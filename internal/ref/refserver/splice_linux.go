package refserver

import (
	"cmp"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// sendSplice does what sendfile does inside the kernel: it lends the file's pages
// to a pipe, and passes them on from there to the socket.
func sendSplice(dst net.Conn, src *os.File, size int64) (int64, error) {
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
	for sent < size {
		if err := p.fill(file, size-sent); err != nil || p.held == 0 {
			return sent, err // with an empty pipe, the file ended early
		}
		n, err := p.drain(socket)
		sent += n
		if err != nil {
			return sent, err
		}
	}
	return sent, nil
}

// pipeSize is the most that Linux grants an ordinary user by default.
const pipeSize = 1 << 20

type pipe struct {
	r, w int
	held int // bytes in the pipe
}

// fill moves up to limit bytes from file into the pipe, which must be empty.
func (p *pipe) fill(file int, limit int64) error {
	for {
		n, err := unix.Splice(file, nil, p.w, nil, int(min(limit, pipeSize)), 0)
		if err == nil {
			p.held = int(n)
		}
		if err != unix.EINTR {
			return os.NewSyscallError("splice", err)
		}
	}
}

// drain moves all that the pipe holds to socket.
func (p *pipe) drain(socket syscall.RawConn) (int64, error) {
	before := p.held
	var callErr error
	waitErr := socket.Write(func(fd uintptr) (done bool) {
		for p.held > 0 {
			n, err := unix.Splice(p.r, nil, int(fd), nil, p.held, unix.SPLICE_F_NONBLOCK)
			switch {
			case err == unix.EINTR:
			case err == unix.EAGAIN:
				return false // park until the socket has room
			case err != nil:
				callErr = os.NewSyscallError("splice", err)
				return true
			default:
				p.held -= int(n)
			}
		}
		return true
	})
	return int64(before - p.held), cmp.Or(callErr, waitErr)
}

// idlePipes is a channel because a sync.Pool drops items without closing them.
var idlePipes = make(chan *pipe, 4)

func getPipe() (*pipe, error) {
	select {
	case p := <-idlePipes:
		return p, nil
	default:
	}
	var fds [2]int
	if err := unix.Pipe2(fds[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe2", err)
	}
	// Refused past the user's quota. A smaller pipe only takes more calls.
	_, _ = unix.FcntlInt(uintptr(fds[1]), unix.F_SETPIPE_SZ, pipeSize)
	return &pipe{r: fds[0], w: fds[1]}, nil
}

func putPipe(p *pipe) {
	if p.held == 0 { // or the next client would get this one's bytes
		select {
		case idlePipes <- p:
			return
		default:
		}
	}
	unix.Close(p.r)
	unix.Close(p.w)
}
