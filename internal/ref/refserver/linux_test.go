//go:build linux

package refserver

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// descriptors returns what this process has open, pipes or all else.
func descriptors(pipes bool) []string {
	links, _ := filepath.Glob("/proc/self/fd/*")
	var open []string
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil && strings.HasPrefix(target, "pipe:") == pipes {
			open = append(open, target)
		}
	}
	return open
}

func TestClientThatVanishesLeaksNothing(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // or finalizers would hide a leak
	path := writeFile(t, large)
	for _, v := range allVariants {
		t.Run(v.String(), func(t *testing.T) {
			r := start(t, v, path, Options{Timeout: time.Hour})
			before, pipesBefore := descriptors(false), descriptors(true)
			var conns []net.Conn
			for range 2 * cap(idlePipes) {
				conn, _ := r.begin(t)
				conns = append(conns, conn)
			}
			for _, conn := range conns {
				conn.Close()
			}
			assert.NoError(t, r.fetch(large))
			assert.EventuallyWithT(t, func(t *assert.CollectT) {
				assert.Subset(t, before, descriptors(false))
				if v.command != "proxy" { // whose pipes are package net's
					assert.LessOrEqual(t, len(descriptors(true)), len(pipesBefore)+2*cap(idlePipes))
				}
				maps, err := os.ReadFile("/proc/self/maps")
				assert.NoError(t, err)
				assert.NotContains(t, string(maps), path)
			}, patience, 5*time.Millisecond)
		})
	}
}

func TestAutoFallsBackWhereTheKernelRefuses(t *testing.T) {
	path := writeFile(t, large)
	fetch := func(mode Mode) error {
		srv, err := NewFile(mode, path, Options{})
		require.NoError(t, err)
		var r rig
		r.serve(t, srv, hookListener{listen(t, "tcp"), func(conn net.Conn) {
			socket, _ := rawConn(conn)
			assert.NoError(t, socket.Control(func(fd uintptr) {
				// sendfile fails with EINVAL on a destination with O_APPEND.
				_, err := unix.FcntlInt(fd, unix.F_SETFL, unix.O_APPEND|unix.O_NONBLOCK)
				assert.NoError(t, err)
			}))
		}})
		return r.fetch(large)
	}
	require.Error(t, fetch(Sendfile), "the kernel did not refuse")
	assert.NoError(t, fetch(Auto))
}

func TestFIFOIsRefusedWithoutWaiting(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, unix.Mkfifo(path, 0o666))
	_, err := NewFile(Raw, path, Options{})
	assert.ErrorIs(t, err, errNotRegular)
	status, _ := start(t, variant{"http", Raw, "tcp"}, path, Options{}).request(t, "GET /file")
	assert.Equal(t, 404, status)
}

func TestSendBufferIsWidenedInFullOrNotAtAll(t *testing.T) {
	sendBuffer := func(fileSize int64) (size int) {
		path := writeFile(t, nil)
		require.NoError(t, os.Truncate(path, fileSize))
		r := start(t, variant{"serve", Sendfile, "tcp"}, path, Options{})
		r.begin(t)
		socket, err := rawConn(<-r.accepted)
		require.NoError(t, err)
		require.NoError(t, socket.Control(func(fd uintptr) {
			size, _ = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_SNDBUF)
		}))
		return size
	}
	want := sendBuffer(hugeFile - 1)
	assert.Less(t, want, wideBuffer)
	if mayWiden() {
		want = 2 * wideBuffer
	}
	assert.Equal(t, want, sendBuffer(hugeFile))
}

// queued starts a transfer of a file that the server's socket takes whole, and the client's does not.
func queued(t *testing.T, mode Mode, opts Options) (r *rig, client net.Conn, path string, data []byte) {
	data = large[:200<<10]
	path = writeFile(t, data)
	r = start(t, variant{"serve", mode, "tcp"}, path, opts)
	dialer := net.Dialer{Control: func(_, _ string, socket syscall.RawConn) error {
		hint(socket, unix.SOL_SOCKET, unix.SO_RCVBUF, 16<<10)
		return nil
	}}
	client, err := dialer.Dial("tcp", r.addr.Address)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	require.NoError(t, client.SetDeadline(time.Now().Add(patience)))
	socket, err := rawConn(<-r.accepted)
	require.NoError(t, err)
	require.Eventually(t, func() (halfClosed bool) {
		_ = socket.Control(func(fd uintptr) {
			info, _ := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO)
			halfClosed = info.State == unix.BPF_TCP_FIN_WAIT1
		})
		return halfClosed
	}, patience, time.Millisecond)
	return r, client, path, data
}

func TestSlowClientThatTalksLateGetsTheWholeFile(t *testing.T) {
	t.Parallel()
	_, client, _, data := queued(t, Raw, Options{})
	time.Sleep(2500 * time.Millisecond)
	_, err := client.Write([]byte{0})
	require.NoError(t, err)
	assert.NoError(t, compare(client, data, 10*time.Millisecond))
}

func TestClientThatLeavesTheEndUnreadIsDropped(t *testing.T) {
	t.Parallel()
	r, _, _, _ := queued(t, Raw, Options{Timeout: 300 * time.Millisecond})
	r.waitForLog(t, "the client stopped reading")
}

func TestFileCutWhileQueuedGivesZerosAndIsLogged(t *testing.T) {
	r, client, path, data := queued(t, Sendfile, Options{})
	cut := len(data) - 100
	require.NoError(t, os.Truncate(path, int64(cut)))
	assert.NoError(t, compare(client, append(data[:cut:cut], make([]byte, 100)...), 0))
	client.Close()
	r.waitForLog(t, "the client may get zeros")
}

func TestForbiddenUringIsOneLine(t *testing.T) {
	for len(idleRings) > 0 {
		(<-idleRings).close()
	}
	path := writeFile(t, nil)
	runtime.LockOSThread() // for good, so that the filter ends with the test's thread
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_IO_URING_SETUP, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	require.NoError(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(program)))
	require.Zero(t, errno)
	_, err := NewFile(Uring, path, Options{})
	assert.EqualError(t, err, "mode uring needs io_uring, which this system does not allow: io_uring_setup: operation not permitted")
}
