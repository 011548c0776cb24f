package misuse

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Each test runs a function that zcvet reports, and fails unless it does the harm that the finding names.

const size = 1 << 20

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func file(t *testing.T, size int64) *os.File {
	f := must(os.CreateTemp(t.TempDir(), ""))
	t.Cleanup(func() { f.Close() })
	if err := f.Truncate(size); err != nil {
		t.Fatal(err)
	}
	return f
}

func fd(f *os.File) int { return int(f.Fd()) }

func pair(t *testing.T) (near, far *net.TCPConn) {
	ln := must(net.Listen("tcp", "127.0.0.1:0"))
	defer ln.Close()
	near, far = must(net.Dial("tcp", ln.Addr().String())).(*net.TCPConn), must(ln.Accept()).(*net.TCPConn)
	t.Cleanup(func() { far.Close(); near.Close() })
	return near, far
}

func expect(t *testing.T, ok bool, got ...any) {
	t.Helper()
	if !ok {
		t.Error(got...)
	}
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func TestShortCountLosesBytes(t *testing.T) {
	r, w, _ := os.Pipe()
	err := OneCall(fd(w), fd(file(t, size)), size)
	w.Close()
	got := len(must(io.ReadAll(r)))
	expect(t, err == nil && got < size, err, got)
}

func TestZeroNeverEnds(t *testing.T) {
	zeros := 0
	expect(t, panics(func() {
		_ = NeverEnds(fd(file(t, 0)), fd(file(t, size)), size+1, func(n int) {
			if zeros += 1 - min(n, 1); zeros == 1000 {
				panic("enough")
			}
		})
	}), zeros)
}

func TestOffsetSkipsHalf(t *testing.T) {
	out := file(t, 0)
	err := MovesTwice(fd(out), fd(file(t, size)), size)
	got := must(out.Stat()).Size()
	expect(t, err == nil && got == size/2, err, got)
}

func TestRetrySpins(t *testing.T) {
	near, far := pair(t)
	retries := 0
	time.AfterFunc(500*time.Millisecond, func() { far.Close() })
	Spins(near, fd(file(t, 1<<30)), &retries)
	expect(t, retries > 100, retries)
}

func TestFullSocketBreaksOff(t *testing.T) {
	near, _ := pair(t)
	err := GivesUp(near, fd(file(t, 1<<30)))
	expect(t, errors.Is(err, syscall.EAGAIN), err)
}

func TestNoFallbackFails(t *testing.T) {
	err := NoFallback(file(t, 0), "/proc/self/status")
	if err == nil {
		t.Skip("Linux 5.3 to 5.18 copies between any file systems")
	}
	expect(t, errors.Is(err, syscall.EXDEV), err)
}

func TestDeadlineStopsWorking(t *testing.T) {
	near, far := pair(t)
	Blocks(near)
	time.AfterFunc(time.Second, func() { far.Close() })
	_ = near.SetReadDeadline(time.Now().Add(300 * time.Millisecond))
	_, err := near.Read(make([]byte, 1))
	expect(t, err == io.EOF, err)
}

func TestEmptyBufferPanics(t *testing.T) {
	expect(t, panics(func() { Empty(io.Discard, strings.NewReader("")) }))
}

func TestEmptyPooledBufferPanics(t *testing.T) {
	expect(t, panics(func() { EmptyFromPool(io.Discard, strings.NewReader("")) }))
}

func TestBufferIsDropped(t *testing.T) {
	got := Dropped(file(t, size).Name())
	expect(t, got == 32<<10, got)
}

func TestOverwriteChangesWhatWasSent(t *testing.T) {
	batches := [][]byte{bytes.Repeat([]byte("a"), 4096), bytes.Repeat([]byte("b"), 4096)}
	intact := func(send func(*net.TCPConn, string, [][]byte)) bool {
		near, far := pair(t)
		send(near, t.TempDir(), batches)
		near.Close()
		return bytes.Equal(must(io.ReadAll(far)), bytes.Join(batches, nil))
	}
	expect(t, !intact(Overwrites), "the bytes arrived intact")
	expect(t, intact(Truncates), "truncating did not help")
}

func TestReadAllHoldsTheFile(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := ReadsWhole(file(t, size).Name(), filepath.Join(t.TempDir(), "copy"))
	runtime.ReadMemStats(&after)
	expect(t, err == nil && after.TotalAlloc-before.TotalAlloc >= size, err)
}

func TestHijackLosesBytes(t *testing.T) {
	relayed := func(tunnel func(http.ResponseWriter, io.Writer)) string {
		got := make(chan string)
		srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			var b strings.Builder
			tunnel(w, &b)
			got <- b.String()
		}))
		defer srv.Close()
		conn := must(net.Dial("tcp", srv.Listener.Addr().String())).(*net.TCPConn)
		defer conn.Close()
		must(io.WriteString(conn, "GET / HTTP/1.1\r\nHost: a\r\n\r\nearly"))
		_ = conn.CloseWrite()
		return <-got
	}
	expect(t, relayed(DropsReadAhead) == "", "nothing was lost")
	expect(t, relayed(DrainsReadAhead) == "early", "draining did not help")
}
