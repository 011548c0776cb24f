package profile

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/ref/refserver"
)

func TestReferenceServer(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "payload")
	require.NoError(t, os.WriteFile(path, make([]byte, 32<<20), 0o600))
	opts := refserver.Options{Log: log.New(io.Discard, "", 0)}
	start := func(t *testing.T, s refserver.Server, err error) net.Listener {
		require.NoError(t, err)
		ln, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		ctx, stop := context.WithCancel(context.Background())
		done := make(chan error)
		go func() { done <- s.Serve(ctx, ln) }()
		t.Cleanup(func() { stop(); assert.NoError(t, <-done) })
		return ln
	}

	for name, want := range map[string]string{
		"serve wrapped": "lost sendfile: a file, behind refserver.plainReader > a socket",
		"serve raw":     "kernel sendfile",
		"serve counted": "kernel sendfile",
		"serve tls":     "needed TLS encrypts the bytes",
		"http wrapped":  "lost sendfile: a file > a socket, behind *refserver.statusRecorder, http.ResponseWriter",
		"http raw":      "kernel sendfile",
		"http counted":  "kernel sendfile",
		"proxy wrapped": "lost splice: a socket, behind refserver.plainReader > a socket",
		"proxy raw":     "kernel splice",
		"proxy counted": "kernel splice",
	} {
		t.Run(name, func(t *testing.T) {
			command, modeName, _ := strings.Cut(name, " ")
			mode, file := refserver.Mode(modeName), ""
			var s refserver.Server
			var err error
			switch command {
			case "serve":
				s, err = refserver.NewFile(mode, path, opts)
			case "http":
				s, err = refserver.NewHTTP(mode, dir, opts)
			case "proxy":
				s, err = refserver.NewFile(refserver.Raw, path, opts)
				s, err = refserver.NewProxy(mode, refserver.AddrOf(start(t, s, err)), opts)
				file = "proxy.go" // not the upstream's copy
			}
			addr := start(t, s, err).Addr().String()

			var data bytes.Buffer
			require.NoError(t, pprof.StartCPUProfile(&data))
			for begin := cpuTime(t); cpuTime(t)-begin < 600*time.Millisecond; {
				download(t, addr, command == "http", mode == refserver.TLS)
			}
			pprof.StopCPUProfile()
			p, err := Parse(data.Bytes())
			require.NoError(t, err)
			r := p.Report(nil)
			var got []string
			for _, c := range r.Copies {
				if strings.Contains(c.Place.Func, "refserver.") && strings.HasSuffix(c.Place.File, file) {
					got = append(got, summary(c))
				}
			}
			require.NotEmpty(t, got)
			assert.Equal(t, want, got[0])
			assert.Equal(t, mode == refserver.Wrapped, len(r.Lost()) > 0)
		})
	}
}

func cpuTime(t *testing.T) time.Duration {
	var u syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

func download(t *testing.T, addr string, overHTTP, overTLS bool) {
	c, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	defer c.Close()
	if overTLS {
		c = tls.Client(c, &tls.Config{InsecureSkipVerify: true})
	}
	if overHTTP {
		req, err := http.NewRequest(http.MethodGet, "http://"+addr+"/payload", nil)
		require.NoError(t, err)
		req.Close = true
		require.NoError(t, req.Write(c))
	}
	n, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{c}, make([]byte, 1<<20))
	require.NoError(t, err)
	require.GreaterOrEqual(t, n, int64(32<<20))
}
