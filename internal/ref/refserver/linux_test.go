//go:build linux

package refserver

import (
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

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
