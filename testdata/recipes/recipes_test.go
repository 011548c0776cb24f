package recipes

// A subtest whose name starts with a system call, or with "none", is held to that by the observer.

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

func TestStreams(t *testing.T) {
	size := int64(len(payload))
	t.Run("sendfile,forwarding", func(t *testing.T) {
		conn, finish := sink(t)
		c := &counter{w: conn}
		must(io.Copy(c, payloadFile(t)))
		sameBytes(t, finish(), payload)
		equal(t, "count", c.n, size)
	})
	t.Run("splice,loop", func(t *testing.T) {
		conn, finish := sink(t)
		var total int64
		must(0, pump(conn, source(t), func(n int64) { total += n }))
		sameBytes(t, finish(), payload)
		equal(t, "progress", total, size)
	})
	t.Run("splice,prefix", func(t *testing.T) {
		src := source(t)
		c := &sniffed{src, bufio.NewReaderSize(src, 32<<10)}
		must(c.r.Peek(32 << 10))
		conn, finish := sink(t)
		must(zerocopy.Copy(conn, c))
		sameBytes(t, finish(), payload)
	})
	t.Run("sendfile,section", func(t *testing.T) {
		shared := payloadFile(t)
		conn, finish := sink(t)
		must(sendSection(conn, shared, 10, size-20))
		sameBytes(t, finish(), payload[10:size-10])
		equal(t, "offset", must(shared.Seek(0, io.SeekCurrent)), 0)
	})
	t.Run("none,replaced", func(t *testing.T) {
		shared := payloadFile(t)
		must(0, errors.Join(os.Remove(shared.Name()), os.WriteFile(shared.Name(), make([]byte, size), 0o600)))
		conn, finish := sink(t)
		must(sendSection(conn, shared, 10, size-20))
		sameBytes(t, finish(), payload[10:size-10])
	})
	t.Run("sendfile,limits", func(t *testing.T) {
		budget := &io.LimitedReader{R: payloadFile(t), N: size - 10}
		conn, finish := sink(t)
		must(zerocopy.CopyN(conn, budget, size-30))
		equal(t, "left", budget.N, 20)
		_, err := zerocopy.CopyN(conn, budget, 30)
		equal(t, "error", err, io.EOF)
		sameBytes(t, finish(), payload[:size-10])
	})
	t.Run("sendfile,quota", func(t *testing.T) {
		conn, finish := sink(t)
		q := &quota{conn, size - 10}
		n, err := io.Copy(q, payloadFile(t))
		equal(t, "error", err, errQuota)
		equal(t, "left", q.left, size-10-n)
		sameBytes(t, finish(), payload[:min(n, size-10)])
	})
	t.Run("splice,idle", func(t *testing.T) {
		near, far := connect(t)
		dst, peer := connect(t)
		src, done := &metered{Conn: near, idle: time.Minute}, make(chan error)
		go func() {
			_, err := relay(dst, src)
			done <- err
		}()
		go far.Write(payload)
		got := make([]byte, size)
		must(io.ReadFull(peer, got))
		sameBytes(t, got, payload)
		for i := range int64(3) { // a slow client is counted, and so renews its deadline, at each message
			must(far.Write(payload[:10]))
			must(io.ReadFull(peer, got[:10]))
			equal(t, "count", src.in.Load(), size+10*(i+1))
		}
		far.Close()
		equal(t, "error", <-done, nil)
	})
	t.Run("none,silent", func(t *testing.T) {
		near, _ := connect(t)
		dst, _ := connect(t)
		_, err := relay(dst, &metered{Conn: near, idle: time.Millisecond})
		equal(t, "it is a timeout", errors.Is(err, os.ErrDeadlineExceeded), true)
	})
}

func TestHTTP(t *testing.T) {
	replyWith := func(t *testing.T, f *os.File) response {
		return get(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { equal(t, "error", reply(w, f), nil) }), "/")
	}
	t.Run("sendfile,length", func(t *testing.T) {
		f := payloadFile(t)
		must(f.Seek(10, io.SeekStart))
		sameBytes(t, replyWith(t, f).body, payload[10:])
	})
	t.Run("none,no_length", func(t *testing.T) {
		r, w, _ := os.Pipe()
		go func() {
			w.Write(payload)
			w.Close()
		}()
		sameBytes(t, replyWith(t, r).body, payload)
		sameBytes(t, replyWith(t, must(os.Open("/proc/version"))).body, must(os.ReadFile("/proc/version")))
	})
	t.Run("sendfile,upload", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			sameBytes(t, must(io.ReadAll(r.Body)), payload)
			equal(t, "length", r.ContentLength, int64(len(payload)))
		}))
		defer server.Close()
		must(upload(server.URL, payloadFile(t).Name())).Body.Close()
	})
	t.Run("sendfile,round", func(t *testing.T) {
		sameBytes(t, get(t, newHandler(filepath.Dir(payloadFile(t).Name())), "/downloads/payload.txt").body, payload)
	})
	t.Run("sendfile,fs", func(t *testing.T) {
		files := os.DirFS(filepath.Dir(payloadFile(t).Name()))
		ask := func(serve func(http.ResponseWriter, *http.Request, fs.FS, string), name, path string, header []string) response {
			got := get(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, files, name) }), path, header...)
			got.Header.Del("Date")
			return got
		}
		for _, name := range []string{"payload.txt", "/payload.txt", "missing", "."} {
			for _, path := range []string{"/a", "/a/", "/index.html", "/../a"} {
				for _, header := range [][]string{nil, {"Range", "bytes=5-9"}, {"If-None-Match", "*"}} {
					want, got := ask(http.ServeFileFS, name, path, header), ask(serveFrom, name, path, header)
					if got.Status != want.Status || !reflect.DeepEqual(got.Header, want.Header) {
						t.Errorf("%s at %s: got %s %v, want %s %v", name, path, got.Status, got.Header, want.Status, want.Header)
					}
					sameBytes(t, got.body, want.body)
				}
			}
		}
	})
}
