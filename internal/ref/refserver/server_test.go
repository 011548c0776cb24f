package refserver

import (
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// large is more than the rig's socket buffers and a proxy's pipe can hold.
var large = randomBytes(6<<20 + 123)

func TestRightBytes(t *testing.T) {
	for _, size := range []int{0, 1, 4 << 10, smallFile - 1, smallFile, len(large)} {
		path := writeFile(t, large[:size])
		together(t, allVariants, func(t *testing.T, v variant) {
			assert.NoError(t, start(t, v, path, Options{}).fetch(large[:size]), "%d bytes", size)
		})
	}
}

func Test500ClientsAtOnce(t *testing.T) {
	want := large[:100<<10]
	path := writeFile(t, want)
	for _, v := range allVariants {
		if v.network != "tcp" {
			continue
		}
		t.Run(v.String(), func(t *testing.T) {
			r := start(t, v, path, Options{})
			conns := make([]net.Conn, 500)
			for i := range conns {
				var err error
				conns[i], err = r.dial()
				require.NoError(t, err)
			}
			var clients sync.WaitGroup
			for _, conn := range conns {
				clients.Go(func() {
					defer conn.Close()
					if body, err := r.ask(conn); assert.NoError(t, err) {
						assert.NoError(t, compare(body, want, 0))
					}
				})
			}
			clients.Wait()
		})
	}
}

func TestSlowClientOutlastsTheTimeout(t *testing.T) {
	path := writeFile(t, large)
	together(t, allVariants, func(t *testing.T, v variant) {
		_, body := start(t, v, path, Options{Timeout: time.Second}).begin(t)
		assert.NoError(t, compare(body, large, 20*time.Millisecond)) // two seconds in all
	})
}

func TestClientThatNeverReadsIsDropped(t *testing.T) {
	path := writeFile(t, large)
	together(t, allVariants, func(t *testing.T, v variant) {
		if v.command == "http" && v.network == "tcp" && runtime.GOOS != "linux" {
			t.Skip("needs TCP_USER_TIMEOUT")
		}
		r := start(t, v, path, Options{Timeout: 500 * time.Millisecond})
		r.begin(t)
		serverSide := <-r.accepted
		require.Eventually(t, func() bool {
			return errors.Is(serverSide.SetReadDeadline(time.Time{}), net.ErrClosed)
		}, patience, 20*time.Millisecond)
		assert.NoError(t, r.fetch(large))
	})
}

func TestFileCutShort(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file cannot be cut while it is being sent")
	}
	// Behind what has been sent, ahead of it, and within the last page.
	for _, size := range []int{100, 5 << 20, len(large) - 1} {
		together(t, variants("serve", "http"), func(t *testing.T, v variant) {
			path := writeFile(t, large)
			r := start(t, v, path, Options{})
			_, body := r.begin(t)
			require.NoError(t, os.Truncate(path, int64(size)))

			_, err := io.Copy(io.Discard, body)
			assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
			if v.network == "tcp" || v.command == "http" {
				assert.Error(t, err, "the client took a part for the whole")
			}
			r.waitForLog(t, errCutShort.Error())
			assert.NoError(t, r.fetch(large[:size]))
		})
	}
}

func TestFileThatGoesAndComesBack(t *testing.T) {
	path := writeFile(t, large[:10])
	r := start(t, variant{"serve", Raw, "tcp"}, path, Options{})
	require.NoError(t, os.Remove(path))
	assert.Error(t, r.fetch(nil), "the client took it for an empty file")
	r.waitForLog(t, path)
	require.NoError(t, os.WriteFile(path, large[:20], 0o666))
	assert.NoError(t, r.fetch(large[:20]))
}

func TestClientThatTalksGetsTheWholeFile(t *testing.T) {
	conn, body := start(t, variant{"serve", Raw, "tcp"}, writeFile(t, large), Options{}).begin(t)
	_, err := io.WriteString(conn, "hello\n")
	require.NoError(t, err)
	assert.NoError(t, compare(body, large, time.Millisecond))
}

func TestStopLetsTransfersFinish(t *testing.T) {
	path := writeFile(t, large)
	together(t, allVariants, func(t *testing.T, v variant) {
		r := start(t, v, path, Options{Grace: time.Hour})
		conn, body := r.begin(t)
		r.stop()
		require.Eventually(t, func() bool {
			late, err := net.Dial(r.addr.Network, r.addr.Address)
			if err == nil {
				late.Close()
			}
			return err != nil
		}, patience, time.Millisecond, "still listening")
		assert.NoError(t, compare(body, large, 0))
		conn.Close()
		r.waitStopped(t)
	})
}

func TestStopCutsOffAfterTheGrace(t *testing.T) {
	path := writeFile(t, large)
	together(t, allVariants, func(t *testing.T, v variant) {
		r := start(t, v, path, Options{Timeout: time.Hour, Grace: 50 * time.Millisecond})
		_, body := r.begin(t)
		r.stop()
		r.waitStopped(t)
		n, err := io.Copy(io.Discard, body)
		assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
		assert.Less(t, int(n), len(large))
	})
}

// exhaustedListener fails its first Accept as if out of descriptors.
type exhaustedListener struct {
	net.Listener
	failed bool
}

func (ln *exhaustedListener) Accept() (net.Conn, error) {
	if !ln.failed {
		ln.failed = true
		return nil, syscall.EMFILE
	}
	return ln.Listener.Accept()
}

func TestAcceptErrorIsSurvived(t *testing.T) {
	srv, err := NewFile(Raw, writeFile(t, large[:10]), Options{})
	require.NoError(t, err)
	var r rig
	r.serve(t, srv, &exhaustedListener{Listener: listen(t, "tcp")})
	assert.NoError(t, r.fetch(large[:10]))
}

func TestMemoryDoesNotGrowWithTheFile(t *testing.T) {
	zeros := make([]byte, 32<<20)
	path := writeFile(t, zeros)
	for _, v := range allVariants {
		t.Run(v.String(), func(t *testing.T) {
			r := start(t, v, path, Options{})
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			require.NoError(t, r.fetch(zeros))
			runtime.ReadMemStats(&after)
			// Room for the race detector, under which sync.Pool drops buffers.
			assert.Less(t, int(after.TotalAlloc-before.TotalAlloc), len(zeros)/2)
		})
	}
}

func TestCountedModesLogTheCount(t *testing.T) {
	path := writeFile(t, large[:123456])
	together(t, allVariants, func(t *testing.T, v variant) {
		if v.mode == Counted || v.mode == Metered || v.mode == ZeroCopy {
			r := start(t, v, path, Options{})
			require.NoError(t, r.fetch(large[:123456]))
			r.waitForLog(t, " 123456")
		}
	})
}

func TestParseAddr(t *testing.T) {
	for text, want := range map[string]Addr{
		":80":          {"tcp", "127.0.0.1:80"},
		"0.0.0.0:80":   {"tcp", "0.0.0.0:80"},
		"[::1]:0":      {"tcp", "[::1]:0"},
		"unix:a/b:c.s": {"unix", "a/b:c.s"},
	} {
		got, err := ParseAddr(text)
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "80", "localhost", "localhost:", ":65536", "unix:", "::1:80"} {
		_, err := ParseAddr(text)
		assert.ErrorContains(t, err, "bad address", text)
	}
}
