//go:build amd64 || arm64

package observe

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// byteMovers names the calls that move bytes. All but io_uring_enter return their count.
var byteMovers = map[int64]string{
	unix.SYS_SENDFILE:        Sendfile,
	unix.SYS_SPLICE:          Splice,
	unix.SYS_COPY_FILE_RANGE: CopyFileRange,
	unix.SYS_IO_URING_ENTER:  Uring,
	unix.SYS_READ:            "read",
	unix.SYS_READV:           "readv",
	unix.SYS_PREAD64:         "pread64",
	unix.SYS_RECVFROM:        "recvfrom",
	unix.SYS_RECVMSG:         "recvmsg",
	unix.SYS_WRITE:           "write",
	unix.SYS_WRITEV:          "writev",
	unix.SYS_PWRITE64:        "pwrite64",
	unix.SYS_SENDTO:          "sendto",
	unix.SYS_SENDMSG:         "sendmsg",
}

// stopAtZeroCopyCalls puts a seccomp filter on the calling thread, for the
// process that it starts next to inherit.
func stopAtZeroCopyCalls() error {
	const jumpIfEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: 0}, // the call's number
		{Code: jumpIfEqual, K: unix.SYS_SENDFILE, Jt: 3},
		{Code: jumpIfEqual, K: unix.SYS_SPLICE, Jt: 2},
		{Code: jumpIfEqual, K: unix.SYS_COPY_FILE_RANGE, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_TRACE},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

// An event is a thread's stop or exit.
type event struct {
	thread  int
	stopped bool
	status  int // of a stop: the signal, with the PTRACE_EVENT in the second byte
}

// nextEvent waits for a thread of the process group to stop or exit. The event
// stays pending until that thread is resumed or reaped.
func nextEvent(group int) (event, error) {
	// childInfo is siginfo_t as filled in for SIGCHLD.
	type childInfo struct {
		_, _, code, _  int32
		pid, _, status int32
	}
	const trapped = 4 // CLD_TRAPPED
	var raw unix.Siginfo
	for {
		err := unix.Waitid(unix.P_PGID, group, &raw, unix.WEXITED|unix.WNOWAIT|unix.WALL, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		info := (*childInfo)(unsafe.Pointer(&raw))
		return event{thread: int(info.pid), stopped: info.code == trapped, status: int(info.status)}, err
	}
}

// syscallInfo is the start of struct ptrace_syscall_info.
type syscallInfo struct {
	op    uint8
	_     [23]byte
	value int64 // the call's number on entry, and its result on exit
}

func getSyscallInfo(thread int) (syscallInfo, error) {
	var info syscallInfo
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread),
		unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 {
		return info, errno
	}
	return info, nil
}
