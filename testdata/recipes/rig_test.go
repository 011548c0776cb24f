package recipes

import (
	"bytes"
	"io"
	"math/rand"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

var payload = func() []byte {
	b := make([]byte, 4<<20)
	rand.New(rand.NewSource(1)).Read(b)
	return b
}()

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func sameBytes(t *testing.T, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("got %d bytes that are not the %d wanted", len(got), len(want))
	}
}

func payloadFile(t *testing.T) *os.File {
	name := filepath.Join(t.TempDir(), "payload.txt")
	must(0, os.WriteFile(name, payload, 0o600))
	f := must(os.Open(name))
	t.Cleanup(func() { f.Close() })
	return f
}

func connect(t *testing.T) (near, far net.Conn) {
	ln := must(net.Listen("tcp", "127.0.0.1:0"))
	defer ln.Close()
	near, far = must(net.Dial("tcp", ln.Addr().String())), must(ln.Accept())
	t.Cleanup(func() { near.Close(); far.Close() })
	return near, far
}

// source returns a connection that gives the payload.
func source(t *testing.T) net.Conn {
	near, far := connect(t)
	go func() {
		far.Write(payload)
		far.Close()
	}()
	return near
}

// sink returns a connection, and a function that closes it and returns all that it was given.
func sink(t *testing.T) (net.Conn, func() []byte) {
	near, far := connect(t)
	got := make(chan []byte, 1)
	go func() {
		all, _ := io.ReadAll(far)
		got <- all
	}()
	return near, func() []byte {
		near.Close()
		return <-got
	}
}

type response struct {
	*http.Response
	body []byte
}

// get makes a request with the given header keys and values, and waits for the handler to return.
// It follows no redirect. Unless Accept-Encoding is set, it asks for gzip and undoes it.
func get(t *testing.T, h http.Handler, path string, header ...string) response {
	server := httptest.NewServer(h)
	defer server.Close()
	req := must(http.NewRequest(http.MethodGet, server.URL+path, nil))
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	reply := must(server.Client().Transport.RoundTrip(req))
	defer reply.Body.Close()
	return response{reply, must(io.ReadAll(reply.Body))}
}
