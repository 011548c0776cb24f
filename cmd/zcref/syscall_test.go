package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/ref/refserver"
)

const (
	sendfile  = observe.Sendfile
	splice    = observe.Splice
	userSpace = observe.None
)

// carriers says which call moves the payload to a client on TCP and on a Unix socket.
var carriers = []struct{ command, mode, tcp, unix string }{
	{"serve", "raw", sendfile, sendfile},
	{"serve", "wrapped", userSpace, userSpace},
	{"serve", "limit", sendfile, userSpace},
	{"serve", "counted", sendfile, sendfile},
	{"serve", "metered", userSpace, userSpace},
	{"serve", "zerocopy", sendfile, sendfile},
	{"serve", "sendfile", sendfile, sendfile},
	{"serve", "splice", splice, splice},
	{"serve", "uring", observe.Uring, observe.Uring},
	{"serve", "pooled", userSpace, userSpace},
	{"serve", "mmap", userSpace, userSpace},
	{"serve", "auto", sendfile, sendfile},
	{"serve", "tls", userSpace, userSpace},
	{"http", "raw", sendfile, userSpace},
	{"http", "counted", sendfile, userSpace},
	{"http", "wrapped", userSpace, userSpace},
	{"http", "zerocopy", sendfile, userSpace},
	{"proxy", "raw", splice, splice},
	{"proxy", "counted", splice, splice},
	{"proxy", "wrapped", userSpace, userSpace},
	{"proxy", "metered", userSpace, userSpace},
	{"proxy", "zerocopy", splice, splice},
}

// A traced is a zcref under observation, with one client.
type traced struct {
	*observe.Process
	cmd  *exec.Cmd
	conn net.Conn
	body io.Reader
}

func freeAddr(t *testing.T, network string) refserver.Addr {
	if network == "tcp" {
		return refserver.Addr{Network: network, Address: "127.0.0.1:0"}
	}
	dir, err := os.MkdirTemp("", "zc") // t.TempDir is too long for a socket's name
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return refserver.Addr{Network: network, Address: filepath.Join(dir, "s")}
}

// startUpstream serves file from this process, which is not observed.
func startUpstream(t *testing.T, network, file string) string {
	srv, err := refserver.NewFile(refserver.Raw, file, refserver.Options{})
	require.NoError(t, err)
	ln, err := net.Listen(network, freeAddr(t, network).Address)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- srv.Serve(ctx, ln) }()
	t.Cleanup(func() { stop(); assert.NoError(t, <-stopped) })
	return refserver.AddrOf(ln).String()
}

// trace starts zcref, and has it begin to send file. A proxy's upstream is on TCP
// unless one is given.
func trace(t *testing.T, command, mode, network, file string, upstream ...string) *traced {
	observetest.NeedTracing(t)
	if err := refserver.Mode(mode).Check(); err != nil {
		t.Skip(err)
	}
	operand := file
	switch {
	case len(upstream) > 0:
		operand = upstream[0]
	case command == "proxy":
		operand = startUpstream(t, "tcp", file)
	case command == "http":
		operand = filepath.Dir(file)
	}
	z := new(traced)
	var addr refserver.Addr
	z.cmd, addr = launch(t, func(cmd *exec.Cmd) (err error) {
		z.Process, err = observe.Start(cmd, observe.All)
		return err
	}, command, "-mode", mode, "-listen", freeAddr(t, network).String(), operand)

	z.conn = dial(t, addr)
	z.body = z.conn
	switch {
	case mode == "tls":
		secure := tls.Client(z.conn, &tls.Config{InsecureSkipVerify: true})
		require.NoError(t, secure.Handshake())
		z.body = secure
	case command == "http":
		fmt.Fprint(z.conn, "GET /file HTTP/1.0\r\n\r\n")
		resp, err := http.ReadResponse(bufio.NewReader(z.conn), nil)
		require.NoError(t, err)
		z.body = resp.Body
	}
	return z
}

// finish checks the bytes, stops zcref, and returns all that it did.
func (z *traced) finish(t *testing.T, want []byte) observe.Report {
	requireBytes(t, want, z.body)
	z.conn.Close()
	require.NoError(t, z.cmd.Process.Signal(syscall.SIGTERM))
	report, err := z.Wait()
	require.NoError(t, err)
	return report
}

func TestEachModeUsesItsCall(t *testing.T) {
	require.Len(t, carriers, len(refserver.FileModes)+len(refserver.HTTPModes)+len(refserver.ProxyModes))
	file, data := writeRandom(t, 1<<20)
	for _, c := range carriers {
		for network, want := range map[string]string{"tcp": c.tcp, "unix": c.unix} {
			t.Run(c.command+"-"+c.mode+"-"+network, func(t *testing.T) {
				t.Parallel()
				report := trace(t, c.command, c.mode, network, file).finish(t, data)
				assert.Equal(t, want, report.Carrier(int64(len(data))), report)
			})
		}
	}
}

func TestProxyFromAUnixUpstream(t *testing.T) {
	file, data := writeRandom(t, 1<<20)
	for _, mode := range []string{"raw", "counted"} {
		for network, want := range map[string]string{"tcp": splice, "unix": userSpace} {
			report := trace(t, "proxy", mode, network, file, startUpstream(t, "unix", file)).finish(t, data)
			assert.Equal(t, want, report.Carrier(int64(len(data))), "%s to %s", mode, network)
		}
	}
}

func TestAutoWritesASmallFile(t *testing.T) {
	for size, want := range map[int]string{64<<10 - 1: userSpace, 64 << 10: sendfile} {
		file, data := writeRandom(t, size)
		assert.Equal(t, want, trace(t, "serve", "auto", "tcp", file).finish(t, data).Carrier(int64(size)))
	}
}

func TestPooledUsesItsBufferAndMmapNone(t *testing.T) {
	file, data := writeRandom(t, 8<<20)
	reads := func(mode string) observe.Usage { return trace(t, "serve", mode, "tcp", file).finish(t, data)["read"] }
	assert.Less(t, reads("pooled").Calls, len(data)/(64<<10))
	assert.Less(t, reads("mmap").Bytes, int64(len(data)/2))
}

func TestStalledTransferParks(t *testing.T) {
	file, data := writeRandom(t, 16<<20)
	for _, c := range carriers {
		t.Run(c.command+"-"+c.mode, func(t *testing.T) {
			t.Parallel()
			z := trace(t, c.command, c.mode, "unix", file)
			body := bufio.NewReader(z.body)
			_, err := body.Peek(1)
			require.NoError(t, err)
			z.body = body

			last := -1
			require.Eventually(t, func() (quiet bool) {
				calls := z.Report().Calls()
				quiet, last = calls == last, calls
				return quiet
			}, 30*time.Second, 50*time.Millisecond, "it never stops making system calls")
			z.finish(t, data)
		})
	}
}
