package recipes

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/trace"
	"testing"
	"time"
)

// requireKernelCopy fails the test unless the process calls sendfile, splice or copy_file_range while f runs.
func requireKernelCopy(t testing.TB, f func()) {
	t.Helper()
	if runtime.GOOS != "linux" || trace.IsEnabled() {
		t.Skip("needs Linux, and the execution tracer to itself")
	}
	var events bytes.Buffer // they name the functions that make each system call
	if err := trace.Start(&events); err != nil {
		t.Fatal(err)
	}
	func() {
		defer trace.Stop()
		f()
	}()
	calls := regexp.MustCompile(`syscall\.(Sendfile|Splice)|unix\.CopyFileRange|zerocopy\.copyFileRange`)
	if !calls.Match(events.Bytes()) {
		t.Error("the bytes were copied in user space")
	}
}

func TestDownloadUsesSendfile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "big.bin"), make([]byte, 4<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(newHandler(dir)) // yours, with all its middleware
	defer server.Close()
	requireKernelCopy(t, func() {
		reply, err := server.Client().Get(server.URL + "/downloads/big.bin")
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		if n, err := io.Copy(io.Discard, reply.Body); n != 4<<20 || err != nil {
			t.Fatal(reply.Status, n, err)
		}
	})
}

func newHandler(dir string) http.Handler {
	return routeRound(http.NotFoundHandler(), http.StripPrefix("/downloads", http.FileServer(http.Dir(dir))), hide)
}

// hide is middleware that costs sendfile.
func hide(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(struct{ http.ResponseWriter }{w}, r)
	})
}

// A verdict records whether the guard fails its test.
type verdict struct {
	testing.TB
	failed bool
}

func (v *verdict) Error(...any) { v.failed = true }

// TestGuard has a subtest for each copy, whose name starts with the call that it makes.
func TestGuard(t *testing.T) {
	serve := func(middleware func(http.Handler) http.Handler) func(*testing.T) {
		return func(t *testing.T) {
			name := payloadFile(t).Name()
			got := get(t, middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, name) })), "/")
			sameBytes(t, got.body, payload)
		}
	}
	relayBy := func(copyAll func(dst, src net.Conn) (int64, error)) func(*testing.T) {
		return func(t *testing.T) {
			dst, finish := sink(t)
			must(copyAll(dst, source(t)))
			sameBytes(t, finish(), payload)
		}
	}
	save := func(copyAll func(dst, src *os.File) error) func(*testing.T) {
		return func(t *testing.T) {
			dst := must(os.Create(filepath.Join(t.TempDir(), "out")))
			defer dst.Close()
			must(0, copyAll(dst, payloadFile(t)))
		}
	}
	for _, c := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"sendfile,bare", serve(func(h http.Handler) http.Handler { return h })},
		{"none,middleware", serve(hide)},
		{"splice,bare", relayBy(func(dst, src net.Conn) (int64, error) { return io.Copy(dst, src) })},
		{"none,relay", relayBy(func(dst, src net.Conn) (int64, error) { return io.Copy(dst, &metered{Conn: src, idle: time.Minute}) })},
		{"splice,zerocopy", relayBy(func(dst, src net.Conn) (int64, error) { return relay(dst, &metered{Conn: src, idle: time.Minute}) })},
		{"copy_file_range,bare", save(func(dst, src *os.File) error { _, err := io.Copy(dst, src); return err })},
		{"none,file", save(func(dst, src *os.File) error { _, err := io.Copy(dst, struct{ io.Reader }{src}); return err })},
		{"copy_file_range,zerocopy", save(func(dst, src *os.File) error { return pump(dst, src, func(int64) {}) })},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := &verdict{TB: t}
			requireKernelCopy(v, func() { c.run(t) })
			equal(t, "the guard fails", v.failed, c.name[:4] == "none")
		})
	}
}
