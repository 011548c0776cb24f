package bench

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// processCPU returns the user and system time of all of a process's threads. The
// clock counts nanoseconds, where /proc/PID/stat counts ticks of 10 ms.
func processCPU(pid int) (time.Duration, error) {
	const schedulerClock = 2
	var ts unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &ts) // as clock_getcpuclockid(3)
	return time.Duration(ts.Nano()), os.NewSyscallError("clock_gettime", err)
}

// othersCPU returns the CPU time since boot of all but this process and its
// finished children, with what a hypervisor took, or 0 if that is not known.
func othersCPU() time.Duration {
	var user, nice, system, idle, iowait, irq, softirq, steal time.Duration
	if _, err := fmt.Sscanf(firstLine("/proc/stat"), "cpu %d %d %d %d %d %d %d %d",
		&user, &nice, &system, &idle, &iowait, &irq, &softirq, &steal); err != nil {
		return 0
	}
	busy := (user + nice + system + irq + softirq + steal) * 10 * time.Millisecond
	for _, who := range []int{unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN} {
		var usage unix.Rusage
		if unix.Getrusage(who, &usage) == nil {
			busy -= time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	return busy
}

// evict drops one file from the page cache.
func evict(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return os.NewSyscallError("fadvise", unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED))
}

// checkEvictable fails if evict leaves the file in memory, as it silently does on tmpfs.
func checkEvictable(path string) error {
	if err := evict(path); err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	page, err := unix.Mmap(int(f.Fd()), 0, 1, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return os.NewSyscallError("mmap", err)
	}
	defer func() { _ = unix.Munmap(page) }()
	var resident byte
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&page[0])), 1, uintptr(unsafe.Pointer(&resident))); errno != 0 {
		return os.NewSyscallError("mincore", errno)
	}
	if resident&1 != 0 {
		return fmt.Errorf("files in %s stay in memory", filepath.Dir(filepath.Dir(path)))
	}
	return nil
}

// discard drops all that conn receives, len(buf) bytes at a time, and counts it.
// Nothing is copied to buf.
func discard(conn *net.TCPConn, buf []byte) (int64, error) {
	socket, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var total int64
	var callErr error
	waitErr := socket.Read(func(fd uintptr) (done bool) {
		for {
			n, _, err := unix.Recvfrom(int(fd), buf, unix.MSG_TRUNC)
			switch {
			case err == unix.EINTR:
			case err == unix.EAGAIN:
				return false
			case err != nil || n == 0:
				callErr = os.NewSyscallError("recvfrom", err)
				return true
			default:
				total += int64(n)
			}
		}
	})
	return total, cmp.Or(callErr, waitErr)
}

// dieWithParent keeps cmd from outliving a bench that is killed. To the kernel
// the parent is the thread that starts cmd, not its process.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
