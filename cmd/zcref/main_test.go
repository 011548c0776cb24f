package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/ref/bench"
	"github.com/zcvet/zcvet/internal/ref/refserver"
)

// TestMain makes the test binary's children zcref.
func TestMain(m *testing.M) {
	const variable = "ZCREF_TEST_CHILD"
	if os.Getenv(variable) != "" {
		main()
	}
	os.Setenv(variable, "1")
	os.Exit(m.Run())
}

func writeRandom(t *testing.T, size int) (path string, data []byte) {
	path, data = filepath.Join(t.TempDir(), "file"), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	require.NoError(t, os.WriteFile(path, data, 0o666))
	return path, data
}

// launch runs zcref by way of start, and returns it and its address once it listens.
func launch(t *testing.T, start func(*exec.Cmd) error, args ...string) (*exec.Cmd, refserver.Addr) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, args...)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, start(cmd))
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	addr, err := refserver.ParseAddr(strings.TrimSpace(strings.TrimPrefix(line, "listening on ")))
	require.NoError(t, err)
	return cmd, addr
}

func dial(t *testing.T, addr refserver.Addr) net.Conn {
	conn, err := net.Dial(addr.Network, addr.Address)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn
}

func requireBytes(t *testing.T, want []byte, r io.Reader) {
	t.Helper()
	got, err := io.ReadAll(r)
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got), "got %d bytes that are not the %d wanted", len(got), len(want))
}

func TestBadInputGetsOneLine(t *testing.T) {
	file, _ := writeRandom(t, 10)
	dir := filepath.Dir(file)
	missing := filepath.Join(dir, "missing")
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	port := busy.Addr().String()

	for _, c := range []struct {
		code int
		text string
		args []string
	}{
		{1, missing, []string{"serve", missing}},
		{1, "not a regular file", []string{"serve", dir}},
		{1, missing, []string{"http", missing}},
		{1, file, []string{"http", file}},
		{1, port, []string{"serve", "-listen", port, file}},
		{1, file, []string{"serve", "-listen", "unix:" + file, file}},
		{1, "certificate", []string{"serve", "-mode", "tls", "-cert", file, "-key", file, file}},
		{1, missing, []string{"serve", "-listen", ":0", "-cpuprofile", filepath.Join(missing, "cpu"), file}},
		{1, missing, []string{"bench", "-svg", filepath.Join(missing, "chart.svg")}},
		{2, `unknown command "sevre"`, []string{"sevre"}},
		{2, `unknown mode "fast" (want one of raw, wrapped, limit,`, []string{"serve", "-mode", "fast", file}},
		{2, `unknown mode "mmap" (want one of raw, counted, wrapped, zerocopy)`, []string{"http", "-mode", "mmap", dir}},
		{2, "-fast", []string{"serve", "-fast", file}},
		{2, "one FILE", []string{"serve"}},
		{2, "after its flags", []string{"serve", file, "-mode", "raw"}},
		{2, `bad address "8080"`, []string{"serve", "-listen", "8080", file}},
		{2, `bad address "nowhere"`, []string{"proxy", "nowhere"}},
		{2, "own address", []string{"proxy", "-listen", port, port}},
		{2, "positive", []string{"serve", "-timeout", "0", file}},
		{2, "-mode tls", []string{"serve", "-cert", file, "-key", file, file}},
		{2, "positive", []string{"bench", "-rounds", "0"}},
		{2, "-run", []string{"bench", "-run", "("}},
		{2, "only flags", []string{"bench", file}},
	} {
		var stdout, stderr strings.Builder
		assert.Equal(t, c.code, run(t.Context(), c.args, &stdout, &stderr), c.args)
		assert.Regexp(t, "^zcref: [^\n]+\n$", stderr.String())
		assert.Contains(t, stderr.String(), c.text)
		assert.Empty(t, stdout.String())
	}
	assert.FileExists(t, file, "removed to make room for a socket")
}

func TestHelp(t *testing.T) {
	for _, command := range []string{"serve", "http", "proxy", "bench"} {
		var stdout strings.Builder
		assert.Zero(t, run(t.Context(), []string{command, "-h"}, &stdout, io.Discard))
		assert.Contains(t, stdout.String(), "Usage: zcref "+command)
	}
}

func TestSIGTERMLetsATransferFinish(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no SIGTERM")
	}
	file, data := writeRandom(t, 32<<20)
	profile := filepath.Join(t.TempDir(), "cpu.pprof")
	cmd, addr := launch(t, (*exec.Cmd).Start, "serve", "-listen", ":0", "-grace", "1m", "-cpuprofile", profile, file)
	assert.Contains(t, addr.Address, "127.0.0.1:")

	conn := dial(t, addr)
	body := bufio.NewReader(conn)
	_, err := body.Peek(1)
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	requireBytes(t, data, body)
	conn.Close()
	require.NoError(t, cmd.Wait())

	written, err := os.ReadFile(profile)
	require.NoError(t, err)
	assert.NotEmpty(t, written)
}

func TestGivenCertificateIsUsed(t *testing.T) {
	file, data := writeRandom(t, 1000)
	cert, err := refserver.SelfSigned()
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
	require.NoError(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]})
	require.NoError(t, os.WriteFile(file+".crt", certPEM, 0o600))
	require.NoError(t, os.WriteFile(file+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))

	_, addr := launch(t, (*exec.Cmd).Start, "serve", "-listen", ":0", "-mode", "tls", "-cert", file+".crt", "-key", file+".key", file)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	requireBytes(t, data, tls.Client(dial(t, addr), &tls.Config{RootCAs: roots, ServerName: "localhost"}))
}

func runSmallBench(t *testing.T, args ...string) (report bench.Report) {
	observetest.NeedTracing(t)
	dir := t.TempDir()
	var stdout, stderr bytes.Buffer
	args = append([]string{"bench", "-json", "-dir", dir, "-size", "2", "-requests", "3", "-rounds", "2"}, args...)
	require.Zero(t, run(t.Context(), args, &stdout, &stderr), &stderr)
	assert.Contains(t, stderr.String(), "round 2 of 2")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &report))
	return report
}

func TestBench(t *testing.T) {
	chart := filepath.Join(t.TempDir(), "chart.svg")
	report := runSmallBench(t, "-svg", chart, "-run", "discard/(serve|proxy)-(raw|wrapped)|paced-64k/copy/proxy-wrapped|large-warm/copy/(serve-tls|http-counted)")
	assert.FileExists(t, chart)

	movedBy := map[string]string{"serve-raw": "sendfile", "http-counted": "sendfile", "proxy-raw": "splice"}
	var names []string
	for _, w := range report.Workloads {
		names = append(names, w.Name)
		for _, r := range w.Results {
			assert.Positive(t, r.CPUMin)
			assert.Positive(t, r.MiBPerSec)
			if call, ok := movedBy[r.Server]; ok {
				assert.Equal(t, call, r.MovedBy, r.Server)
			} else {
				assert.Equal(t, bench.UserSpace, r.MovedBy, r.Server)
				assert.Greater(t, int64(r.Syscalls), 2*w.FileBytes/(32<<10), "%s: a read and a write for each 32 KiB", r.Server)
			}
		}
	}
	want := []string{"large-warm", "proxy", "paced-64k", "small-warm", "large-cold", "small-cold"}
	if strings.Contains(strings.Join(report.Notes, "\n"), "stay in memory") {
		want = want[:4]
	}
	assert.Equal(t, want, names)
}

func TestBenchStartsNginx(t *testing.T) {
	observetest.NeedProgram(t, "nginx")
	report := runSmallBench(t, "-run", "large-warm/copy/nginx")
	assert.Contains(t, report.Machine.Nginx, "nginx/")
	assert.Equal(t, "sendfile", report.Workloads[0].Results[0].MovedBy)
}
