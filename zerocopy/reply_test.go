//go:build linux

package zerocopy_test

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

type recorder struct {
	http.ResponseWriter
	tally
}

func (r *recorder) Write(p []byte) (int, error) { return r.call(r.ResponseWriter.Write, p) }
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *recorder) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	return r, r.ResponseWriter, r.ask()
}

// An exchange is one request, and the handler's ways to answer it: with this package or without.
type exchange struct {
	w    *recorder
	r    *http.Request
	file *os.File
	copy copyFunc
	wrap func(http.ResponseWriter) http.ResponseWriter
}

func (e exchange) declare(length int) { e.w.Header().Set("Content-Length", strconv.Itoa(length)) }

func (e exchange) serve() (int64, error) {
	http.ServeContent(e.wrap(e.w), e.r, "a.bin", time.Time{}, e.file)
	return 0, nil
}

func withLength(length int) func(exchange) (int64, error) {
	return func(e exchange) (int64, error) {
		e.declare(length)
		return e.copy(e.w, e.file)
	}
}

// countAtSource leaves the reply bare, so that io.Copy would use its ReadFrom.
func countAtSource(length int) func(exchange) (int64, error) {
	return func(e exchange) (int64, error) {
		e.declare(length)
		src := &countedReader{r: e.file}
		src.onAsk = func() {
			if src.copied.Load() == 0 {
				panic("asked before a Read")
			}
		}
		src.onMoved = func(n int64) { e.w.moved.Add(n); e.w.copied.Add(-n) }
		n, err := e.copy(e.w.ResponseWriter, src)
		e.w.copied.Add(src.total())
		return n, err
	}
}

// resized changes the file's size once a part of it has gone.
func resized(size int) func(exchange) (int64, error) {
	return func(e exchange) (int64, error) {
		e.w.beforeCall = func() error {
			if e.w.total() == 0 {
				return nil
			}
			return os.Truncate(e.file.Name(), int64(size))
		}
		e.w.onMoved = func(int64) { _ = e.w.beforeCall() }
		return withLength(fileSize)(e)
	}
}

type wrappedListener struct{ net.Listener }

func (l wrappedListener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return struct{ *net.TCPConn }{c.(*net.TCPConn)}, nil
}

const fileSize = mib + 77

var replies = []struct {
	name, request, server string
	answer                func(exchange) (int64, error)
	kernel                bool
}{
	{name: "ServeContent", answer: exchange.serve, kernel: true},
	{name: "a range", request: "GET / HTTP/1.1\r\nRange: bytes=1000-900000", answer: exchange.serve, kernel: true},
	{name: "two ranges", request: "GET / HTTP/1.1\r\nRange: bytes=0-300000,400000-900000", answer: exchange.serve},
	{name: "HTTP/1.0", request: "GET / HTTP/1.0", answer: exchange.serve, kernel: true},
	{name: "Copy", answer: withLength(fileSize), kernel: true},
	{name: "HEAD", request: "HEAD / HTTP/1.1", answer: withLength(fileSize)},
	{name: "too short a length", answer: withLength(fileSize - 100*kib)},
	{name: "too long a length", answer: withLength(fileSize + 1)},
	{name: "a file that grows", answer: resized(2 * fileSize), kernel: true},
	{name: "a file that shrinks", answer: resized(fileSize - 100*kib), kernel: true},
	{name: "a counted file", answer: countAtSource(fileSize), kernel: true},
	{name: "a counted file that is too long", answer: countAtSource(fileSize - 100*kib)},
	{name: "a counted file that is too short", answer: countAtSource(fileSize + 1)},
	{name: "TLS", server: "tls", answer: exchange.serve},
	{name: "a wrapped listener", server: "wrapped", answer: exchange.serve},
	{name: "no length", answer: func(e exchange) (int64, error) { return e.copy(e.w, e.file) }},
	{name: "no body allowed", answer: func(e exchange) (int64, error) {
		e.declare(fileSize)
		e.w.WriteHeader(http.StatusNotModified)
		return e.copy(e.w, e.file)
	}},
	{name: "a body that was begun", kernel: true, answer: func(e exchange) (int64, error) {
		e.declare(5 + fileSize)
		_, _ = io.WriteString(e.w, "hello")
		return e.copy(e.w, e.file)
	}},
	{name: "io.Copy to a Reply", kernel: true, answer: func(e exchange) (int64, error) {
		e.declare(fileSize)
		return io.Copy(e.wrap(e.w), e.file)
	}},
}

var boundary = regexp.MustCompile(`boundary=(\w+)`)

// steady takes out of a reply what differs each time.
func steady(wire []byte) []byte {
	if found := boundary.FindSubmatch(wire[:min(len(wire), kib)]); found != nil {
		return bytes.ReplaceAll(wire, found[1], nil)
	}
	return wire
}

// TestSameReplyOnTheWire also asks for a second reply, which shows whether the connection was kept.
func TestSameReplyOnTheWire(t *testing.T) {
	t.Setenv("GODEBUG", "httpservecontentmaxranges=0") // Go 1.27 allows an older module just one
	for _, c := range replies {
		t.Run(c.name, func(t *testing.T) {
			run := func(copyAll copyFunc, wrap func(http.ResponseWriter) http.ResponseWriter) (wire []byte, result string, rec *recorder) {
				file, rec, done := fileOf(t, payload[:fileSize]), new(recorder), make(chan string, 1)
				conn := dial(t, c.server, func(w http.ResponseWriter, r *http.Request) {
					w.Header()["Date"] = nil
					if r.URL.Path == "/" {
						rec.ResponseWriter = w
						rec.onAsk = func() { equal(t, "a Write came first", rec.copied.Load() > 0, true) }
						n, err := c.answer(exchange{rec, r, file, copyAll, wrap})
						done <- fmt.Sprint(n, shape(err), rec.total())
					}
				})
				request := c.request
				if request == "" {
					request = "GET / HTTP/1.1"
				}
				must(io.WriteString(conn, request+"\r\nHost: a\r\n\r\nGET /next HTTP/1.0\r\n\r\n"))
				return steady(drain(conn)), <-done, rec
			}
			want, wantResult, _ := run(io.Copy, func(w http.ResponseWriter) http.ResponseWriter { return w })
			got, result, rec := run(zerocopy.Copy, zerocopy.Reply)
			sameBytes(t, got, want)
			equal(t, "result, error and count", result, wantResult)
			usedKernel(t, &rec.tally, c.kernel)
		})
	}
}

// dial starts a server of the given kind, "", "tls" or "wrapped", and connects to it.
func dial(t *testing.T, kind string, handler http.HandlerFunc) net.Conn {
	s := httptest.NewUnstartedServer(handler)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	conn := must(net.Dial("tcp", s.Listener.Addr().String()))
	t.Cleanup(func() { conn.Close() })
	check(conn.SetDeadline(time.Now().Add(patience)))
	switch kind {
	case "tls":
		s.StartTLS()
		config := s.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
		config.ServerName = "127.0.0.1"
		return tls.Client(conn, config)
	case "wrapped":
		s.Listener = wrappedListener{s.Listener}
	}
	s.Start()
	return conn
}

// net/http's ReadFrom would wait for the client, and no one would renew or heed the deadline meanwhile.
func TestAStalledClientIsDroppedInWrite(t *testing.T) {
	file := open(t, filepath.Join(t.TempDir(), "sparse"), os.O_RDWR|os.O_CREATE)
	const size = 1 << 30
	check(file.Truncate(size))
	src, done := open(t, file.Name(), os.O_RDONLY), make(chan int64)
	conn := dial(t, "", func(w http.ResponseWriter, _ *http.Request) {
		rec := &recorder{ResponseWriter: w}
		checkIdle := watchIdleness(t, &rec.tally)
		mark := rec.beforeCall
		rec.beforeCall = func() error {
			return errors.Join(mark(), http.NewResponseController(zerocopy.Reply(rec)).SetWriteDeadline(time.Now().Add(timeout)))
		}
		rec.Header().Set("Content-Length", strconv.Itoa(size))
		n, err := zerocopy.Copy(rec, src)
		checkIdle()
		equal(t, "it is a timeout", errors.Is(err, os.ErrDeadlineExceeded), true)
		equal(t, "count", rec.total(), n)
		done <- n
	})
	must(io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n"))
	if n := <-done; n == size {
		t.Error("the client took the whole file")
	}
}

func TestHandler(t *testing.T) {
	file, rec, done := fileOf(t, payload), new(recorder), make(chan bool, 1)
	files := zerocopy.Handler(http.FileServer(http.Dir(filepath.Dir(file.Name()))))
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rec.ResponseWriter = w
		files.ServeHTTP(rec, r)
		done <- true
	}))
	defer s.Close()
	reply := must(s.Client().Get(s.URL + "/" + filepath.Base(file.Name())))
	defer reply.Body.Close()
	sameBytes(t, drain(reply.Body), payload)
	<-done
	equal(t, "count", rec.total(), int64(len(payload)))
	usedKernel(t, &rec.tally, true)
}
