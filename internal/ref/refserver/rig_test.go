package refserver

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience bounds every wait for something that should happen.
const patience = 30 * time.Second

// A variant is one server in one mode on one network.
type variant struct {
	command string
	mode    Mode
	network string
}

func (v variant) String() string { return fmt.Sprintf("%s-%s-%s", v.command, v.mode, v.network) }

func variants(commands ...string) []variant {
	modes := map[string][]Mode{"serve": FileModes, "http": HTTPModes, "proxy": ProxyModes}
	var all []variant
	for _, command := range commands {
		for _, mode := range modes[command] {
			if mode.Check() == nil {
				all = append(all, variant{command, mode, "tcp"}, variant{command, mode, "unix"})
			}
		}
	}
	return all
}

var allVariants = variants("serve", "http", "proxy")

// together runs test on all the variants at once. It suits tests that mostly
// wait, which t.Parallel would still run only a few at a time.
func together(t *testing.T, variants []variant, test func(*testing.T, variant)) {
	var running sync.WaitGroup
	for _, v := range variants {
		running.Go(func() { t.Run(v.String(), func(t *testing.T) { test(t, v) }) })
	}
	running.Wait()
}

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func writeFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o666))
	return path
}

func listen(t *testing.T, network string) net.Listener {
	address := "127.0.0.1:0"
	if network == "unix" {
		dir, err := os.MkdirTemp("", "zc") // t.TempDir is too long for a socket's name
		require.NoError(t, err)
		t.Cleanup(func() { os.RemoveAll(dir) })
		address = filepath.Join(dir, "s")
	}
	ln, err := net.Listen(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { ln.Close() })
	return ln
}

// hookListener lets a test see each connection before the server does.
type hookListener struct {
	net.Listener
	hook func(net.Conn)
}

func (ln hookListener) Accept() (net.Conn, error) {
	conn, err := ln.Listener.Accept()
	if err == nil {
		ln.hook(conn)
	}
	return conn, err
}

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// A rig is a running variant.
type rig struct {
	variant
	addr     Addr
	log      syncBuffer
	stop     context.CancelFunc
	stopped  chan struct{}
	accepted chan net.Conn // the server's side of the first connection
}

// start serves the file at path, or for a proxy relays a server that does.
// Socket buffers are small, so that a file of a few MiB is sure to fill them.
func start(t *testing.T, v variant, path string, opts Options) *rig {
	r := &rig{variant: v, accepted: make(chan net.Conn, 1)}
	opts.Log = log.New(&r.log, "", 0)
	var srv Server
	var err error
	switch v.command {
	case "serve":
		srv, err = NewFile(v.mode, path, opts)
	case "http":
		srv, err = NewHTTP(v.mode, filepath.Dir(path), opts)
	case "proxy":
		srv, err = NewProxy(v.mode, start(t, variant{"serve", Raw, "tcp"}, path, Options{}).addr, opts)
	}
	require.NoError(t, err)
	r.serve(t, srv, hookListener{listen(t, v.network), func(conn net.Conn) {
		assert.NoError(t, conn.(interface{ SetWriteBuffer(int) error }).SetWriteBuffer(128<<10))
		select {
		case r.accepted <- conn:
		default:
		}
	}})
	return r
}

func (r *rig) serve(t *testing.T, srv Server, ln net.Listener) {
	var ctx context.Context
	ctx, r.stop = context.WithCancel(t.Context())
	r.addr, r.stopped = AddrOf(ln), make(chan struct{})
	go func() {
		defer close(r.stopped)
		assert.NoError(t, srv.Serve(ctx, ln))
	}()
	t.Cleanup(func() { r.waitStopped(t) })
}

func (r *rig) waitStopped(t *testing.T) {
	select {
	case <-r.stopped:
	case <-time.After(patience):
		t.Fatal("Serve did not return")
	}
}

func (r *rig) waitForLog(t *testing.T, text string) {
	t.Helper()
	assert.EventuallyWithT(t, func(t *assert.CollectT) { assert.Contains(t, r.log.String(), text) }, patience, time.Millisecond)
}

func (r *rig) dial() (net.Conn, error) {
	conn, err := net.Dial(r.addr.Network, r.addr.Address)
	// Some systems refuse a client when the backlog is full, where TCP would wait.
	for tries := 0; err != nil && runtime.GOOS != "linux" && tries < 50; tries++ {
		time.Sleep(20 * time.Millisecond)
		conn, err = net.Dial(r.addr.Network, r.addr.Address)
	}
	if err != nil {
		return nil, err
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetReadBuffer(256 << 10)
	}
	return conn, conn.SetDeadline(time.Now().Add(patience))
}

// ask does what the variant needs to make it send the file on conn.
func (r *rig) ask(conn net.Conn) (io.Reader, error) {
	switch {
	case r.mode == TLS:
		return tls.Client(conn, &tls.Config{InsecureSkipVerify: true}), nil
	case r.command == "http":
		fmt.Fprint(conn, "GET /file HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
		resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			return nil, err
		}
		return resp.Body, nil
	}
	return conn, nil
}

// begin returns a transfer that is under way: its first byte has arrived.
func (r *rig) begin(t *testing.T) (net.Conn, io.Reader) {
	conn, err := r.dial()
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	body, err := r.ask(conn)
	require.NoError(t, err)
	buffered := bufio.NewReader(body)
	_, err = buffered.Peek(1)
	require.NoError(t, err)
	return conn, buffered
}

// fetch makes a whole transfer, and reports how it differs from want.
func (r *rig) fetch(want []byte) error {
	conn, err := r.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	body, err := r.ask(conn)
	if err != nil {
		return err
	}
	return compare(body, want, 0)
}

// compare reads all of body, with a pause after each 64 KiB.
func compare(body io.Reader, want []byte, pause time.Duration) error {
	buf := make([]byte, 64<<10)
	for rest := want; len(rest) > 0; rest = rest[len(buf):] {
		buf = buf[:min(len(buf), len(rest))]
		if _, err := io.ReadFull(body, buf); err != nil {
			return fmt.Errorf("after byte %d: %w", len(want)-len(rest), err)
		}
		if !bytes.HasPrefix(rest, buf) {
			return fmt.Errorf("wrong bytes after byte %d", len(want)-len(rest))
		}
		time.Sleep(pause)
	}
	if n, err := body.Read(buf[:1]); n > 0 || err != io.EOF {
		return fmt.Errorf("at the end, read %d more bytes and got %w", n, err)
	}
	return nil
}
